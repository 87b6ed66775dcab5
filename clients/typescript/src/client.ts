import { type PresenceOptions, Reporter } from "./presence.js";
import { type CallName, type Item, type ListName, type Request, type Response, rpcOf, type WatchName } from "./rpc.js";
import { Session } from "./session.js";
import { Target, type TargetOptions } from "./target.js";
import type { Turn } from "./turn.js";
import { type TurnsOptions, TurnStream } from "./turns.js";
import { Watcher } from "./watch.js";

const LARGEST_PAGE = 1000;

export interface ClientOptions extends TargetOptions {
  /** How long to try a daemon that is unavailable: 0 by default, and at least 5 seconds once one has been reached. */
  patienceMs?: number;
}

/** Connects on first use. `call`, `list` and `watch` take the name of any RPC, such as `"getStatus"`. */
export class Client {
  readonly #session: Session;

  constructor(options: ClientOptions = {}) {
    this.#session = new Session(new Target(options), options.patienceMs ?? 0);
  }

  /** A mutation with no operation id is given one, so that a retry cannot run it twice. */
  call<N extends CallName>(name: N, request: Request<N>, options?: { signal?: AbortSignal }): Promise<Response<N>> {
    return this.#session.call(name, request, options?.signal);
  }

  /** Every item of a list, through all its pages. */
  async *list<N extends ListName>(name: N, request: Request<N>): AsyncGenerator<Item<N>, void> {
    const { fields, field } = rpcOf(name, "unary").output;
    const items = fields.find(({ fieldKind }) => fieldKind === "list")?.localName;
    if (!items || !field.nextPageToken) throw new TypeError(`${name} is not a paged RPC`);
    const page = { size: request.page?.size || LARGEST_PAGE, token: request.page?.token };
    do {
      const response: Response<ListName> = await this.call(name, { ...request, page });
      yield* Reflect.get(response, items) as Item<N>[];
      page.token = response.nextPageToken;
    } while (page.token);
  }

  /** Follows the log, peers, hints or attention, across disconnects. */
  watch<N extends WatchName>(name: N, request: Request<N>): Watcher<Response<N>> {
    return new Watcher(this.#session, rpcOf(name, "server_streaming"), request);
  }

  /** One agent's turns, each as soon as there is work. Its lease is renewed unless the event loop is blocked. */
  turns(options: TurnsOptions = {}): AsyncGenerator<Turn, void> {
    return new TurnStream(this.#session, options).turns();
  }

  /** Resolves once the daemon has accepted the provider. */
  reportPresence(options: PresenceOptions): Promise<Reporter> {
    return Reporter.open(this.#session, options);
  }

  /** `ROTA_GOAL`, or else the only goal that the token covers. */
  goal(): Promise<string> {
    return this.#session.goal();
  }

  /** Ends its streams and the loops over them, and releases their unsettled turns. */
  close(): Promise<void> {
    return this.#session.close();
  }
}
