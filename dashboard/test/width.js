/** For `benches/run width`: prints each view's first paint in ms, for the goal and the sign-in links that it is given. */

import { launch } from "./harness.js";
import { DRAWN, firstPaintMs } from "./paint.js";
import { VIEWS } from "./scene.js";

const [goal, ...links] = process.argv.slice(2);
const daemon = { rota: () => links.pop() };
const places = Object.entries(VIEWS).map(([name, place]) => [name, goal + place, DRAWN[name]]);

const browser = await launch();
try {
  const times = {};
  for (const [name, place, drawn] of [...places, ["goals", "", `a[href^="#/${goal}"]`]]) {
    times[name] = await firstPaintMs(browser, daemon, place, drawn);
  }
  console.log(JSON.stringify(times));
} finally {
  await browser.close();
}
