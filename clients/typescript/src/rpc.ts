/** What the descriptors say about each RPC, so that a new one needs no code here. */

import {
  create,
  type DescMessage,
  type DescMethod,
  type Message,
  type MessageInitShape,
  type MessageShape,
  toBinary,
} from "@bufbuild/protobuf";

import { RotaError } from "./error.js";
import { type Rpcs, rpcs } from "./gen/rpcs.js";
import { Reason } from "./gen/v1.js";

const MAX_REQUEST_BYTES = 16 << 20;

type Name = keyof Rpcs;
type NameOf<Kind> = { [N in Name]: Rpcs[N]["methodKind"] extends Kind ? N : never }[Name];

export type Request<N extends Name> = MessageInitShape<Rpcs[N]["input"]>;
export type Response<N extends Name> = MessageShape<Rpcs[N]["output"]>;

export type CallName = NameOf<"unary">;
export type WatchName = NameOf<"server_streaming">;
export type ListName = { [N in CallName]: Response<N> extends { nextPageToken: string } ? N : never }[CallName];

type ItemOf<Page> = { [Field in keyof Page]-?: Page[Field] extends (infer Each extends Message)[] ? Each : never };
export type Item<N extends ListName> = ItemOf<Response<N>>[keyof Response<N>];

/** Checks what the types promise, for callers in JavaScript. */
export function rpcOf(name: Name, kind: DescMethod["methodKind"]): DescMethod {
  const rpc = rpcs[name] as DescMethod | undefined;
  if (rpc?.methodKind !== kind) throw new TypeError(`${name} is not a ${kind} RPC`);
  return rpc;
}

/** The daemon would refuse a request past the limit too, but by breaking off the call. */
export function encode<Schema extends DescMessage>(schema: Schema, request: MessageInitShape<Schema>): Buffer {
  const { buffer, byteOffset, length } = toBinary(schema, create(schema, request));
  if (length > MAX_REQUEST_BYTES) {
    throw new RotaError(
      Reason.LIMIT_EXCEEDED,
      `the request has ${length} bytes, and the limit is ${MAX_REQUEST_BYTES}`,
    );
  }
  return Buffer.from(buffer, byteOffset, length);
}
