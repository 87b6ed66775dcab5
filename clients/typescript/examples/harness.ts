// A harness: does an agent's turns with a command, until the goal is complete.
//
//   ROTA_AGENT=alice node build/examples/harness.js ./worker.sh

import { spawn } from "node:child_process";
import { once } from "node:events";

import { Client, type Turn, v1 } from "rota";

const [program, ...args] = process.argv.slice(2);
if (!program) throw new Error("usage: harness.js COMMAND…");

/** Whether the command succeeded, and the end of its output. It is killed if the lease is lost. */
async function run({ signal }: Turn, program: string, args: string[], text = "") {
  const child = spawn(program, args, { signal });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (chunk: string) => (output = (output + chunk).slice(-1000)));
  }
  // The command need not read its input.
  child.stdin.on("error", () => {}).end(text);
  await once(child, "close");
  return { passed: child.exitCode === 0, output: output.trim() };
}

async function take(turn: Turn, program: string): Promise<v1.Settlement> {
  const { title, body, check } = turn.contract;
  const { passed, output } = await run(turn, program, args, `${title}\n${body}\n`);
  if (!passed) return turn.settle({ kind: v1.ResultKind.FAILED, summary: output || "The command failed." });

  // A check runs code that an agent wrote, so it gets no token.
  const receipt = check && { check, ...(await run(turn, "env", ["-u", "ROTA_TOKEN", "sh", "-c", check.command])) };
  const evidence = [{ kind: v1.EvidenceKind.OUTPUT, ref: `${program} exited with 0` }];
  const result = { kind: v1.ResultKind.COMPLETED, summary: output || "Done.", evidence };
  return turn.settle(result, { attestation: receipt && { check: receipt } });
}

const client = new Client();
const until = (idle: v1.Decision) => idle.outlook === v1.Outlook.COMPLETE;
for await (const turn of client.turns({ host: { worker: true }, until })) {
  try {
    console.log(turn.contract.todo, v1.TurnState[(await take(turn, program)).state]);
  } catch (error) {
    if (!turn.signal.aborted) throw error;
    console.log(turn.contract.todo, String(turn.signal.reason));
  }
}
await client.close();
