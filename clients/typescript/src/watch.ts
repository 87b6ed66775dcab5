/** Streams from the daemon that go on where they left off. */

import { clone, create, type DescMessage, type DescMethod, type Message } from "@bufbuild/protobuf";

import type { Cursor } from "./gen/v1.js";
import { encode } from "./rpc.js";
import type { Session } from "./session.js";
import { Closed, Stream } from "./stream.js";

/** Leaving a loop over it closes it, and closing it ends the loop. */
export class Watcher<Response extends Message> extends Stream<Response> implements AsyncIterable<Response> {
  /** The last message was the first since connecting. For hints, that one replaces all that came before. */
  startedOver = false;
  readonly #schema: DescMessage;
  readonly #request: Message & { after?: Cursor };
  #isFirst = true;
  #unread: [Response, boolean] | undefined;

  constructor(session: Session, rpc: DescMethod, request: Record<string, unknown>) {
    super(session, rpc);
    this.#schema = rpc.input;
    this.#request = clone(rpc.input, create(rpc.input, request));
  }

  async next(): Promise<Response> {
    while (!this.#unread) await this.waitUntil(() => this.#unread);
    const [response, isFirst] = this.#unread;
    this.#unread = undefined;
    this.startedOver = isFirst;
    this.notify();
    return response;
  }

  async *[Symbol.asyncIterator](): AsyncIterator<Response> {
    try {
      for (;;) yield await this.next();
    } catch (error) {
      if (!(error instanceof Closed)) throw error;
    } finally {
      await this.close();
    }
  }

  protected opening(): Buffer {
    this.#isFirst = true;
    return encode(this.#schema, { ...this.#request });
  }

  protected async receive(response: Response & { cursor?: Cursor }): Promise<void> {
    // Streams that start with a snapshot have no cursor, and need no change.
    if (this.#schema.field.after && response.cursor) this.#request.after = response.cursor;
    this.#unread = [response, this.#isFirst];
    this.#isFirst = false;
    this.notify();
    // Reading no further leaves a slow reader's backlog to the daemon, which bounds it.
    await this.waitUntil(() => !this.#unread);
  }
}
