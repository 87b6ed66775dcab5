// Times each method of the client once, on the goal in ROTA_GOAL, for `benches/run width`.
// It prints [name, seconds, amount of output] for each.

import { Client, v1 } from "rota";

const client = new Client();
const rows: [string, number, number][] = [];

async function time(name: string, work: () => Promise<number>): Promise<void> {
  const start = performance.now();
  const amount = await work();
  rows.push([name, (performance.now() - start) / 1000, amount]);
}

const goal = await client.goal();
await client.call("getDaemon", {});
await time("call", async () => (await client.call("listLeases", { goal })).leases.length);
await time("list", async () => {
  let characters = 0;
  for await (const todo of client.list("listTodos", { goal })) characters += todo.title.length;
  return characters;
});
await time("watch", async () => {
  for await (const { peers } of client.watch("watchPeers", { goal })) return peers.length;
  return 0;
});
await time("turns", async () => {
  const result = { kind: v1.ResultKind.COMPLETED, summary: "Fixed.", evidence: [{ ref: "seen" }] };
  for await (const turn of client.turns({ goal, agent: "worker" })) await turn.settle(result, { last: true });
  return 1;
});
await time("reportPresence", async () => {
  await client.reportPresence({ goal, agent: "alice", provider: "tour", handle: "only" });
  return 1;
});
await client.close();
console.log(JSON.stringify(rows));
