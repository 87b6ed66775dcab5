/** Where the page is: `#/GOAL/VIEW?todo=ID`. It is all in the fragment, which a browser sends to nobody. */

import { Store } from "./store";

const NO_OPTIONS = { mode: "", around: "", todo: "", turn: "", code: "" };

export type Route = { goal: string; view: string } & typeof NO_OPTIONS;

function parse(): Route {
  const [path = "", query] = location.hash.split("?");
  const [, goal = "", view = ""] = path.split("/");
  // Unlike `decodeURIComponent`, this never throws on a mangled address.
  return {
    ...NO_OPTIONS,
    ...Object.fromEntries(new URLSearchParams(`${query ?? ""}&goal=${goal}&view=${view}`)),
  } as Route;
}

export const route = new Store(parse());
addEventListener("hashchange", () => route.set(parse()));

/** The address of a view, with nothing open in it. */
export const linkTo = (goal: string, view = ""): string => link({ ...NO_OPTIONS, goal, view });

/** The present address with some parts changed. */
export function link(changes: Partial<Route>): string {
  const { goal, view, ...options } = { ...route.value, ...changes };
  const query = new URLSearchParams(Object.entries(options).filter(([, value]) => value)).toString();
  return `#/${[goal, view].filter(Boolean).map(encodeURIComponent).join("/")}${query && `?${query}`}`;
}

export const linkToTodo = (todo = ""): string => link({ todo, turn: "" });
export const linkToTurn = (turn = ""): string => link({ turn, todo: "" });

export function go(changes: Partial<Route>, how: "push" | "replace" = "push"): void {
  history[`${how}State`](null, "", link(changes));
  route.set(parse());
}
