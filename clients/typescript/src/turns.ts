/** The `ServeTurns` stream. It hands out each contract once, and sends each settlement until it is answered. */

import { randomUUID } from "node:crypto";
import { env } from "node:process";

import { fromBinary, type MessageInitShape } from "@bufbuild/protobuf";
import { durationFromMs } from "@bufbuild/protobuf/wkt";

import { RotaError } from "./error.js";
import * as v1 from "./gen/v1.js";
import { encode, rpcOf } from "./rpc.js";
import type { Session } from "./session.js";
import { briefly, Closed, FAREWELL_MS, Stream } from "./stream.js";
import { type Holder, LeasedTurn, Moment, type Settle, type Turn } from "./turn.js";

export interface TurnsOptions {
  /** By default `ROTA_GOAL`, then the only goal. */
  goal?: string;
  /** By default `ROTA_AGENT`, then the token's. */
  agent?: string;
  host?: MessageInitShape<typeof v1.HostSchema>;
  /** How long a lease outlives a process that has gone silent; 60 seconds by default. */
  ttlMs?: number;
  logDir?: string;
  /** It is shown each reason for having no work, and ends the loop by returning true. */
  until?: (idle: v1.Decision) => boolean | void;
}

interface Offer {
  turn: string | undefined;
  request: Buffer;
  answer?: v1.ServeTurnsResponse;
}

export class TurnStream extends Stream<v1.ServeTurnsResponse> implements Holder {
  readonly #open;
  readonly #until: TurnsOptions["until"];
  #unanswered: Offer | undefined;
  #isLast = false;
  /** The daemon's latest word is a turn, a reason to wait, or neither while an answer is due. */
  #held: LeasedTurn | undefined;
  #idle: v1.Decision | undefined;
  #handedOut: LeasedTurn | undefined;
  /** The last contract, which a reconnect brings again. */
  #delivered: v1.Contract | undefined;
  /** No contract that is still to come is older than this. */
  #askedAt = new Moment();

  constructor(session: Session, { goal, agent, host, ttlMs, logDir, until }: TurnsOptions) {
    super(session, rpcOf("serveTurns", "bidi_streaming"));
    const ttl = ttlMs === undefined ? undefined : durationFromMs(ttlMs);
    this.#open = { goal, agent: agent || env.ROTA_AGENT, host, ttl, logDir, session: randomUUID() };
    this.#until = until;
  }

  async *turns(): AsyncGenerator<Turn, void> {
    try {
      for (let turn; (turn = await this.#next());) yield turn;
    } catch (error) {
      if (!(error instanceof Closed)) throw error;
    } finally {
      await this.close();
    }
  }

  async settle(given: Settle): Promise<v1.Settlement> {
    const request = encode(v1.ServeTurnsRequestSchema, { request: { case: "settle", value: given } });
    while (this.#unanswered || this.failure) await this.waitUntil(() => !this.#unanswered && !this.failure);
    const offer: Offer = { turn: given.turn, request };
    this.#unanswered = offer;
    this.#isLast = Boolean(given.last);
    this.#askedAt = new Moment();
    this.send(request);
    await this.waitUntil(() => offer.answer);
    const { refusal, settlement } = offer.answer!;
    if (refusal) throw new RotaError(refusal.reason, refusal.message);
    return settlement!;
  }

  answered(): Promise<void> {
    return this.waitUntil(() => this.failure ?? !this.#unanswered);
  }

  turnChanged(): void {
    this.notify();
  }

  async #next(): Promise<Turn | undefined> {
    await this.waitUntil(() => !this.#unanswered);
    while (!this.#isLast) {
      await this.waitUntil(() => this.#hasNews());
      const [held, idle] = [this.#held, this.#idle];
      this.#idle = undefined;
      if (held?.proven && held !== this.#handedOut) return (this.#handedOut = held);
      if (held && (held === this.#handedOut || !held.isOpen)) await this.#moveOnFrom(held);
      else if (idle && this.#until?.(idle)) break;
    }
    return undefined;
  }

  #hasNews(): unknown {
    const held = this.#held;
    if (this.failure || this.isClosing) return false;
    return this.#idle ?? (held && (held === this.#handedOut || held.proven || !held.isOpen));
  }

  async #moveOnFrom(turn: LeasedTurn): Promise<void> {
    await this.#release(turn);
    if (this.#held !== turn) return;
    this.#held = undefined;
    this.send(encode(v1.ServeTurnsRequestSchema, { request: { case: "next", value: {} } }));
  }

  #release(turn: LeasedTurn, signal?: AbortSignal): Promise<void> {
    return turn === this.#handedOut ? turn.release(undefined, signal) : turn.releaseUnseen(signal);
  }

  protected override async prepare(): Promise<void> {
    this.#open.goal ||= await this.session.goal();
  }

  protected opening(): Buffer {
    this.#askedAt = new Moment();
    // From the bytes that were sent, since the caller's result may have changed since.
    const sent = this.#unanswered && fromBinary(v1.ServeTurnsRequestSchema, this.#unanswered.request).request;
    const settle = sent?.case === "settle" ? sent.value : undefined;
    return encode(v1.ServeTurnsRequestSchema, { request: { case: "open", value: { ...this.#open, settle } } });
  }

  protected receive(response: v1.ServeTurnsResponse): void {
    const { settlement, refusal, contract, idle } = response;
    if (this.#unanswered) {
      // Anything else crossed the settlement, whose answer will say what holds now.
      if (!settlement && !refusal) return;
      this.#takeAnswer(this.#unanswered, response);
    }
    const isRepeat =
      contract?.turn === this.#delivered?.turn && contract?.fence?.epoch === this.#delivered?.fence?.epoch;
    if (idle) {
      this.#replace(undefined, idle);
    } else if (contract && !isRepeat) {
      this.#delivered = contract;
      this.#replace(new LeasedTurn(this.session, this, contract, this.#askedAt), undefined);
    }
    this.notify();
  }

  #takeAnswer(offer: Offer, answer: v1.ServeTurnsResponse): void {
    const { settlement, refusal } = (offer.answer = answer);
    this.#unanswered = undefined;
    if (settlement && this.#isLast) this.hangingUp = true;
    if (!this.#held || this.#held.contract.turn !== offer.turn) return;
    if (!refusal) {
      this.#held.end();
      this.#held = undefined;
    } else if ([v1.Reason.STALE_EPOCH, v1.Reason.TURN_SETTLED].includes(refusal.reason)) {
      this.#held.end(new RotaError(refusal.reason, refusal.message));
    }
  }

  #replace(held: LeasedTurn | undefined, idle: v1.Decision | undefined): void {
    this.#held?.end(new RotaError(v1.Reason.STALE_EPOCH, `the lease of turn ${this.#held.contract.turn} has ended`));
    [this.#held, this.#idle] = [held, idle];
  }

  protected override fail(failure: Error): void {
    super.fail(failure);
    this.#held?.end(failure);
  }

  /** A lease that cannot be given back in time runs out by itself. */
  protected override async leave(): Promise<void> {
    if (this.#unanswered) await briefly(this.answered());
    if (this.#unanswered) return;
    await this.hangUp();
    this.#held?.end(new Closed("the loop over turns has ended"));
    if (this.#held) await this.#release(this.#held, AbortSignal.timeout(FAREWELL_MS)).catch(() => {});
  }
}
