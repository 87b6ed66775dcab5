/** Who this browser is. Its token is in the storage of this origin, which no other port or site can read. */

import { call, type Method, Refusal, type Request, type Response } from "./api";
import type { SignInResponseJson } from "./gen/v1";
import { notify } from "./notices";
import { go, route } from "./route";
import { Store } from "./store";

const KEY = "rota.session";

const stored = (): SignInResponseJson | null => JSON.parse(localStorage.getItem(KEY) ?? "null") as SignInResponseJson;

export const session = new Store(stored());
/** Why there is no session, if this page knows. */
export const signedOutBecause = new Store("");

// All tabs share one session.
addEventListener("storage", ({ key }) => (key ?? KEY) === KEY && session.set(stored()));

function keep(next: SignInResponseJson | null, because = ""): void {
  if (next) localStorage.setItem(KEY, JSON.stringify(next));
  else localStorage.removeItem(KEY);
  signedOutBecause.set(because);
  session.set(next);
}

/** Only hides controls. The daemon checks the role on every call. */
export const useIsOwner = (): boolean => session.use()?.token?.role === "ROLE_OWNER";

export async function ask<M extends Method>(method: M, request: Request<M>): Promise<Response<M> | Refusal> {
  const secret = session.value?.secret;
  const answer = await call(secret ?? "", method, request);
  if (answer instanceof Refusal && answer.reason === "UNAUTHENTICATED" && secret && secret === stored()?.secret) {
    keep(null, "Your sign-in has expired or was revoked.");
  }
  return answer;
}

/** Trades the code in the address, if there is one, for a session. A bad code leaves the present session alone. */
export async function signIn(): Promise<void> {
  const { code } = route.value;
  if (!code) return;
  go({ code: "" }, "replace");
  const [answer, earlier] = [await call(code, "DashboardService/SignIn", {}), session.value?.secret];
  if (answer instanceof Refusal) {
    const why = answer.isTransient ? "The daemon did not answer." : "That link has been used, or has expired.";
    if (earlier) notify(`${why} You are signed in as before.`);
    else signedOutBecause.set(why);
    return;
  }
  keep(answer);
  if (earlier) void call(earlier, "DashboardService/SignOut", {});
}

export async function signOut(): Promise<void> {
  const answer = await ask("DashboardService/SignOut", {});
  const told = !(answer instanceof Refusal && answer.isTransient);
  keep(null, told ? "You have signed out." : "This browser has forgotten its token, but the daemon was not told.");
}
