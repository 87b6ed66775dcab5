/**
 * Keeps what is on screen current. The page takes the goal's pulse, and reads its views again only if that has moved,
 * so any number of commits cost one refresh. It holds no stream: a browser has six connections for all its tabs.
 */

import { useLayoutEffect, useState } from "preact/hooks";
import { type Method, Refusal, type Request, type Response } from "./api";
import { instant, num } from "./format";
import type { GetPulseResponseJson } from "./gen/v1";
import { route } from "./route";
import { ask, session } from "./session";
import { Store } from "./store";

const PULSE_MS = 1_000;
/** Presence, other goals and the passing of time change views with no commit. */
const STALE_MS = 10_000;
/** A busy daemon has better things to do, so the pulse slows by a second for each 100 commits a second. */
const MS_PER_COMMIT_A_SECOND = 10;
/** A hidden tab keeps only its title current. */
const HIDDEN_PULSE_MS = 30_000;

/** When the daemon was last heard, or 0 while it answers. */
export const lostAt = new Store(0);
/** The daemon's clock at the last pulse, in milliseconds. */
export const now = new Store(Date.now());

/** Each reads one view, and returns a function that shows it, so that a refresh is drawn once. */
const readers = new Set<() => Promise<() => void>>();
let [refreshedAt, heardAt] = [0, Date.now()];

function heard(answer: unknown): boolean {
  const isLost = answer instanceof Refusal && answer.isTransient;
  if (!isLost) heardAt = Date.now();
  lostAt.set(isLost ? heardAt : 0);
  return !isLost;
}

export async function refresh(): Promise<void> {
  refreshedAt = performance.now();
  for (const show of await Promise.all([...readers].map((read) => read()))) show();
}

export interface Live<T> {
  data?: T;
  refusal?: Refusal;
}

/** A call's latest answer, which stays while the next is on its way. With `once`, it is not refreshed. */
export function useLive<M extends Method>(method: M, request: Request<M> | null, once = false): Live<Response<M>> {
  const [live, setLive] = useState<Live<Response<M>>>({});
  useLayoutEffect(() => {
    if (!request) return;
    let [asked, drawn, shown] = [0, 0, ""];
    const read = async () => {
      const [turn, answer] = [++asked, await ask(method, request)];
      return () => {
        if (turn < drawn || !heard(answer)) return;
        drawn = turn;
        if (once) readers.delete(read);
        const text = answer instanceof Refusal ? answer.message : JSON.stringify(answer);
        if (text !== shown) setLive(answer instanceof Refusal ? { refusal: answer } : { data: answer });
        shown = text;
      };
    };
    readers.add(read);
    void read().then((show) => show());
    return () => {
      drawn = Infinity;
      readers.delete(read);
    };
  }, [method, JSON.stringify(request)]);
  return live;
}

/** Runs for as long as the page does. The list of goals has no pulse, and is read each time. */
export async function follow(): Promise<never> {
  let last: GetPulseResponseJson = {};
  for (let pace = PULSE_MS; ;) {
    await rest(document.hidden ? HIDDEN_PULSE_MS : pace);
    const [{ goal }, wasLost] = [route.value, lostAt.value > 0];
    const answer = session.value && goal ? await ask("DashboardService/GetPulse", { goal }) : {};
    const pulse = answer instanceof Refusal ? {} : answer;
    if (!goal || heard(answer)) {
      const hasMoved = !pulse.cursor || JSON.stringify(pulse.cursor) !== JSON.stringify(last.cursor);
      if (wasLost || hasMoved || performance.now() - refreshedAt >= STALE_MS) await refresh();
      now.set(instant(pulse.now) || Date.now());
    }
    [pace, last] = [paceMs(last, pulse), pulse];
  }
}

function paceMs(last: GetPulseResponseJson, pulse: GetPulseResponseJson): number {
  const seconds = Math.max(instant(pulse.now) - instant(last.now), PULSE_MS) / 1000;
  const commitsASecond = (num(pulse.daemonCommits) - num(last.daemonCommits)) / seconds || 0;
  return Math.min(Math.max(PULSE_MS, commitsASecond * MS_PER_COMMIT_A_SECOND), STALE_MS);
}

/** Ends early when the tab is shown or hidden, or moves to another view. */
function rest(ms: number): Promise<void> {
  const over = new AbortController();
  return new Promise<void>((resolve) => {
    for (const event of ["visibilitychange", "hashchange"]) addEventListener(event, () => resolve(), over);
    setTimeout(resolve, ms);
  }).finally(() => over.abort());
}
