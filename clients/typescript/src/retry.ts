/** When to try again, and when to give up. */

import { setTimeout as sleep } from "node:timers/promises";

import { hasReason } from "./error.js";
import { Reason } from "./gen/v1.js";

const FIRST_PAUSE_MS = 10;

/** Well under the shortest lease, which is all the grace that its holder gets after a restart. */
const LONGEST_PAUSE_MS = 200;

export class Retry {
  #failingSince: number | undefined;
  #pauseMs = FIRST_PAUSE_MS;

  constructor(private patienceMs: number) {}

  extend(patienceMs: number): void {
    this.patienceMs = Math.max(this.patienceMs, patienceMs);
  }

  succeeded(): void {
    this.#failingSince = undefined;
    this.#pauseMs = FIRST_PAUSE_MS;
  }

  /** Waits before the next attempt, or throws the error if there should be none. */
  async pause(error: unknown): Promise<void> {
    const now = performance.now();
    this.#failingSince ??= now;
    if (!hasReason(error, Reason.UNAVAILABLE) || now - this.#failingSince >= this.patienceMs) throw error;
    await sleep(this.#pauseMs);
    this.#pauseMs = Math.min(this.#pauseMs * 2, LONGEST_PAUSE_MS);
  }
}
