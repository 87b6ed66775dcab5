/** One connection to one daemon, and single attempts at calls on it. */

import { readFileSync } from "node:fs";
import { env } from "node:process";

import { type DescMethod, fromBinary, type Message } from "@bufbuild/protobuf";
import * as grpc from "@grpc/grpc-js";

import { fromStatus, hasReason, type RotaError } from "./error.js";
import { Reason } from "./gen/v1.js";

const CONNECT_TIMEOUT_MS = 5000;

const OPTIONS: grpc.ChannelOptions = {
  // While a call is open, pings find a daemon that has gone silent without closing the connection.
  "grpc.keepalive_time_ms": 15_000,
  // A full page of large records is bigger than any request.
  "grpc.max_receive_message_length": 256 << 20,
  // A shared pool would carry a failed connection's backoff over to its replacement.
  "grpc.use_local_subchannel_pool": 1,
  "grpc.service_config_disable_resolution": 1,
  "grpc.enable_http_proxy": 0,
  "grpc.enable_retries": 0,
  "grpc.enable_channelz": 0,
};

export type Duplex = grpc.ClientDuplexStream<Buffer, Message>;

export class Connection {
  readonly #grpc: grpc.Client;
  readonly #metadata = new grpc.Metadata();

  constructor(address: string, token: string) {
    const isSecure = address.startsWith("https://");
    const trusted = isSecure && env.ROTA_CA ? readFileSync(env.ROTA_CA) : undefined;
    const credentials = isSecure ? grpc.credentials.createSsl(trusted) : grpc.credentials.createInsecure();
    this.#grpc = new grpc.Client(`dns:${address.replace(/^https:\/\//, "")}`, credentials, OPTIONS);
    this.#metadata.set("authorization", `Bearer ${token}`);
  }

  async open(): Promise<boolean> {
    const channel = this.#grpc.getChannel();
    const deadline = Date.now() + CONNECT_TIMEOUT_MS;
    for (;;) {
      const state = channel.getConnectivityState(true);
      if (state !== grpc.connectivityState.IDLE && state !== grpc.connectivityState.CONNECTING) break;
      const timedOut = await new Promise((resolve) => channel.watchConnectivityState(state, deadline, resolve));
      if (timedOut) break;
    }
    if (!this.isUsable()) this.retire();
    return this.isUsable();
  }

  /** The channel would reconnect by itself, but to an address that a restarted daemon may have left. */
  isUsable(): boolean {
    return this.#grpc.getChannel().getConnectivityState(false) === grpc.connectivityState.READY;
  }

  /** Calls in flight go on. */
  retire(): void {
    this.#grpc.close();
  }

  unary(rpc: DescMethod, request: Buffer, signal?: AbortSignal): Promise<Message> {
    return new Promise((resolve, reject) => {
      const call = this.#grpc.makeUnaryRequest(...codec(rpc), request, this.#metadata, (status, response) => {
        signal?.removeEventListener("abort", cancel);
        if (status) reject(signal?.aborted ? (signal.reason as Error) : this.#error(status));
        else resolve(response!);
      });
      const cancel = () => call.cancel();
      signal?.addEventListener("abort", cancel);
    });
  }

  /** On the wire, a call that only streams responses is a stream of one request. */
  stream(rpc: DescMethod, signal: AbortSignal): [Duplex, AsyncIterable<Message>] {
    const call = this.#grpc.makeBidiStreamRequest(...codec(rpc), this.#metadata);
    // Cancelling reports an error after the reader has gone.
    call.on("error", () => {});
    return [call, this.#read(call, signal)];
  }

  async *#read(call: Duplex, signal: AbortSignal): AsyncIterable<Message> {
    const cancel = () => call.cancel();
    signal.addEventListener("abort", cancel);
    try {
      yield* call;
    } catch (status) {
      signal.throwIfAborted();
      throw this.#error(status as grpc.ServiceError);
    } finally {
      signal.removeEventListener("abort", cancel);
      cancel();
    }
  }

  #error(status: grpc.ServiceError): RotaError {
    const error = fromStatus(status);
    if (hasReason(error, Reason.UNAVAILABLE, Reason.UNAUTHENTICATED)) this.retire();
    return error;
  }
}

/** Requests are encoded once, before their first attempt. */
function codec(rpc: DescMethod) {
  const path = `/${rpc.parent.typeName}/${rpc.name}`;
  return [path, (request: Buffer) => request, (response: Buffer) => fromBinary(rpc.output, response)] as const;
}
