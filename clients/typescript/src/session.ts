/** One connection that is replaced once it fails, and calls that outlast that. */

import { env } from "node:process";

import { v7 as uuid7 } from "uuid";

import { Connection } from "./connection.js";
import { hasReason, RotaError } from "./error.js";
import { Reason } from "./gen/v1.js";
import { Retry } from "./retry.js";
import { type CallName, encode, type Request, type Response, rpcOf } from "./rpc.js";
import type { Target } from "./target.js";

/** A daemon that was there before is probably restarting, and only it knows whether a call took effect. */
const RESTART_PATIENCE_MS = 5000;
const GOALS_SHOWN = 10;

export class Session {
  readonly streams = new Set<{ close(): Promise<void> }>();
  #connection: Connection | undefined;
  #dialing: Promise<Connection> | undefined;
  #nextAddress = 0;
  #closed = false;

  constructor(
    private readonly target: Target,
    readonly patienceMs: number,
  ) {}

  async call<N extends CallName>(
    name: N,
    request: Request<N>,
    signal?: AbortSignal,
    patienceMs = this.patienceMs,
  ): Promise<Response<N>> {
    const rpc = rpcOf(name, "unary");
    const operationId = rpc.input.field.operationId && ((request as { operationId?: string }).operationId || uuid7());
    const encoded = encode(rpc.input, { ...request, operationId });
    try {
      const attempt = (connection: Connection) => connection.unary(rpc, encoded, signal);
      return (await this.persist(attempt, new Retry(patienceMs), signal)) as Response<N>;
    } catch (error) {
      if (operationId && hasReason(error, Reason.UNAVAILABLE)) {
        throw new RotaError(error.reason, error.detail, { operation_id: operationId });
      }
      throw error;
    }
  }

  async goal(): Promise<string> {
    if (env.ROTA_GOAL) return env.ROTA_GOAL;
    const { goals, nextPageToken } = await this.call("listGoals", { page: { size: GOALS_SHOWN } });
    if (!goals[0]) {
      throw new RotaError(Reason.NOT_FOUND, "there is no goal yet; make one from a plan file with `rota apply`");
    }
    if (goals.length > 1) {
      const ids = goals.map(({ id }) => id).join(", ");
      throw new RotaError(Reason.INVALID, `choose a goal with ROTA_GOAL: ${ids}${nextPageToken && ", …"}`);
    }
    return goals[0].id;
  }

  /** Makes the attempt again for as long as the daemon is unavailable and `retry` allows. */
  async persist<T>(attempt: (connection: Connection) => Promise<T>, retry: Retry, signal?: AbortSignal): Promise<T> {
    for (;;) {
      signal?.throwIfAborted();
      try {
        const connection = await this.#connect();
        signal?.throwIfAborted();
        if (!connection.isUsable()) throw new RotaError(Reason.UNAVAILABLE, "lost the connection to the daemon");
        return await attempt(connection);
      } catch (error) {
        if (this.#connection) retry.extend(RESTART_PATIENCE_MS);
        await retry.pause(error);
      }
    }
  }

  async close(): Promise<void> {
    await Promise.all([...this.streams].map((stream) => stream.close()));
    this.#closed = true;
    await this.#dialing?.catch(() => {});
    this.#connection?.retire();
  }

  async #connect(): Promise<Connection> {
    if (this.#closed) throw new Error("the client is closed");
    if (this.#connection?.isUsable()) return this.#connection;
    this.#connection?.retire();
    return (this.#dialing ??= this.#dial().finally(() => (this.#dialing = undefined)));
  }

  /** Tries each address once, and the one that has just failed last. */
  async #dial(): Promise<Connection> {
    const [addresses, token] = [this.target.addresses(), this.target.token()];
    for (let tried = 0; tried < addresses.length; tried++) {
      const connection = new Connection(addresses[this.#nextAddress++ % addresses.length]!, token);
      if (await connection.open()) return (this.#connection = connection);
    }
    const message = `no daemon answers at ${addresses.join(", ")}; start one with \`rota serve\``;
    throw new RotaError(Reason.UNAVAILABLE, message);
  }
}
