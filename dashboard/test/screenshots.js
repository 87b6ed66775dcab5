/**
 * Saves a picture of every view: empty and busy, wide and narrow, light and dark.
 *
 * usage: node test/screenshots.js DIR [PATTERN]
 *
 * The page comes from src/web/assets and not from the daemon, so `dashboard/build` is enough to see a change.
 */

import { fileURLToPath } from "node:url";
import { Daemon, launch, newPage } from "./harness.js";
import { SHEETS, stage, VIEWS } from "./scene.js";

const SIZES = { wide: { width: 1360, height: 860 }, narrow: { width: 375, height: 760 } };
const [dir, pattern = ""] = process.argv.slice(2);
const [daemon, browser] = await Promise.all([new Daemon().start({ ROTA_LOG: "warn" }), launch()]);
const page = await newPage(browser, daemon);

async function shoot(name, place) {
  for (const [size, viewport] of Object.entries(SIZES)) {
    for (const colorScheme of ["light", "dark"]) {
      const file = `${name}-${size}-${colorScheme}.png`;
      if (!new RegExp(pattern).test(file)) continue;
      await Promise.all([page.setViewportSize(viewport), page.emulateMedia({ colorScheme }), page.goto("about:blank")]);
      await page.goto(`${daemon.url}/#/${place}`, { waitUntil: "networkidle" });
      await page.screenshot({ path: `${dir}/${file}`, fullPage: !/todo=|turn=/.test(place) });
    }
  }
}

try {
  const asset = (name) => fileURLToPath(new URL(`../../src/web/assets/${name}`, import.meta.url));
  for (const name of ["app.js", "app.css"])
    await page.route(`**/${name}`, (route) => route.fulfill({ path: asset(name) }));
  await shoot("signed-out", "");
  await page.goto(await daemon.rota(["ui", "--print"]));
  await page.getByText("No goal yet").waitFor();
  await shoot("empty-goals", "");
  await daemon.apply('goal = { id = "docs", objective = "Document every public function." }');
  for (const [name, place] of Object.entries(VIEWS)) await shoot(`empty-${name}`, `docs${place}`);
  await stage(daemon, { paceMs: 2_000, window: process.env.WINDOW });
  for (const [name, place] of Object.entries({ ...VIEWS, ...SHEETS })) await shoot(`busy-${name}`, `release${place}`);
  await shoot("busy-goals", "");
  page.faults.forEach((fault) => console.error(fault));
} finally {
  await browser.close();
  await daemon.remove();
}
