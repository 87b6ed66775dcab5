/** The daemon's unary calls, as JSON. */

import type { Calls } from "./gen/v1";

export type Method = keyof Calls;
export type Request<M extends Method> = Calls[M][0];
export type Response<M extends Method> = Calls[M][1];

const TIMEOUT_MS = 10_000;

/** These would make anyone's text read as something else. As on the command line, they are shown as escapes. */
const REORDERING = /[\u202a-\u202e\u2066-\u2069]/g;
const spelledOut = (mark: string): string => `\\\\u${mark.charCodeAt(0).toString(16)}`;

export class Refusal extends Error {
  constructor(
    readonly reason: string,
    message: string,
  ) {
    super(message);
  }

  /** The daemon gave no answer, so the same call is worth making again. */
  get isTransient(): boolean {
    return this.reason === "UNAVAILABLE";
  }
}

export async function call<M extends Method>(
  token: string,
  method: M,
  request: Request<M>,
): Promise<Response<M> | Refusal> {
  try {
    const response = await fetch(`/api/rota.v1.${method}`, {
      method: "POST",
      headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
      body: JSON.stringify(request),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    const answer: unknown = JSON.parse((await response.text()).replace(REORDERING, spelledOut));
    if (response.ok) return answer as Response<M>;
    const { reason = "UNAVAILABLE", message = response.statusText } = answer as Partial<Refusal>;
    return new Refusal(reason, message);
  } catch {
    return new Refusal("UNAVAILABLE", "the daemon does not answer");
  }
}
