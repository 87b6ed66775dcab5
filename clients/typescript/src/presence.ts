/** The `ReportPresence` stream, with its heartbeat. */

import { randomUUID } from "node:crypto";
import { env } from "node:process";

import { type PresenceState, ReportPresenceRequestSchema, type ReportPresenceResponse } from "./gen/v1.js";
import { encode, type Request, rpcOf } from "./rpc.js";
import type { Session } from "./session.js";
import { Stream } from "./stream.js";

/** The daemon asks for one at least every 5 seconds. */
const HEARTBEAT_MS = 4000;

export interface PresenceOptions {
  /** By default `ROTA_GOAL`, then the only goal. */
  goal?: string;
  /** By default `ROTA_AGENT`, then the token's. */
  agent?: string;
  provider: string;
  handle: string;
  report?: { state?: PresenceState; detail?: string };
  /** Returns the agent's recent output, for peers that ask. */
  output?: () => string;
}

/** Reports one agent's presence until it is closed. */
export class Reporter extends Stream<ReportPresenceResponse> {
  readonly #open: PresenceOptions & { session: string; offersOutput: boolean };
  #accepted = false;
  #heartbeat: NodeJS.Timeout | undefined;

  private constructor(session: Session, options: PresenceOptions) {
    super(session, rpcOf("reportPresence", "bidi_streaming"));
    const agent = options.agent || env.ROTA_AGENT;
    this.#open = { ...options, agent, session: randomUUID(), offersOutput: Boolean(options.output) };
  }

  static async open(session: Session, options: PresenceOptions): Promise<Reporter> {
    const reporter = new Reporter(session, options);
    await reporter
      .waitUntil(() => reporter.#accepted)
      .catch(async (error: unknown) => {
        await reporter.close();
        throw error;
      });
    return reporter;
  }

  /** Waits for no answer. If the stream has been refused, as when another process took over, it throws that. */
  report(state: PresenceState, detail = ""): void {
    if (this.failure) throw this.failure;
    this.#open.report = { state, detail };
    this.#beat();
  }

  /** While the daemon is not reading, reports do not pile up: the next heartbeat brings the latest. */
  #beat(): void {
    if (!this.call?.writableNeedDrain) this.send(request({ case: "report", value: this.#open.report ?? {} }));
  }

  protected override async prepare(): Promise<void> {
    this.#open.goal ||= await this.session.goal();
    if (!this.failure) this.#heartbeat = setInterval(() => this.#beat(), HEARTBEAT_MS);
  }

  protected opening(): Buffer {
    return request({ case: "open", value: this.#open });
  }

  protected receive({ read }: ReportPresenceResponse): void {
    this.#accepted = true;
    this.notify();
    if (!read || !this.#open.output) return;
    const whole = Buffer.from(this.#open.output());
    const truncated = whole.length > read.maxBytes;
    // The cut may fall inside a character.
    const text = truncated
      ? whole
          .subarray(-read.maxBytes)
          .toString()
          .replace(/^\uFFFD+/, "")
      : whole.toString();
    this.send(request({ case: "output", value: { read: read.id, text, truncated } }));
  }

  protected override fail(failure: Error): void {
    clearInterval(this.#heartbeat);
    super.fail(failure);
  }

  protected override leave(): Promise<void> {
    return this.hangUp();
  }
}

function request(request: Exclude<Request<"reportPresence">, { $typeName: string }>["request"]): Buffer {
  return encode(ReportPresenceRequestSchema, { request });
}
