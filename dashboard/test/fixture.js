/** One browser for a file of tests, and a daemon and a signed-in page for each. */

import assert from "node:assert/strict";
import { after } from "node:test";
import { Daemon, launch, newPage } from "./harness.js";

const browser = await launch();
after(() => browser.close());

export const GATED = `
  goal = { id = "g", objective = "Ship it." }
  agent = [{ id = "alice" }]
  todo = [{ id = "publish", title = "Publish the crate", needs = ["production:action:publish"] }]
  gate = [{ id = "go-live", question = "Publish version 2?", scope = "production:action:publish" }]`;

export async function start(t, plan) {
  const daemon = new Daemon();
  t.after(() => daemon.remove());
  await daemon.start();
  if (plan) await daemon.apply(plan);
  return daemon;
}

/** A page that is not signed in. The test fails if it throws, or loads anything from outside. */
export async function blank(t, daemon, options) {
  const page = await newPage(browser, daemon, options);
  t.after(async () => {
    await page.context().close();
    assert.deepEqual(page.faults, []);
  });
  return page;
}

export async function open(t, daemon, { env, ...options } = {}) {
  const [page, link] = await Promise.all([blank(t, daemon, options), daemon.rota(["ui", "--print"], env)]);
  await page.goto(link);
  await page.getByRole("link", { name: "Overview" }).waitFor();
  return page;
}

export const button = (scope, name) => scope.getByRole("button", { name, exact: true });
export const region = (page, name) => page.getByRole("region", { name, exact: true });
export const see = (scope, text) => scope.getByText(text).first().waitFor();
export const tokenOf = (page) => page.evaluate(() => JSON.parse(localStorage.getItem("rota.session")).secret);
