/** See benches/dashboard. The browser runs on the same machine, so its work counts against `rota bench` too. */

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { Daemon, launch } from "./harness.js";
import { DRAWN, firstPaintMs } from "./paint.js";
import { VIEWS } from "./scene.js";

const [TODOS, AGENTS, PAGES, LOADS] = [10_000, 200, 10, 5];
const [pairs = 5, seconds = 20] = process.argv.slice(2).map(Number);
assert(Number.isInteger(pairs) && pairs > 0 && seconds > 0, "usage: benches/dashboard [PAIRS [SECONDS]]");

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const range = (count) => [...Array(count).keys()];

/** A tree of todos with gates among them. Each agent has settled one turn, and is in another. */
async function largeGoal(daemon, goal) {
  const agents = range(AGENTS).map((n) => `{ id = "agent-${n}" }`);
  const after = (n) => (n < 1_000 ? "" : `, after = ["n${n - 1_000}", "n${n >> 3}"]`);
  const todos = range(TODOS).map((n) => `{ id = "n${n}", title = "Accept trailing commas in module ${n}"${after(n)} }`);
  const gates = range(30).map((n) => `{ id = "q${n}", question = "May module ${n} change?", todos = ["n${900 + n}"] }`);
  await daemon.apply(
    `goal = { id = "${goal}", objective = "Ship it." }\nagent = [${agents}]\ntodo = [${todos}]\ngate = [${gates}]`,
  );
  const result = {
    kind: "completed",
    summary: "Done.",
    evidence: [{ ref: "abc" }],
    usage: { tokens: 9_000, costUsd: 0.2 },
  };
  for (const agent of range(AGENTS).map((n) => `agent-${n}`)) {
    const { contract } = await daemon.change("TurnService/BeginTurn", { goal, agent });
    await daemon.change("TurnService/SettleTurn", { goal, turn: contract.turn, result });
    await daemon.change("TurnService/BeginTurn", { goal, agent });
  }
}

/** All are visible, and between them show every view of the goal that is being measured. */
async function openPages(context, daemon, goal) {
  const views = Object.entries(VIEWS);
  for (const n of range(PAGES)) {
    const [page, [name, place]] = [await context.newPage(), views[n % views.length]];
    await page.goto(n ? `${daemon.url}/#/${goal}${place}` : await daemon.rota(["ui", "--print", "--goal", goal]));
    await page.locator(DRAWN[name]).first().waitFor();
  }
}

async function cpuSeconds(browser) {
  const { processInfo } = await (await browser.newBrowserCDPSession()).send("SystemInfo.getProcessInfo");
  return processInfo.reduce((sum, { cpuTime }) => sum + cpuTime, 0);
}

/** On a new daemon, so that no run inherits another's history. */
async function runBench(browser, hasPages) {
  const [daemon, context] = [await new Daemon().start({ ROTA_LOG: "warn" }), await browser.newContext()];
  const bench = async (...flags) =>
    JSON.parse(
      await daemon.rota([
        "bench",
        "--json",
        "--name",
        "ui",
        "--agents",
        `${AGENTS}`,
        "--todos",
        `${TODOS}`,
        "--successors",
        ...flags,
      ]),
    );
  try {
    const { goal } = await bench("--turns", "1000");
    if (hasPages) await openPages(context, daemon, goal);
    await sleep(2_000);
    const shown = async () => context.pages()[0]?.locator(".tiles").innerText();
    const [shownBefore, before] = [await shown(), await cpuSeconds(browser)];
    const { turns_per_second: rate } = await bench("--seconds", `${seconds}`);
    const browserCpu = (await cpuSeconds(browser)) - before;
    assert(!hasPages || (await shown()) !== shownBefore, "the pages did not follow the run");
    for (const page of context.pages())
      assert.equal(await page.getByRole("alert").count(), 0, "a page lost its connection");
    return { rate, browserCpu };
  } finally {
    await context.close();
    await daemon.remove();
  }
}

async function measureFirstPaint(browser) {
  const daemon = await new Daemon().start({ ROTA_LOG: "warn" });
  try {
    await largeGoal(daemon, "large");
    console.log(`First paint with ${TODOS} todos and ${AGENTS} agents, of ${LOADS} loads each:`);
    for (const [name, place] of Object.entries(VIEWS)) {
      const times = [];
      while (times.length < LOADS) times.push(await firstPaintMs(browser, daemon, `large${place}`, DRAWN[name]));
      console.log(
        `  ${name.padEnd(9)} median ${median(times).toFixed()} ms, slowest ${Math.max(...times).toFixed()} ms`,
      );
    }
  } finally {
    await daemon.remove();
  }
}

async function measureCost(browser) {
  console.log(`Turns a second without and with ${PAGES} open pages, in runs of ${seconds} s:`);
  const costs = [];
  for (const pair of range(pairs)) {
    const runs = [];
    for (const hasPages of pair % 2 ? [1, 0] : [0, 1]) runs[hasPages] = await runBench(browser, hasPages);
    const [alone, watched] = runs;
    costs.push(100 * (1 - watched.rate / alone.rate));
    console.log(
      `  ${alone.rate.toFixed()} and ${watched.rate.toFixed()}: ${costs.at(-1).toFixed(1)}%; ` +
        `the browser used ${watched.browserCpu.toFixed(2)} s of CPU`,
    );
  }
  console.log(`The pages cost ${median(costs).toFixed(1)}% (median).`);
}

const browser = await launch();
try {
  if (process.env.ONLY !== "cost") await measureFirstPaint(browser);
  if (process.env.ONLY !== "paint") await measureCost(browser);
} finally {
  await browser.close();
}
