import assert from "node:assert/strict";
import { test } from "node:test";
import axe from "axe-core";
import { blank, button, GATED, open, region, see, start } from "./fixture.js";
import { SHEETS, stage, VIEWS } from "./scene.js";

/** Something that each view must say of the scene. */
const SAYS = {
  overview: "$8.70",
  graph: "running · bob",
  board: "Waits for errors, unicode",
  list: "Write the changelog",
  agents: "Point errors at the right column",
  budget: "$3.23",
  goal: "alice, bob, carol",
  "done-todo": "Nested lists still reject a trailing comma.",
  "ready-todo": "writes where alice does",
  "blocked-todo": "The CI account has no Windows runner",
  turn: "Written back",
};

test("every view shows the goal, fits a phone, and passes an accessibility audit", async (t) => {
  const daemon = await start(t);
  await stage(daemon);
  const page = await open(t, daemon, { viewport: { width: 360, height: 740 } });
  await page.evaluate(axe.source);
  for (const [index, [name, place]] of Object.entries({ ...VIEWS, ...SHEETS }).entries()) {
    await page.emulateMedia({ colorScheme: index % 2 ? "dark" : "light" });
    await page.goto(`${daemon.url}/#/release${place}`);
    await see(name in SHEETS ? page.getByRole("dialog") : page, SAYS[name]);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360, name);
    const { violations } = await page.evaluate(() =>
      window.axe.run({ runOnly: ["wcag2a", "wcag2aa"], preload: false }),
    );
    assert.deepEqual(
      violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${name}: ${id}: ${html}`)),
      [],
    );
  }
});

test("the keyboard alone opens a todo, closes it and answers a gate", async (t) => {
  const daemon = await start(t, GATED);
  const page = await open(t, daemon);
  const hasFocus = (target) => target.evaluate((element) => element === document.activeElement);
  const tabTo = async (target) => {
    for (let presses = 0; !(await hasFocus(target)); presses++) {
      assert(presses < 40, "Tab never reaches it");
      await page.keyboard.press("Tab");
    }
  };
  const gate = page.getByRole("link", { name: "go-live" });
  await tabTo(gate);
  await page.keyboard.press("Enter");
  await see(page.getByRole("dialog"), "It is a question for the owner");
  await page.keyboard.press("Escape");
  await page.locator("dialog").waitFor({ state: "detached" });
  assert(await hasFocus(gate));

  await tabTo(button(page, "Reject"));
  await page.keyboard.press("Space");
  await see(region(page, "Needs you"), "the owner rejected go-live");
  await page.waitForFunction(() => document.activeElement.textContent === "Needs you");

  await tabTo(button(page, "Reopen"));
  await page.keyboard.press("Enter");
  await see(page, "Allow production:action:publish?");
});

test("goals appear as they are made, and one goal's page tells of the others' needs", async (t) => {
  const daemon = await start(t);
  const page = await blank(t, daemon);
  await page.goto(await daemon.rota(["ui", "--print"]));
  await see(page, "No goal yet");
  await daemon.apply('goal = { id = "größe", objective = "Measure it." }');
  await see(page, "This goal has no agents");

  await daemon.apply(GATED);
  await page.reload();
  await page.getByRole("link", { name: "Goals 1" }).click();
  await page.getByRole("link", { name: "1 for you" }).click();
  await see(page, "Publish version 2?");
  for (const command of ["stop", "delete"]) await daemon.rota(["goal", command, "g"]);
  await see(page, 'There is no goal "g"');
});

test("someone who comes back is told what was done meanwhile", async (t) => {
  const daemon = await start(t, GATED);
  const page = await open(t, daemon);
  await page.waitForFunction(() => localStorage.getItem("rota.look.g"));
  await page.getByRole("link", { name: "Budget", exact: true }).click();
  await see(page, "Over time");
  await page.evaluate(() => {
    const look = JSON.parse(localStorage.getItem("rota.look.g"));
    localStorage.setItem("rota.look.g", JSON.stringify({ ...look, at: look.at - 50 * 3_600_000 }));
  });
  await daemon.rota(["gate", "approve", "go-live"]);
  await daemon.rota(["todo", "done", "publish", "--evidence", "commit:4f2a91c"]);
  await page.getByRole("link", { name: "Overview" }).click();
  await see(page, "Since you last looked, 2d ago: 1 todo done");
});
