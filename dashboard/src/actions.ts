/**
 * Commands. Each is written down with its operation id before it is sent, and sent again unchanged until the daemon
 * answers, also after a reload. So it acts once.
 */

import { type Method, Refusal, type Request } from "./api";
import { refresh } from "./live";
import { notify } from "./notices";
import { ask, session } from "./session";
import { Store } from "./store";

const KEY = "rota.unanswered";
const RETRY_MS = 1_000;
/** A click must not take effect long after the person has stopped expecting it. */
const PATIENCE_MS = 10 * 60_000;

export interface Command {
  method: Method;
  request: object;
  /** What to say once it is done. */
  done: string;
}

interface Sent extends Command {
  /** What it is about. There is one command at a time for each. */
  topic: string;
  at: number;
}

export const command = <M extends Method>(method: M, request: Request<M>, done: string): Command => ({
  method,
  request,
  done,
});

export const unanswered = new Store(JSON.parse(sessionStorage.getItem(KEY) ?? "[]") as Sent[]);

function keep(all: Sent[]): void {
  sessionStorage.setItem(KEY, JSON.stringify(all));
  unanswered.set(all);
}

/** Resolves to whether it took effect. */
export async function send(topic: string, { request, ...rest }: Command): Promise<boolean> {
  if (unanswered.value.some((sent) => sent.topic === topic)) return false;
  const sent = { ...rest, request: { ...request, operationId: crypto.randomUUID() }, topic, at: Date.now() };
  keep([...unanswered.value, sent]);
  return see(sent);
}

/** Takes up what was unanswered when the page was last left. */
export function resume(): void {
  for (const sent of unanswered.value) void see(sent);
}

async function see(sent: Sent): Promise<boolean> {
  const answer = await deliver(sent);
  const isDone = answer !== undefined && !(answer instanceof Refusal);
  // The controls stay off until the page shows what they did.
  await refresh();
  keep(unanswered.value.filter((other) => other !== sent));
  if (answer instanceof Refusal) notify(`Refused: ${answer.message}.`, true);
  else notify(isDone ? sent.done : `The daemon never confirmed this, so check it: ${sent.done}`, !isDone);
  return isDone;
}

async function deliver({ method, request, at }: Sent): Promise<object | undefined> {
  while (session.value && Date.now() - at < PATIENCE_MS) {
    const answer = await ask(method, request);
    if (!(answer instanceof Refusal && answer.isTransient)) return answer;
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}
