/** One open turn, and the renewal of its lease. */

import type { MessageInitShape } from "@bufbuild/protobuf";
import { durationMs } from "@bufbuild/protobuf/wkt";

import type { Connection } from "./connection.js";
import { hasReason } from "./error.js";
import * as v1 from "./gen/v1.js";
import { Retry } from "./retry.js";
import { encode, type Request, rpcOf } from "./rpc.js";
import type { Session } from "./session.js";
import { Closed } from "./stream.js";

/** A renewal is also how a holder learns that its lease was revoked. */
const LONGEST_RENEWAL_INTERVAL_MS = 10_000;

type Result = MessageInitShape<typeof v1.TurnResultSchema>;
type Usage = MessageInitShape<typeof v1.UsageSchema>;
type Release = Pick<Request<"releaseLease">, "usage" | "blameless" | "notRun">;
export type Settle = MessageInitShape<typeof v1.ServeTurnsRequest_SettleSchema>;

export interface SettleOptions {
  attestation?: MessageInitShape<typeof v1.AttestationSchema>;
  /** Begin no other turn, and end the loop. */
  last?: boolean;
}

/** A contract whose lease is renewed until the turn is settled, released or lost. */
export interface Turn {
  readonly contract: v1.Contract;
  /** Aborts, with the reason, if the lease ends before the turn is settled. Stop working: the result would be refused. */
  readonly signal: AbortSignal;
  /** Nobody else can hold the lease by expiry now. In a long outage it is false until a renewal succeeds. */
  readonly proven: boolean;
  /**
   * Settles exactly once, through any outage, and begins the next turn unless this is the `last`.
   * After a refusal, the turn can be repaired and settled again unless `signal` has aborted.
   * A lost turn is still charged the result's usage.
   */
  settle(result: Result | undefined, options?: SettleOptions): Promise<v1.Settlement>;
  /**
   * Abandons the turn and frees its work at once. Moving on from an unsettled turn does this too.
   * `usage` is charged even if `signal` has aborted.
   */
  release(usage?: Usage): Promise<void>;
}

/** The monotonic clock stops while the machine sleeps, and the wall clock can be set back, so it reads both. */
export class Moment {
  readonly #monotonic = performance.now();
  readonly #wall = Date.now();

  elapsedMs(): number {
    return Math.max(performance.now() - this.#monotonic, Date.now() - this.#wall);
  }
}

/** What a turn needs of its stream. */
export interface Holder {
  settle(settle: Settle): Promise<v1.Settlement>;
  /** Resolves once no settlement waits for its answer. */
  answered(): Promise<void>;
  turnChanged(): void;
}

export class LeasedTurn implements Turn {
  isOpen = true;
  readonly #lost = new AbortController();
  readonly #ttlMs: number;
  #timer: NodeJS.Timeout | undefined;
  #renewal: AbortController | undefined;

  constructor(
    private readonly session: Session,
    private readonly holder: Holder,
    readonly contract: v1.Contract,
    /** The daemon started the TTL later than this, so the proof ends before the lease does. */
    private provenAt: Moment,
  ) {
    this.#ttlMs = durationMs(contract.leaseTtl!);
    this.#schedule();
  }

  get signal(): AbortSignal {
    return this.#lost.signal;
  }

  get proven(): boolean {
    return this.isOpen && this.provenAt.elapsedMs() < this.#ttlMs;
  }

  async settle(result: Result | undefined, { attestation, last }: SettleOptions = {}): Promise<v1.Settlement> {
    const { turn, fence } = this.contract;
    try {
      return await this.holder.settle({ turn, epoch: fence?.epoch, result, attestation, last });
    } catch (error) {
      // The daemon charges a late result that reaches it on the stream, and this one cannot.
      if (error instanceof Closed && result?.usage) await this.#reportUsage(result.usage).catch(() => {});
      throw error;
    }
  }

  async release(usage?: Usage, signal?: AbortSignal): Promise<void> {
    const wasHeld = await this.#releaseLease({ usage }, signal);
    if (!wasHeld && usage) await this.#reportUsage(usage, signal, Infinity);
  }

  /** Gives back a turn that the caller never got, so that it counts against neither the budget nor the todo. */
  async releaseUnseen(signal?: AbortSignal): Promise<void> {
    const notRun = !this.contract.recorded;
    try {
      await this.#releaseLease({ blameless: true, notRun }, signal);
    } catch (refusal) {
      if (!hasReason(refusal, v1.Reason.FORBIDDEN)) throw refusal;
      // An agent's token may not say that its turn was not run, only that it used nothing.
      await this.#releaseLease({ usage: notRun ? {} : undefined }, signal);
    }
  }

  /** False if the lease had ended already. */
  async #releaseLease(how: Release, signal?: AbortSignal): Promise<boolean> {
    this.end();
    const { goal, fence } = this.contract;
    try {
      await this.session.call("releaseLease", { goal, fence, ...how }, signal, Infinity);
      return true;
    } catch (refusal) {
      if (!hasReason(refusal, v1.Reason.STALE_EPOCH)) throw refusal;
      return false;
    }
  }

  async #reportUsage(usage: Usage, signal?: AbortSignal, patienceMs?: number): Promise<void> {
    const { goal, turn } = this.contract;
    await this.session.call("reportUsage", { goal, turn, usage }, signal, patienceMs).catch((refusal: unknown) => {
      // A turn that was settled, or that another host resumed, is charged by its result.
      if (!hasReason(refusal, v1.Reason.ILLEGAL_TRANSITION)) throw refusal;
    });
  }

  end(loss?: unknown): void {
    if (!this.isOpen) return;
    this.isOpen = false;
    clearTimeout(this.#timer);
    this.#renewal?.abort();
    if (loss) this.#lost.abort(loss);
    this.holder.turnChanged();
  }

  #schedule(): void {
    const intervalMs = Math.min(this.#ttlMs / 3, LONGEST_RENEWAL_INTERVAL_MS);
    this.#timer = setTimeout(() => void this.#renew(), Math.max(0, intervalMs - this.provenAt.elapsedMs()));
  }

  async #renew(): Promise<void> {
    const { signal } = (this.#renewal = new AbortController());
    const request = encode(v1.RenewLeaseRequestSchema, { goal: this.contract.goal, fence: this.contract.fence });
    const attempt = async (connection: Connection) => {
      const sentAt = new Moment();
      await connection.unary(rpcOf("renewLease", "unary"), request, signal);
      this.provenAt = sentAt;
    };
    try {
      await this.session.persist(attempt, new Retry(Infinity), signal);
      if (this.isOpen) this.#schedule();
      this.holder.turnChanged();
    } catch (refusal) {
      // A renewal that crossed this turn's own settlement is refused too.
      await this.holder.answered();
      this.end(refusal);
    }
  }
}
