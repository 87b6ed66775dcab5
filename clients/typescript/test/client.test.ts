import assert from "node:assert/strict";
import { once } from "node:events";
import { test, type TestContext } from "node:test";

import { Client, type ClientOptions, RotaError, type TurnsOptions, v1 } from "rota";

import { Daemon, eventually, Proxy } from "./daemon.js";

const goal = "g";
const DONE = { kind: v1.ResultKind.COMPLETED, summary: "Done.", evidence: [{ ref: "seen" }] };
const usage = { tokens: 1000n, costUsd: 2 };
const TOO_LATE = { kind: v1.ResultKind.FAILED, summary: "Too late.", usage };

/** A daemon with the agents alice and bob and these todos, and ways to look at it. */
async function setUp(t: TestContext, ...todos: string[]) {
  const daemon = await new Daemon().start();
  const [clients, proxies]: [Client[], Proxy[]] = [[], []];
  t.after(async () => {
    await Promise.all(clients.map((client) => client.close()));
    for (const proxy of proxies) proxy.stop();
    await daemon.remove();
  });
  const connect = (options: ClientOptions = {}) =>
    clients[clients.push(new Client({ data: daemon.data, ...options })) - 1]!;
  const owner = connect();
  await owner.call("applyPlan", {
    plan: {
      goal: { id: goal, objective: "Test the client.", policy: { shareOutput: true } },
      agents: [{ id: "alice" }, { id: "bob" }],
      todos: todos.map((id) => ({ id, title: id })),
    },
  });
  return {
    daemon,
    owner,
    connect,
    newProxy: () => proxies[proxies.push(new Proxy(daemon)) - 1]!.start(),
    restart: () => daemon.kill().then(() => daemon.start()),
    leases: async () => (await owner.call("listLeases", { goal })).leases,
    spent: async () => {
      const { attempts, tokens, costUsd } = (await owner.call("getStatus", { goal })).spend!.lifetime!;
      return { attempts, tokens, costUsd };
    },
    /** The todo of each event of one kind in the log. */
    events: async (wanted: v1.EventKind) => {
      const { entries } = await owner.call("readLog", { goal });
      return entries.flatMap(({ events }) => events.filter(({ kind }) => kind === wanted).map(({ todo }) => todo));
    },
  };
}

function turns(client: Client, options: TurnsOptions = {}) {
  const until = (idle: v1.Decision) => idle.outlook === v1.Outlook.COMPLETE;
  const loop = client.turns({ agent: "alice", host: { worker: true }, until, ...options });
  return Object.assign(loop, { take: async () => (await loop.next()).value ?? assert.fail("the loop ended") });
}

const add = (id: string) => ({ goal, todos: [{ id, title: "A todo" }] });

test("the data directory is read again after a restart", async (t) => {
  const { owner, restart } = await setUp(t);
  const { pid } = await owner.call("getDaemon", {});
  await restart();
  assert.notEqual((await owner.call("getDaemon", {})).pid, pid);
});

test("with no daemon, a call says how to start one", async (t) => {
  const { daemon, connect } = await setUp(t);
  await assert.rejects(connect({ data: `${daemon.data}/none` }).call("addTodos", add("one")), (error) => {
    assert(error instanceof RotaError);
    assert.match(error.message, /^UNAVAILABLE: .*rota serve/);
    assert.match(error.metadata.operation_id!, /^\w{8}-\w{4}-7/);
    return true;
  });
});

test("the owner's token goes to no other address and into no turn", async (t) => {
  const { daemon, connect, newProxy } = await setUp(t);
  assert.equal((await connect({ address: daemon.address }).call("getDaemon", {})).token?.role, v1.Role.OWNER);
  const address = [daemon.address, (await newProxy()).address];
  assert.throws(() => connect({ address }), { reason: v1.Reason.UNAUTHENTICATED });
  process.env.ROTA_TURN = "t1";
  t.after(() => delete process.env.ROTA_TURN);
  assert.throws(() => connect(), { reason: v1.Reason.UNAUTHENTICATED });
});

test("bad settings and requests are named", async (t) => {
  const { owner, connect } = await setUp(t);
  assert.throws(() => connect({ address: "no-port" }), /HOST:PORT/);
  await assert.rejects(connect({ token: "wrong" }).goal(), { reason: v1.Reason.UNAUTHENTICATED });
  await assert.rejects(owner.call("addTodos", add("x".repeat(16 << 20))), { reason: v1.Reason.LIMIT_EXCEEDED });
  // @ts-expect-error: it is a stream.
  await assert.rejects(owner.call("watchLog", {}), TypeError);
  await assert.rejects(owner.watch("watchLog", { goal: "missing" }).next(), { reason: v1.Reason.NOT_FOUND });
  await assert.rejects(turns(owner, { agent: "nobody" }).next(), /nobody/);
});

test("a refusal has its reason, metadata and bad fields", async (t) => {
  const { owner } = await setUp(t, "one");
  await owner.call("acquireLease", { goal, agent: "alice", todo: "one" });
  await assert.rejects(
    owner.call("acquireLease", { goal, agent: "bob", todo: "one" }),
    ({ reason, metadata }: RotaError) => reason === v1.Reason.LEASE_HELD && metadata.holder === "alice",
  );
  await assert.rejects(
    owner.call("addTodos", { goal, todos: [{ id: "a b" }] }),
    ({ violations }: RotaError) => violations.map(({ field }) => field).join() === "todos[0].id,todos[0].title",
  );
});

test("a call whose reply was lost runs once", async (t) => {
  const { daemon, connect, newProxy, events } = await setUp(t);
  const proxy = await newProxy();
  const client = connect({ address: proxy.address, token: daemon.token });
  await client.goal();
  proxy.deaf = true;
  const response = client.call("addTodos", add("new"));
  await eventually(async () => (await events(v1.EventKind.TODO_ADDED)).length);
  proxy.cut();
  assert((await response).receipt);
  assert.deepEqual([await events(v1.EventKind.TODO_ADDED), proxy.connections], [["new"], 2]);
});

test("calls fail over to the next address", async (t) => {
  const { daemon, connect, newProxy } = await setUp(t);
  const [down, first, second] = [await newProxy(), await newProxy(), await newProxy()];
  down.refuse();
  const client = connect({ address: `${down.address}, ${first.address},${second.address}`, token: daemon.token });
  await client.goal();
  assert.deepEqual([first.connections, second.connections], [1, 0]);
  first.refuse();
  await client.goal();
  assert.equal(second.connections, 1);
});

test("lists go through every page", async (t) => {
  const ids = ["t0", "t1", "t2", "t3", "t4"];
  const { owner } = await setUp(t, ...ids);
  const listed: string[] = [];
  for await (const todo of owner.list("listTodos", { goal, page: { size: 2 } })) listed.push(todo.id);
  assert.deepEqual(listed, ids);
});

test("the log resumes with no gap or repeat", async (t) => {
  const { owner, restart } = await setUp(t, "t0");
  const seen: v1.LogEntry[] = [];
  for await (const { entries } of owner.watch("watchLog", { goal })) {
    if (seen.push(...entries) >= 3) break;
    await restart();
    await owner.call("addTodos", add(`t${seen.length}`));
  }
  assert.deepEqual(seen, (await owner.call("readLog", { goal })).entries);
});

test("hints start over after a restart", async (t) => {
  const { owner, restart } = await setUp(t, "one");
  const hints = owner.watch("watchHints", { goal });
  await hints.next();
  await owner.call("addAgent", { goal, agent: { id: "carol" } });
  await hints.next();
  assert(!hints.startedOver);
  await restart();
  assert.deepEqual([(await hints.next()).hints.length, hints.startedOver], [3, true]);
});

test("a lease is renewed, its loss is signalled, and the loop goes on", async (t) => {
  const { owner, leases } = await setUp(t, "one");
  const loop = turns(owner, { ttlMs: 3000 });
  const turn = await loop.take();
  const expiry = async () => (await leases())[0]!.expiresAt!.seconds;
  const first = await expiry();
  await eventually(async () => (await expiry()) > first + 1n);
  assert(turn.proven);

  await Promise.all([once(turn.signal, "abort"), owner.call("revokeLease", { goal, todo: "one" })]);
  assert.deepEqual([(turn.signal.reason as RotaError).reason, turn.proven], [v1.Reason.STALE_EPOCH, false]);
  const again = await loop.take();
  await assert.rejects(turn.settle(DONE), { reason: v1.Reason.STALE_EPOCH });
  assert.equal((await again.settle(DONE)).state, v1.TurnState.SETTLED);
  assert(!again.signal.aborted);
  assert((await loop.next()).done);
});

test("a result that comes too late is charged once", async (t) => {
  const { owner, spent } = await setUp(t, "one");
  const turn = await turns(owner).take();
  await owner.call("revokeLease", { goal, todo: "one" });
  await assert.rejects(turn.settle(TOO_LATE), { reason: v1.Reason.STALE_EPOCH });
  assert.deepEqual(await spent(), { attempts: 1n, ...usage });
  await turn.release(usage);
  assert.deepEqual(await spent(), { attempts: 1n, ...usage });
});

test("releasing a lost turn reports its usage", async (t) => {
  const { owner, spent } = await setUp(t, "one");
  const turn = await turns(owner).take();
  await owner.call("revokeLease", { goal, todo: "one" });
  await turn.release(usage);
  assert.deepEqual(await spent(), { attempts: 1n, ...usage });
});

test("a result that outlives its loop is charged", async (t) => {
  const { owner, spent } = await setUp(t, "one");
  const loop = turns(owner);
  const turn = await loop.take();
  await loop.return();
  await assert.rejects(turn.settle(TOO_LATE), /closed/);
  assert.deepEqual(await spent(), { attempts: 1n, ...usage });
});

test("releasing a settled turn charges nothing more", async (t) => {
  const { owner, spent } = await setUp(t, "one");
  for await (const turn of turns(owner)) {
    await turn.settle(DONE);
    await turn.release(usage);
  }
  assert.deepEqual(await spent(), { attempts: 1n, tokens: 0n, costUsd: 0 });
});

test("only a host gives back an unseen turn for free", async (t) => {
  for (const role of [v1.Role.HOST, v1.Role.AGENT]) {
    const { owner, connect, leases, spent } = await setUp(t, "one", "two");
    const { secret } = await owner.call("issueToken", { role, goal, agents: ["alice"] });
    const loop = turns(connect({ token: secret }));
    await (await loop.take()).settle(DONE);
    assert.equal((await leases()).length, 1);
    await loop.return();
    assert.deepEqual(await leases(), []);
    assert.equal((await spent()).attempts, role === v1.Role.HOST ? 1n : 2n);
  }
});

test("a host reports a branch, and another repository is refused", async (t) => {
  const { owner } = await setUp(t, "one");
  const report = (repository: string) =>
    owner.call("reportBranch", { goal, checkout: { repository, path: "/app", defaultBranch: "rota/g" } });
  await report("first");
  assert.equal((await owner.call("getBranch", { goal })).branch?.name, "rota/g");
  await assert.rejects(report("second"), { reason: v1.Reason.WRONG_REPOSITORY });
});

for (const last of [false, true]) {
  test(`a ${last ? "last " : ""}settlement whose reply was lost counts once`, async (t) => {
    const { daemon, connect, newProxy, events } = await setUp(t, "one", "two");
    const [first, second] = [await newProxy(), await newProxy()];
    const loop = turns(connect({ address: [first.address, second.address], token: daemon.token }));
    const turn = await loop.take();
    first.deaf = true;
    const settlement = turn.settle(DONE, { last });
    await eventually(async () => (await events(v1.EventKind.TURN_SETTLED)).length);
    first.refuse();
    assert.equal((await settlement).state, v1.TurnState.SETTLED);
    for await (const turn of loop) await turn.settle(DONE);
    const expected = last ? ["one"] : ["one", "two"];
    assert.deepEqual(
      [await events(v1.EventKind.TURN_BEGUN), await events(v1.EventKind.TURN_SETTLED)],
      [expected, expected],
    );
  });
}

test("a refused result can be repaired", async (t) => {
  const { owner, events } = await setUp(t, "one");
  for await (const turn of turns(owner)) {
    await assert.rejects(turn.settle({ ...DONE, evidence: [] }), { reason: v1.Reason.EVIDENCE_REQUIRED });
    assert(!turn.signal.aborted);
    await turn.settle(DONE);
  }
  assert.deepEqual(await events(v1.EventKind.TURN_SETTLED), ["one"]);
});

test("moving on or leaving the loop gives leases back", async (t) => {
  const { owner, leases, events } = await setUp(t, "one", "two");
  const loop = turns(owner);
  await loop.take();
  await (await loop.take()).settle(DONE);
  assert.equal((await leases()).length, 1);
  await loop.return();
  assert.deepEqual(await leases(), []);
  assert.equal((await events(v1.EventKind.TURN_ABANDONED)).length, 2);
});

test("a waiting loop outlasts a restart, and ends with its client", async (t) => {
  const { owner, connect, restart } = await setUp(t, "one");
  await owner.call("claimTodo", { goal, todo: "one", agent: "bob" });
  const client = connect();
  let isIdle = false;
  const loop = turns(client, { until: () => void (isIdle = true) });
  const waiting = loop.take();
  await eventually(() => isIdle);
  await restart();
  await owner.call("addTodos", add("new"));
  assert.equal((await (await waiting).settle(DONE)).state, v1.TurnState.SETTLED);
  const [{ done }] = await Promise.all([loop.next(), client.close()]);
  assert(done);
});

test("presence is reported again after a restart, with output, and left in good order", async (t) => {
  const { owner, restart } = await setUp(t, "one");
  const alice = async () => (await owner.call("listPeers", { goal, agent: "alice" })).peers[0]!;
  const options = { agent: "alice", provider: "test", handle: "pane-1", output: () => "one €€" };
  await assert.rejects(owner.reportPresence({ ...options, agent: "nobody" }), /nobody/);
  const presence = await owner.reportPresence(options);
  presence.report(v1.PresenceState.BLOCKED, "At a prompt");
  await eventually(async () => (await alice()).presence?.state === v1.PresenceState.BLOCKED);
  await restart();
  await eventually(async () => (await alice()).presence?.detail === "At a prompt");
  const { text, truncated } = await owner.call("tailPeer", { goal, agent: "alice", maxBytes: 4 });
  assert.deepEqual([text, truncated], ["€", true]);
  await presence.close();
  await eventually(async () => (await alice()).gap === v1.CoverageGap.LEFT);
});

test("a request leads to an amendment that outlasts its cancellation", async (t) => {
  const { owner } = await setUp(t, "one");
  const policy = { allow: [v1.AmendmentClass.ACCEPTANCE] };
  const { basis } = await owner.call("freezeIntent", { goal, intent: { policy } });
  const sent = await owner.call("sendRequest", { goal, agent: "alice", brief: { to: "bob", text: "No GUI" } });
  const request = sent.request!.id;

  const amendment = { basis: basis!, request, changed: ["No GUI"], evidence: [{ ref: "seen" }], addNonGoals: ["GUI"] };
  const { proposal } = await owner.call("proposeAmendment", { goal, agent: "bob", amendment, commit: true });
  const review = { approve: true, reason: "It holds.", digest: proposal!.digest };
  const verified = await owner.call("verifyAmendment", { goal, agent: "alice", proposal: proposal!.id, review });

  const adopt = (known: v1.Basis) => owner.call("adoptIntent", { goal, agent: "alice", basis: known });
  await assert.rejects(adopt(basis!), { reason: v1.Reason.NEEDS_REBASE });
  await adopt(verified.proposal!.receipt!.after!);
  const shown = await owner.call("getAmendment", { goal, proposal: proposal!.id });
  assert.deepEqual(shown.amendment?.adopted?.ids, ["alice"]);
  const cancelled = await owner.call("cancelRequest", { goal, request });
  assert.equal(cancelled.request?.cancellation, v1.Cancellation.SETTLED_WITH_EFFECT);
});
