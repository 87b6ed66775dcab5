/** Why a call failed, as a type. */

import { type DescMessage, fromBinary } from "@bufbuild/protobuf";
import { type ServiceError, status } from "@grpc/grpc-js";

import { BadRequestSchema, ErrorInfoSchema, StatusSchema } from "./gen/status_pb.js";
import { Reason, ReasonSchema } from "./gen/v1.js";

/** A bad field, by its path in the request. */
export interface Violation {
  field: string;
  description: string;
}

/** A refusal, which changed nothing, or with `Reason.UNAVAILABLE` a daemon that could not be reached. */
export class RotaError extends Error {
  override readonly name = "RotaError";

  constructor(
    readonly reason: Reason,
    /** The message without the reason. */
    readonly detail: string,
    /** Facts that go with the reason, such as the `holder` of a lease. */
    readonly metadata: Record<string, string> = {},
    readonly violations: Violation[] = [],
  ) {
    super(`${Reason[reason] ?? reason}: ${detail}`);
  }
}

export function hasReason(error: unknown, ...reasons: Reason[]): error is RotaError {
  return error instanceof RotaError && reasons.includes(error.reason);
}

/** gRPC reports a broken connection under any of four codes. */
const TRANSPORT_REASONS = new Map([
  [status.UNAVAILABLE, Reason.UNAVAILABLE],
  [status.UNKNOWN, Reason.UNAVAILABLE],
  [status.CANCELLED, Reason.UNAVAILABLE],
  [status.INTERNAL, Reason.UNAVAILABLE],
  [status.UNAUTHENTICATED, Reason.UNAUTHENTICATED],
  [status.OUT_OF_RANGE, Reason.LIMIT_EXCEEDED],
  [status.RESOURCE_EXHAUSTED, Reason.LIMIT_EXCEEDED],
]);

export function fromStatus({ code, details: message, metadata }: ServiceError): RotaError {
  const [encoded] = metadata.get("grpc-status-details-bin");
  const { details } = fromBinary(StatusSchema, encoded instanceof Buffer ? encoded : new Uint8Array());
  const detail = <Schema extends DescMessage>(schema: Schema) => {
    const found = details.find(({ typeUrl }) => typeUrl.endsWith(`/google.rpc.${schema.name}`));
    return fromBinary(schema, found?.value ?? new Uint8Array());
  };

  const info = detail(ErrorInfoSchema);
  if (info.domain === "rota") {
    const reason = ReasonSchema.values.find(({ localName }) => localName === info.reason)?.number;
    const violations = detail(BadRequestSchema).fieldViolations.map(({ field, description }) => ({
      field,
      description,
    }));
    return new RotaError(reason ?? Reason.UNSPECIFIED, message, info.metadata, violations);
  }
  const reason = TRANSPORT_REASONS.get(code);
  if (!reason) return new RotaError(Reason.UNSPECIFIED, `gRPC status ${status[code]} ${message}`.trim());
  return new RotaError(
    reason,
    reason === Reason.UNAVAILABLE ? `lost the connection to the daemon: ${message}` : message,
  );
}
