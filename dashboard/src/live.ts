/**
 * Keeps what is on screen current. The page takes the goal's pulse, and reads its views again only if that has moved,
 * so any number of commits cost one refresh. It holds no stream: a browser has six connections for all its tabs.
 */

import { useLayoutEffect, useState } from "preact/hooks";
import { type Method, Refusal, type Request, type Response } from "./api";
import { route } from "./route";
import { ask, session } from "./session";
import { Store } from "./store";

const PULSE_MS = 1_000;
/** Presence, other goals and the passing of time change views with no commit. */
const STALE_MS = 5_000;
/** A goal that commits this often cannot be followed by eye, and its daemon has better things to do. */
const BUSY_COMMITS_PER_SECOND = 100;
const BUSY_PULSE_MS = 5_000;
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
    let [latest, shown] = [0, ""];
    const read = async () => {
      const [turn, answer] = [++latest, await ask(method, request)];
      return () => {
        if (turn !== latest || !heard(answer)) return;
        if (once) readers.delete(read);
        const text = answer instanceof Refusal ? answer.message : JSON.stringify(answer);
        if (text !== shown) setLive(answer instanceof Refusal ? { refusal: answer } : { data: answer });
        shown = text;
      };
    };
    readers.add(read);
    void read().then((show) => show());
    return () => {
      latest++;
      readers.delete(read);
    };
  }, [method, JSON.stringify(request)]);
  return live;
}

/** Runs for as long as the page does. */
export async function follow(): Promise<never> {
  let last = { goal: "", position: 0, at: 0 };
  refreshedAt = performance.now();
  for (;;) {
    const [{ goal }, wasLost, at] = [route.value, lostAt.value > 0, performance.now()];
    const pulse = session.value && goal ? await ask("DashboardService/GetPulse", { goal }) : {};
    const { cursor, now: time } = pulse instanceof Refusal ? {} : pulse;
    const position = Number(cursor?.position ?? 0);
    if (!goal || heard(pulse)) {
      if (wasLost || position !== last.position || at - refreshedAt >= STALE_MS) await refresh();
      now.set(time ? Date.parse(time) : Date.now());
    }
    const commits = goal === last.goal && last.position ? position - last.position : 0;
    const isBusy = (commits * 1000) / (at - last.at) > BUSY_COMMITS_PER_SECOND;
    last = { goal, position, at };
    await rest(document.hidden ? HIDDEN_PULSE_MS : isBusy ? BUSY_PULSE_MS : PULSE_MS);
  }
}

/** Ends early when the tab is shown or hidden, or moves to another view. */
function rest(ms: number): Promise<void> {
  const over = new AbortController();
  return new Promise<void>((resolve) => {
    for (const event of ["visibilitychange", "hashchange"]) addEventListener(event, () => resolve(), over);
    setTimeout(resolve, ms);
  }).finally(() => over.abort());
}
