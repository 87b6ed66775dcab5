/** A stream that is kept open across disconnects. */

import type { DescMethod, Message } from "@bufbuild/protobuf";

import type { Connection, Duplex } from "./connection.js";
import { RotaError } from "./error.js";
import { Reason } from "./gen/v1.js";
import { Retry } from "./retry.js";
import type { Session } from "./session.js";

/** How long a stream that is closing waits for each answer from the daemon. */
export const FAREWELL_MS = 2000;

export class Closed extends Error {}

/** Nothing is sent before the first wait. Once the daemon has answered, it waits out any outage. */
export abstract class Stream<Response extends Message> {
  protected failure: Error | undefined;
  protected hangingUp = false;
  protected call: Duplex | undefined;
  readonly #retry: Retry;
  readonly #stop = new AbortController();
  #running: Promise<void> | undefined;
  #closing: Promise<void> | undefined;
  #waiters: (() => void)[] = [];

  constructor(
    protected readonly session: Session,
    private readonly rpc: DescMethod,
  ) {
    this.#retry = new Retry(session.patienceMs);
  }

  /** The first request on each connection. It stands for all that the last connection left unsaid. */
  protected abstract opening(): Buffer;

  protected abstract receive(response: Response): void | Promise<void>;

  /** Runs once, before the first connection. */
  protected async prepare(): Promise<void> {}

  /** Runs once, when the stream is closed. */
  protected async leave(): Promise<void> {}

  close(): Promise<void> {
    return (this.#closing ??= this.leave().finally(() => {
      this.fail(new Closed("the stream is closed"));
      this.#stop.abort();
      this.session.streams.delete(this);
    }));
  }

  protected get isClosing(): boolean {
    return this.#closing !== undefined;
  }

  /** Ends the stream in good order, and reads what the daemon had already sent. */
  protected async hangUp(): Promise<void> {
    this.hangingUp = true;
    if (this.call?.end()) await briefly(this.#running);
  }

  protected send(request: Buffer): void {
    if (this.call?.writable) this.call.write(request);
  }

  protected notify(): void {
    for (const wake of this.#waiters.splice(0)) wake();
  }

  protected fail(failure: Error): void {
    this.failure ??= failure;
    this.notify();
  }

  protected async waitUntil(condition: () => unknown): Promise<void> {
    if (!this.#running && !this.#closing) {
      this.session.streams.add(this);
      this.#running = this.prepare()
        .then(() => this.session.persist((connection) => this.#converse(connection), this.#retry, this.#stop.signal))
        .catch((failure: Error) => this.fail(failure));
    }
    while (!condition()) {
      if (this.failure) throw this.failure;
      await new Promise<void>((wake) => this.#waiters.push(wake));
    }
  }

  async #converse(connection: Connection): Promise<void> {
    if (this.hangingUp) return;
    const opening = this.opening();
    const [call, responses] = connection.stream(this.rpc, this.#stop.signal);
    this.call = call;
    call.write(opening);
    if (this.rpc.methodKind === "server_streaming") call.end();
    try {
      for await (const response of responses) {
        if (this.failure) return;
        this.#retry.extend(Infinity);
        this.#retry.succeeded();
        await this.receive(response as Response);
      }
    } finally {
      this.call = undefined;
    }
    if (!this.hangingUp) throw new RotaError(Reason.UNAVAILABLE, "the daemon ended the stream");
  }
}

export async function briefly(promise: Promise<void> | undefined): Promise<void> {
  let timer: NodeJS.Timeout | undefined;
  await Promise.race([promise, new Promise((resolve) => (timer = setTimeout(resolve, FAREWELL_MS)))]);
  clearTimeout(timer);
}
