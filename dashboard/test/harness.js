/** A real daemon in a directory of its own, the real command line, and headless Chromium. */

import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { chromium } from "playwright-core";

/** Long enough for a loaded machine. Only a failing test waits this long. */
export const PATIENCE_MS = 60_000;

const PROGRAM = resolve(process.env.ROTA_BIN ?? fileURLToPath(new URL("../../target/debug/rota", import.meta.url)));
const BROWSERS = ["chromium", "chromium-browser", "google-chrome"];

// Nothing here may find the daemon of whoever runs it.
for (const name of Object.keys(process.env)) if (name.startsWith("ROTA_")) delete process.env[name];

export async function eventually(condition) {
  for (const deadline = Date.now() + PATIENCE_MS; !(await condition()); await sleep(20)) {
    assert(Date.now() < deadline, `never true: ${condition}`);
  }
}

/** It resolves no name but `localhost`, and `elsewhere.test`, which stands for a site that points at this machine. */
export function launch() {
  const places = BROWSERS.flatMap((name) => process.env.PATH.split(delimiter).map((dir) => join(dir, name)));
  const executablePath = process.env.CHROMIUM ?? places.find(existsSync);
  assert(executablePath, "install chromium, or name a browser in CHROMIUM");
  const rules = "MAP elsewhere.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1";
  const args = [`--host-resolver-rules=${rules}`, "--no-proxy-server", "--disable-gpu", "--disable-quic"];
  return chromium.launch({ executablePath, args });
}

export class Daemon {
  dir = mkdtempSync(join(tmpdir(), "rota-"));
  address = "127.0.0.1:0";
  /** All that the daemon has logged. */
  log = "";
  #env = { ...process.env, ROTA_DATA: join(this.dir, "data"), ROTA_LOG: "debug" };
  #daemon;
  #children = [];

  get url() {
    return `http://${this.address}`;
  }

  /** After a kill, on the same port. */
  async start(env = {}) {
    const address = join(this.dir, "data/address");
    rmSync(address, { force: true });
    this.#daemon = this.spawn(["serve", "--listen", this.address, "--idle-exit", "5m"], env);
    this.#daemon.stderr.on("data", (text) => (this.log += text));
    await eventually(() => existsSync(address) || assert.equal(this.#daemon.exitCode, null, this.log));
    this.address = readFileSync(address, "utf8").trim();
    this.token = readFileSync(join(this.dir, "data/owner.token"), "utf8").trim();
    return this;
  }

  async kill(child = this.#daemon) {
    if (child.kill("SIGKILL")) await once(child, "exit");
  }

  async remove() {
    for (const child of this.#children.toReversed()) await this.kill(child);
    rmSync(this.dir, { recursive: true, maxRetries: 5 });
  }

  spawn(args, env = {}) {
    const child = spawn(PROGRAM, args, { cwd: this.dir, env: { ...this.#env, ...env } });
    this.#children.push(child);
    child.stdout.resume();
    child.stderr.resume();
    return child;
  }

  /** Runs a command to its end, and gives what it printed. */
  async rota(args, env = {}) {
    const options = { cwd: this.dir, env: { ...this.#env, ROTA_LOG: "warn", ...env } };
    return (await promisify(execFile)(PROGRAM, args, options)).stdout.trim();
  }

  apply(toml) {
    writeFileSync(join(this.dir, "plan.toml"), toml);
    return this.rota(["apply", "plan.toml"]);
  }

  /** Calls as the owner. */
  async call(method, request) {
    const headers = { authorization: `Bearer ${this.token}` };
    const response = await fetch(`${this.url}/api/rota.v1.${method}`, {
      method: "POST",
      headers,
      body: JSON.stringify(request),
    });
    const answer = await response.json();
    assert(response.ok, `${method}: ${answer.message}`);
    return answer;
  }

  change(method, request) {
    return this.call(method, { ...request, operationId: randomUUID() });
  }

  /** An agent whose turn lasts until the test ends. */
  work(goal, agent) {
    return this.spawn(["run", "--goal", goal, "--agent", agent, "--ttl", "10m", "--", "sleep", "240"]);
  }

  async events(goal, kind) {
    const { entries } = await this.call("GoalService/ReadLog", { goal, limit: 1000 });
    return entries.flatMap(({ events }) => events).filter((event) => event.kind === `EVENT_KIND_${kind}`);
  }
}

/** A page in a browser profile of its own. `page.faults` gathers its errors, and its requests to anywhere else. */
export async function newPage(browser, daemon, options = {}) {
  const context = await browser.newContext({ locale: "en-GB", ...options });
  context.setDefaultTimeout(PATIENCE_MS);
  const page = Object.assign(await context.newPage(), { faults: [] });
  page.on("pageerror", (error) => page.faults.push(error.stack));
  page.on("console", (message) => /Content Security|Trusted/.test(message.text()) && page.faults.push(message.text()));
  page.on("request", (request) => request.url().startsWith(daemon.url) || page.faults.push(request.url()));
  return page;
}
