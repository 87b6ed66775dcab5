/** Which daemon to call, and as whom. It is found as the command line finds it. */

import { existsSync, readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";
import { env } from "node:process";

import { RotaError } from "./error.js";
import { Reason } from "./gen/v1.js";

const LOCKS = "/proc/locks";

export interface TargetOptions {
  /** `HOST:PORT`, or several to fail over between. By default `ROTA_ADDR`, then the one in the data directory. */
  address?: string | string[];
  /** By default `ROTA_TOKEN`, then the owner's in the data directory. */
  token?: string;
  /** By default `ROTA_DATA`, then `~/.local/share/rota`. */
  data?: string;
}

export class Target {
  readonly #named: string[];
  readonly #token: string | undefined;
  readonly #data: string;

  constructor({ address, token, data }: TargetOptions) {
    const named = parse(address?.length ? address : (env.ROTA_ADDR ?? ""));
    this.#token = token || env.ROTA_TOKEN;
    this.#data = named.length && this.#token ? "" : resolve(data || env.ROTA_DATA || defaultData());
    // The owner's token follows the directory's daemon, since another program may get the port that it leaves.
    this.#named = this.#token ? named : [];
    if (this.#token) return;
    if (env.ROTA_TURN) {
      const why = "inside a turn (ROTA_TURN is set) the owner's token is never used";
      throw new RotaError(Reason.UNAUTHENTICATED, `set ROTA_TOKEN; ${why}`);
    }
    const foreign = named.find((each) => !this.#isOwn(each));
    if (foreign) {
      const why = `${foreign} is not the daemon of ${this.#data}, so its owner token stays here`;
      throw new RotaError(Reason.UNAUTHENTICATED, `set ROTA_TOKEN; ${why}`);
    }
  }

  /** Where the daemons listen now. */
  addresses(): string[] {
    return this.#named.length ? this.#named : parse(this.#read("address"));
  }

  token(): string {
    const token = (this.#token || this.#read("owner.token")).trim();
    if (!/^[!-~]+$/.test(token)) {
      throw new RotaError(Reason.UNAUTHENTICATED, "the token has characters that no token has");
    }
    return token;
  }

  #isOwn(address: string): boolean {
    try {
      return parse(this.#read("address")).includes(address);
    } catch {
      return false;
    }
  }

  #read(name: string): string {
    try {
      const path = join(this.#data, name);
      if (name === "address" && !isHeld(path)) throw Object.assign(new Error("not locked"), { code: "ENOENT" });
      return readFileSync(path, "utf8");
    } catch (error) {
      const { code, message } = error as NodeJS.ErrnoException;
      throw code === "ENOENT"
        ? new RotaError(Reason.UNAVAILABLE, `no daemon is running on ${this.#data}; start one with \`rota serve\``)
        : new RotaError(Reason.UNAUTHENTICATED, `cannot read the daemon's address and token: ${message}`);
    }
  }
}

/**
 * A running daemon locks its address. The port of one that was killed may be another program's by now.
 * Node cannot test a lock, so this can tell only where the kernel lists them.
 */
function isHeld(path: string): boolean {
  const inode = statSync(path, { bigint: true }).ino.toString();
  return !existsSync(LOCKS) || new RegExp(`WRITE .*:${inode} `).test(readFileSync(LOCKS, "utf8"));
}

function defaultData(): string {
  const dataHome = env.XDG_DATA_HOME ?? "";
  return join(isAbsolute(dataHome) ? dataHome : join(homedir(), ".local/share"), "rota");
}

function parse(given: string | string[]): string[] {
  const addresses = (typeof given === "string" ? given.split(",") : given).map((each) => each.trim()).filter(Boolean);
  const bad = addresses.find((address) => !/^(https?:\/\/)?[^\s/]+:\d{1,5}$/.test(address));
  if (bad) throw new RotaError(Reason.INVALID, `the address ${JSON.stringify(bad)} is not HOST:PORT`);
  // A token crosses a network in the clear only if the address says so outright.
  const asWritten = /^(https?:\/\/|(localhost|127(\.\d+){3}|\[::1\]):)/;
  return addresses.map((address) => (asWritten.test(address) ? address.replace(/^http:\/\//, "") : `https://${address}`));
}
