/** The client for Rota. It makes operation ids, retries, pages, renews leases and resumes streams. */

export { Client, type ClientOptions } from "./client.js";
export { RotaError, type Violation } from "./error.js";
export * as v1 from "./gen/v1.js";
export type { PresenceOptions, Reporter } from "./presence.js";
export type { CallName, Item, ListName, Request, Response, WatchName } from "./rpc.js";
export type { SettleOptions, Turn } from "./turn.js";
export type { TurnsOptions } from "./turns.js";
export type { Watcher } from "./watch.js";
