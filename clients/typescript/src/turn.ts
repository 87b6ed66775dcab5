/** One open turn, and the renewal of its lease. */

import type { MessageInitShape } from "@bufbuild/protobuf";
import { durationMs } from "@bufbuild/protobuf/wkt";

import type { Connection } from "./connection.js";
import { hasReason } from "./error.js";
import * as v1 from "./gen/v1.js";
import { Retry } from "./retry.js";
import { encode, rpcOf } from "./rpc.js";
import type { Session } from "./session.js";

/** A renewal is also how a holder learns that its lease was revoked. */
const LONGEST_RENEWAL_INTERVAL_MS = 10_000;

type Result = MessageInitShape<typeof v1.TurnResultSchema>;
type Usage = MessageInitShape<typeof v1.UsageSchema>;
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
   */
  settle(result: Result | undefined, options?: SettleOptions): Promise<v1.Settlement>;
  /** Abandons the turn and frees its work at once. Moving on from an unsettled turn does this too. */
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

  settle(result: Result | undefined, { attestation, last }: SettleOptions = {}): Promise<v1.Settlement> {
    const { turn, fence } = this.contract;
    return this.holder.settle({ turn, epoch: fence?.epoch, result, attestation, last });
  }

  async release(usage?: Usage, signal?: AbortSignal): Promise<void> {
    this.end();
    const { goal, fence } = this.contract;
    await this.session.call("releaseLease", { goal, fence, usage }, signal, Infinity).catch((refusal: unknown) => {
      if (!hasReason(refusal, v1.Reason.STALE_EPOCH)) throw refusal;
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
