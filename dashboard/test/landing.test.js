import { test } from "node:test";
import { open, region, see, start } from "./fixture.js";

const goal = "g";
const PLAN = `
  goal = { id = "g", objective = "Ship it.", check = "tests", budget = { turns = 10 } }
  checks = { tests = "make test" }
  agent = [{ id = "alice" }]
  todo = [{ id = "parser", title = "Write the parser" }]`;
const checkout = { repository: "repository", path: "/app", defaultBranch: "rota/g", currentBranch: "main" };

const reportBranch = (daemon, found) => daemon.change("LandingService/ReportBranch", { goal, checkout, ...found });

async function begin(daemon) {
  const { contract } = await daemon.change("TurnService/BeginTurn", { goal, agent: "alice" });
  return { held: { goal, turn: contract.turn, epoch: contract.fence.epoch }, check: contract.check };
}

test("the budget counts every run, whether or not it delivered", async (t) => {
  const daemon = await start(t, PLAN);
  const { held } = await begin(daemon);
  await daemon.change("TurnService/RerunAgent", held);
  const page = await open(t, daemon);
  await page.goto(`${daemon.url}/#/g/budget`);
  const meter = page.locator(".tile", { hasText: "Turns run" });
  await see(meter, "2 reserved");

  const result = { kind: "RESULT_KIND_FAILED", summary: "It does not build." };
  await daemon.change("TurnService/SettleTurn", { ...held, result });
  await see(meter, "2 of 10");
  await see(meter, "2 in all, 0 delivered");
  await page.goto(`${daemon.url}/#/g`);
  await see(page, "2 turns run, 0 delivered");
  await page.goto(`${daemon.url}/#/g/agents?turn=${held.turn}`);
  await see(page.getByRole("dialog"), "run again 1 time");
});

test("a todo says that its check was flaky, and that its work has left the branch", async (t) => {
  const daemon = await start(t, PLAN);
  await reportBranch(daemon, { comparison: { head: "base" } });
  const { held, check } = await begin(daemon);
  const result = { kind: "RESULT_KIND_COMPLETED", summary: "Wrote it.", evidence: [{ ref: "seen" }] };
  const change = { repository: checkout.repository, commit: "work", parent: "base", paths: ["parser.rs"] };
  await daemon.change("LandingService/SubmitChange", { ...held, result, change });
  const attestation = { check: { check, passed: true, flaky: true } };
  const { effect } = await daemon.change("LandingService/PrepareLanding", { ...held, commit: "work", attestation });
  const readback = { goal, ref: effect.ref, epoch: held.epoch, state: "EFFECT_STATE_COMMITTED" };
  await daemon.change("TurnService/ResolveEffect", readback);

  const page = await open(t, daemon);
  await page.goto(`${daemon.url}/#/g/work?todo=parser`);
  const sheet = page.getByRole("dialog");
  await see(sheet, "verified, flaky");
  await see(sheet, "passed when it was run again");

  await reportBranch(daemon, { comparison: { knownHead: "work", head: "base", missing: ["parser"] } });
  await see(sheet, "left the branch");
  await see(sheet, "does not count as done");
  await page.goto(`${daemon.url}/#/g/goal`);
  await see(region(page, "Branch"), "rota/g");
  await region(page, "Branch").getByRole("link", { name: "parser" }).waitFor();
});

test("the owner is told of a check that cannot run", async (t) => {
  const daemon = await start(t, PLAN);
  const receipt = { check: (await daemon.call("LandingService/GetBranch", { goal })).check };
  await reportBranch(daemon, { baseCheck: { commit: "base", receipt, cannotRun: "make is not installed" } });
  const needs = region(await open(t, daemon), "Needs you");
  await see(needs, "check cannot run");
  await see(needs, "make is not installed");
});
