/** A goal in mid-flight with something in every view, made by real commands. */

import { setTimeout as sleep } from "node:timers/promises";
import { eventually } from "./harness.js";

const goal = "release";

export const VIEWS = {
  overview: "",
  graph: "/work",
  board: "/work?mode=board",
  list: "/work?mode=list",
  agents: "/agents",
  budget: "/budget",
  goal: "/goal",
};

export const SHEETS = {
  "done-todo": "/work?todo=commas",
  "ready-todo": "/work?todo=examples",
  "blocked-todo": "/work?todo=windows",
  turn: "/agents?turn=turn-3",
};

const plan = (window) => `
todo = [
  { id = "grammar", title = "Write down the version 2 grammar", writes = ["docs/grammar.md"] },
  { id = "corpus", title = "Collect real files that version 1 rejects", writes = ["tests/corpus"] },
  { id = "lexer", title = "Track byte offsets in the lexer", after = ["grammar"], writes = ["src/lexer"] },
  { id = "commas", title = "Accept trailing commas", after = ["grammar", "corpus"], covers = ["corpus"], writes = ["src/parser"] },
  { id = "errors", title = "Point errors at the right column", after = ["lexer"], priority = "p1", writes = ["src/errors"] },
  { id = "unicode", title = "Allow Unicode in bare keys", after = ["lexer", "commas"], priority = "p1", covers = ["corpus"], writes = ["src/parser"] },
  { id = "windows", title = "Run the test suite on Windows", after = ["corpus"], writes = [".ci"] },
  { id = "preview", title = "Upload a preview of the docs", after = ["grammar"] },
  { id = "examples", title = "Add an example for each new rule", after = ["commas"], writes = ["src/parser/examples"] },
  { id = "fuzz", title = "Fuzz the parser for an hour", after = ["errors", "unicode"], covers = ["robust"] },
  { id = "guide", title = "Write the migration guide", after = ["errors"], writes = ["docs/migrating.md"] },
  { id = "name", title = "Reserve the new crate name", after = ["grammar"], needs = ["production:action:reserve"] },
  { id = "publish", title = "Publish the crate", after = ["fuzz", "guide", "windows", "name"] },
]

[goal]
id = "${goal}"
objective = "Ship version 2 of the parser, accepting every file in the corpus."
check = "tests"
budget = { turns = 200, tokens = 5_000_000, cost_usd = 50, window = "${window}" }

[goal.intent]
frozen = true
root = "Ship a parser that people can upgrade to without changing their files."
non_goals = ["A streaming API"]
permissions = ["src", "tests", "docs", ".ci"]
policy = { allow = ["work_graph"], out_of_policy = "escalate" }

[checks]
tests = "cargo test"
corpus = "cargo test --test corpus"

[[acceptance]]
id = "corpus"
text = "Every file in the corpus parses."
check = "corpus"

[[acceptance]]
id = "robust"
text = "An hour of fuzzing finds no panic."

[[agent]]
id = "alice"
[[agent]]
id = "bob"
[[agent]]
id = "carol"

[[gate]]
id = "new-name"
question = "Reserve the name parser-next on the registry?"
body = "A name cannot be given back once it is taken."
scope = "production:action:reserve"
`;

const VISIONS = {
  alice: { summary: "Make the grammar and the parser agree.", scope: "The parser and its grammar." },
  bob: { summary: "Every error names the place and the fix.", scope: "The lexer and error messages." },
  carol: { summary: "Prove it on real files and every platform.", scope: "Tests, CI and docs." },
};

const SCRIPTS = {
  alice: [
    ["grammar", "completed", "Wrote all 41 rules, and marked the five that changed.", 1.84],
    ["commas", "failed", "Nested lists still reject a trailing comma.", 0.92],
    ["commas", "completed", "Trailing commas are accepted in lists and maps.", 2.31],
  ],
  bob: [
    ["lexer", "progress", "Offsets are right for ASCII; multi-byte text is next.", 1.12],
    ["lexer", "completed", "Every token carries its byte range.", 1.47],
  ],
  carol: [
    ["corpus", "completed", "Collected 312 files from public repositories.", 0.66],
    ["windows", "blocked", "The CI account has no Windows runner, and I may not add one.", 0.38],
  ],
};

/** With `paceMs`, turns take time, so that the charts have a shape. */
export async function stage(daemon, { paceMs = 0, window = "24h" } = {}) {
  await daemon.apply(plan(window).replace("[goal]", "[goal]\npolicy = { retry_delay = '1s' }"));
  const play = async ([agent, turns]) => {
    await daemon.change("VisionService/SetVision", { goal, agent, patch: VISIONS[agent] });
    for (const turn of turns) await takeTurn(daemon, agent, turn, paceMs);
  };
  await Promise.all(Object.entries(SCRIPTS).map(play));

  await propose(daemon, "carol", {
    changed: ["The changelog gets a todo of its own."],
    todos: [{ id: "changelog", title: "Write the changelog", after: ["unicode"], writes: ["docs/changelog.md"] }],
  });
  for (const agent of ["alice", "bob"]) await daemon.rota(["amend", "adopt", "--goal", goal, "--agent", agent]);
  await propose(daemon, "bob", { changed: ["The error tests need a new dependency."], addPermissions: ["Cargo.toml"] });

  const { lease } = await daemon.change("LeaseService/AcquireLease", { goal, agent: "carol", todo: "preview" });
  await daemon.change("TurnService/PrepareEffect", { goal, fence: lease.fence, ref: "docs-upload" });
  await daemon.change("LeaseService/ReleaseLease", { goal, fence: lease.fence });

  for (const agent of ["bob", "alice"]) {
    daemon.work(goal, agent);
    await eventually(async () => (await daemon.call("DirectoryService/ListPeers", { goal, agent })).peers[0].lease);
  }
}

async function takeTurn(daemon, agent, [todo, kind, summary, costUsd], paceMs) {
  await eventually(async () => (await daemon.call("TodoService/GetTodo", { goal, todo })).why === "is ready");
  const { contract } = await daemon.change("TurnService/BeginTurn", { goal, agent, todo });
  await sleep(paceMs * costUsd);
  const anchors = [{ kind: "commit", ref: Math.round(costUsd * 98_765_431).toString(16) }];
  const usage = { tokens: Math.round(costUsd * 91_700), costUsd };
  const result = {
    kind,
    summary,
    usage,
    ...(kind !== "failed" && { evidence: anchors, visionUnchanged: "On course." }),
  };
  const attestation = { anchors, ...(kind === "completed" && { check: { check: contract.check, passed: true } }) };
  await daemon.change("TurnService/SettleTurn", { goal, agent, turn: contract.turn, result, attestation });
}

async function propose(daemon, agent, change) {
  const { basis } = await daemon.call("AmendmentService/GetAlignment", { goal });
  const amendment = { basis, evidence: [{ kind: "file", ref: "tests/errors.rs" }], ...change };
  await daemon.change("AmendmentService/ProposeAmendment", { goal, agent, amendment, commit: true });
}
