// Times a turn through the client against the same calls on bare gRPC, on a daemon of its own.
//
//   node build/bench.js PATH_TO_ROTA [TURNS]

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";

import { create, fromBinary, type MessageInitShape, toBinary } from "@bufbuild/protobuf";
import * as grpc from "@grpc/grpc-js";
import { Client, v1 } from "rota";

import { Daemon } from "./test/daemon.js";

const ROUNDS = 11;
const turns = Number(process.argv[3] ?? 300);
const host = { worker: true };
const result = () => ({ kind: v1.ResultKind.COMPLETED, summary: "Done.", evidence: [{ ref: "bench" }] });

async function bareStubs(goal: string): Promise<void> {
  const { input, output } = v1.TurnService.method.serveTurns;
  const stub = new grpc.Client(daemon.address, grpc.credentials.createInsecure());
  const metadata = new grpc.Metadata();
  metadata.set("authorization", `Bearer ${daemon.token}`);
  const call = stub.makeBidiStreamRequest(
    "/rota.v1.TurnService/ServeTurns",
    (request: MessageInitShape<typeof input>) => Buffer.from(toBinary(input, create(input, request))),
    (response) => fromBinary(output, response),
    metadata,
  );
  call.write({ request: { case: "open", value: { goal, agent: "a", host, session: goal } } });
  for await (const { contract } of call as AsyncIterable<v1.ServeTurnsResponse>) {
    const value = { turn: contract?.turn, epoch: contract?.fence?.epoch, result: result() };
    if (contract) call.write({ request: { case: "settle", value } });
    else call.end();
  }
  stub.close();
}

async function throughClient(goal: string): Promise<void> {
  const client = new Client({ data: daemon.data });
  const until = (idle: v1.Decision) => idle.outlook === v1.Outlook.COMPLETE;
  for await (const turn of client.turns({ goal, agent: "a", host, until })) await turn.settle(result());
  await client.close();
}

/** Microseconds for each turn of a new goal. */
async function measure(way: (goal: string) => Promise<void>): Promise<number> {
  const goal = { id: randomUUID(), objective: "Be timed.", budget: { turns: BigInt(turns) } };
  const todos = Array.from({ length: turns }, (_, n) => ({ id: `t${n}`, title: `Todo ${n}` }));
  await owner.call("applyPlan", { plan: { goal, agents: [{ id: "a" }], todos } });
  const start = performance.now();
  await way(goal.id);
  const elapsedMs = performance.now() - start;
  assert.equal((await owner.call("getStatus", { goal: goal.id })).outlook, v1.Outlook.COMPLETE);
  return (elapsedMs / turns) * 1000;
}

const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1]!;

const daemon = await new Daemon().start(process.argv[2]);
const owner = new Client({ data: daemon.data });
try {
  const rounds: [number, number][] = [];
  while (rounds.length < ROUNDS) rounds.push([await measure(bareStubs), await measure(throughClient)]);
  const [stubs, client] = [median(rounds.map(([stubs]) => stubs)), median(rounds.map(([, client]) => client))];
  console.log(
    `${client.toFixed()} µs a turn, ${stubs.toFixed()} µs on bare stubs, ratio ${(client / stubs).toFixed(2)}`,
  );
} finally {
  await owner.close();
  await daemon.remove();
}
