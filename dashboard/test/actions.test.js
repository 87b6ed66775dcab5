import assert from "node:assert/strict";
import { test } from "node:test";
import { button, GATED, open, region, see, start } from "./fixture.js";
import { eventually } from "./harness.js";
import { stage } from "./scene.js";

const goal = "g";

test("approving a gate starts the agent that waited for it", async (t) => {
  const daemon = await start(t, GATED);
  daemon.work(goal, "alice");
  const page = await open(t, daemon);
  await see(region(page, "Running now"), "Nothing is running");
  await eventually(async () => (await page.title()) === "(1) g · Rota");

  await page.getByLabel("Note for the agent").fill("After lunch.");
  await button(page, "Approve").click();
  await see(region(page, "Running now"), "Publish the crate");
  await see(page, "Nothing needs you");
  const { todo } = await daemon.call("TodoService/GetTodo", { goal, todo: "publish" });
  assert.deepEqual([todo.lease.agent, todo.history.answers[0].note], ["alice", "After lunch."]);
});

test("the page says when the daemon is gone, and goes on signed in when it is back", async (t) => {
  const daemon = await start(t, GATED);
  const page = await open(t, daemon);
  await see(page, "Publish version 2?");
  await daemon.kill();
  await see(page.getByRole("alert"), "Connection lost");
  assert(await button(page, "Approve").isDisabled());

  await daemon.start();
  await daemon.rota(["gate", "open", "And version 3?", "--global"]);
  await see(page, "And version 3?");
  await page.getByRole("alert").waitFor({ state: "detached" });
  await page.reload();
  await button(page.getByRole("article", { name: "go-live" }), "Approve").click();
  await see(page, "Approved go-live.");
});

test("a command whose reply is lost acts once, also after a reload", async (t) => {
  const daemon = await start(t, GATED);
  const page = await open(t, daemon);
  const [ids, lose] = [[], { replies: true }];
  await page.route("**/UpdateGoal", async (route) => {
    ids.push(route.request().postDataJSON().operationId);
    if (!lose.replies) return route.continue();
    await route.fetch();
    await route.abort("connectionreset").catch(() => "the page has been reloaded meanwhile");
  });
  await page.getByRole("link", { name: "Goal", exact: true }).click();
  await button(page, "Stop").click();
  await eventually(() => ids.length >= 2);
  // A second Stop would now undo this.
  await daemon.rota(["goal", "resume"]);

  await page.reload();
  lose.replies = false;
  await see(page, "Stopped g.");
  assert.equal(new Set(ids).size, 1);
  assert.equal((await daemon.events(goal, "GOAL_UPDATED")).length, 2);
  await see(page, "Active: agents may begin turns.");

  for (const name of ["Stop", "Resume"]) await button(page, name).click();
  await see(page, "Resumed g.");
});

test("a double click acts once, even when another button has taken the first one's place", async (t) => {
  const daemon = await start(t, GATED);
  const page = await open(t, daemon);
  await page.getByRole("link", { name: "Goal", exact: true }).click();
  await button(page, "Stop").click();
  await see(page, "Stopped g.");
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });

  await page.getByRole("link", { name: "Overview" }).click();
  await button(page, "Approve").evaluate((button) => [button.click(), button.click()]);
  await see(page, "Approved go-live.");
  assert.equal(await page.getByText("Refused").count(), 0);
  assert.equal((await daemon.events(goal, "GOAL_UPDATED")).length, 1);
});

test("each kind of need is answered in place", async (t) => {
  const daemon = await start(t);
  await stage(daemon);
  const page = await open(t, daemon);
  const need = (name) => page.getByRole("article", { name, exact: true });
  const todo = async (todo) => (await daemon.call("TodoService/GetTodo", { goal: "release", todo })).todo;

  await button(need("docs-upload"), "It did not happen").click();
  await button(need("new-name"), "Ask tomorrow").click();
  await button(need("windows"), "Replace…").click();
  await page.keyboard.type("Test under Wine\n");
  await see(need("amend-2"), "Cargo.toml");
  await button(need("amend-2"), "Approve…").click();
  await page.keyboard.type("It is a small one.\n");
  await see(page, "Nothing needs you");

  assert.equal((await todo("preview")).standing, "STANDING_READY");
  assert.equal((await todo("new-name")).status, "TODO_STATUS_DEFERRED");
  assert.equal((await todo((await todo("windows")).closing.successors[0])).title, "Test under Wine");
  await page.getByRole("link", { name: "Goal", exact: true }).click();
  await see(region(page, "Intent"), "Cargo.toml");
  await see(region(page, "Amendments"), "Yet to adopt");
});

test("only the intent that was reviewed is frozen", async (t) => {
  const daemon = await start(t, GATED);
  const page = await open(t, daemon);
  await page.getByRole("link", { name: "Goal", exact: true }).click();
  await button(page, "Freeze the intent…").click();
  await daemon.apply(GATED.replace("Ship it.", "Ship something else."));
  await see(region(page, "Intent"), "Ship something else.");
  await button(page, "Freeze the intent").click();
  await see(page, "Refused");

  for (const name of ["Cancel", "Freeze the intent…", "Freeze the intent"]) await button(page, name).click();
  await see(page, "Froze the intent.");
  assert((await daemon.call("GoalService/GetStatus", { goal })).goal.intent.frozen);
});

test("work is taken back from an agent that has died", async (t) => {
  const todos = 'todo = [{ title = "first", claim = "alice" }, { title = "second", claim = "alice" }]';
  const daemon = await start(t, `goal = { id = "g", objective = "Ship it." }\nagent = [{ id = "alice" }]\n${todos}`);
  const runner = daemon.work(goal, "alice");
  await eventually(async () => (await daemon.events(goal, "TURN_BEGUN")).length > 0);
  await daemon.kill(runner);
  const page = await open(t, daemon);

  await button(page.getByRole("article", { name: "second" }), "Release the claim").click();
  await see(page, "Released second.");
  await button(page, "Revoke the lease").click();
  await see(page, "Revoked the lease on first.");
  const {
    todos: [first, second],
  } = await daemon.call("TodoService/ListTodos", { goal });
  assert.deepEqual([first.lease, second.claim], [undefined, undefined]);
});
