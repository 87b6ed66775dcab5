/** A real daemon in a directory of its own, and a proxy that can lose its replies. */

import assert from "node:assert/strict";
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

const PROGRAM = process.env.ROTA_BIN ?? fileURLToPath(new URL("../../../../target/debug/rota", import.meta.url));

// Nothing here may find the daemon of whoever runs it.
for (const name of Object.keys(process.env)) if (name.startsWith("ROTA_")) delete process.env[name];

export async function eventually(condition: () => unknown): Promise<void> {
  for (const deadline = Date.now() + 60_000; !(await condition()); await sleep(10)) {
    assert(Date.now() < deadline, `never true: ${condition.toString()}`);
  }
}

export class Daemon {
  readonly data = mkdtempSync(join(tmpdir(), "rota-"));
  address = "";
  token = "";
  #process: ChildProcess | undefined;

  async start(program = PROGRAM): Promise<this> {
    const address = join(this.data, "address");
    rmSync(address, { force: true });
    const args = ["serve", "--data", this.data, "--listen", "127.0.0.1:0"];
    this.#process = spawn(program, args, { stdio: "inherit", env: { ...process.env, ROTA_LOG: "error" } });
    await eventually(() => existsSync(address));
    this.address = readFileSync(address, "utf8").trim();
    this.token = readFileSync(join(this.data, "owner.token"), "utf8").trim();
    return this;
  }

  async kill(): Promise<void> {
    if (this.#process?.kill("SIGKILL")) await once(this.#process, "exit");
  }

  async remove(): Promise<void> {
    await this.kill();
    rmSync(this.data, { recursive: true });
  }
}

export class Proxy {
  address = "";
  /** How many connections it has carried. */
  connections = 0;
  /** Swallows what the daemon says on the present connections. */
  deaf = false;
  readonly #sockets: Socket[] = [];
  readonly #server = createServer((client) => {
    const upstream = connect(Number(this.daemon.address.split(":")[1]), "127.0.0.1");
    this.connections++;
    client.pipe(upstream);
    upstream.on("data", (bytes) => this.deaf || client.write(bytes));
    for (const socket of [client, upstream]) {
      this.#sockets.push(socket.on("error", () => {}).on("close", () => [client.destroy(), upstream.destroy()]));
    }
  });

  constructor(private readonly daemon: Daemon) {}

  async start(): Promise<this> {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    this.address = `127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
    return this;
  }

  cut(): void {
    for (const socket of this.#sockets.splice(0)) socket.destroy();
    this.deaf = false;
  }

  /** Keeps its port, and drops every connection to it. */
  refuse(): void {
    this.#server.removeAllListeners("connection").on("connection", (socket: Socket) => socket.destroy());
    this.cut();
  }

  stop(): void {
    this.#server.close();
    this.cut();
  }
}
