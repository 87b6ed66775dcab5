// A scheduler sidecar: keeps a timer for each agent in line with its hint. Here a timer is a file that holds an RRULE.
//
//   node build/examples/sidecar.js DIRECTORY

import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";

import { Client, v1 } from "rota";

const timers = process.argv[2];
if (!timers) throw new Error("usage: sidecar.js DIRECTORY");
mkdirSync(timers, { recursive: true });

/** Changes the timer and reads it back, since only what was read back may be acknowledged. */
function apply(timer: string, hint: v1.Hint): void {
  if (hint.action === v1.HintAction.STOP) rmSync(timer, { force: true });
  else writeFileSync(timer, hint.rrule);
  if ((existsSync(timer) ? readFileSync(timer, "utf8") : "") !== hint.rrule) {
    throw new Error("the timer does not show the new schedule");
  }
}

const client = new Client({ patienceMs: Infinity });
const goal = await client.goal();
for await (const { hints, removed } of client.watch("watchHints", { goal })) {
  for (const agent of removed) rmSync(`${timers}/${agent}.rrule`, { force: true });
  for (const hint of hints.filter(({ delivery }) => delivery === v1.HintDelivery.PENDING)) {
    const about = { goal, agent: hint.agent, hint: hint.id };
    try {
      apply(`${timers}/${hint.agent}.rrule`, hint);
    } catch (error) {
      await client.call("failHint", { ...about, error: String(error) });
      continue;
    }
    await client.call("acknowledgeHint", about);
    console.log(hint.agent, hint.rrule || "stopped");
  }
}
