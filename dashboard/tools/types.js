/** Writes src/gen: the types of the API's JSON, and of each call. Only `tsc` reads them; none is bundled. */

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL("../..", import.meta.url)));
const plugin = {
  local: "dashboard/node_modules/.bin/protoc-gen-es",
  out: "dashboard/src/gen",
  opt: ["target=ts", "json_types=true"],
};
const template = JSON.stringify({ version: "v2", clean: true, plugins: [plugin] });
execFileSync("target/tools/node_modules/.bin/buf", ["generate", "--template", template], { stdio: "inherit" });

const protos = readdirSync("proto/rota/v1");
const calls = protos.flatMap((proto) => {
  const text = readFileSync(`proto/rota/v1/${proto}`, "utf8");
  const service = /^service (\w+)/m.exec(text)?.[1];
  const unary = [...text.matchAll(/rpc (\w+)\((\w+)\) returns \((\w+)\)/g)];
  return unary.map(([, name, input, output]) => `  "${service}/${name}": [v1.${input}Json, v1.${output}Json];`);
});
const exported = protos.map((proto) => `export type * from "./rota/v1/${proto.replace(".proto", "_pb")}";`);
const index = [...exported, `import type * as v1 from "./v1";`, "export interface Calls {", ...calls, "}"];
writeFileSync("dashboard/src/gen/v1.ts", index.join("\n"));
