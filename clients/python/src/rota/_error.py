"""Why a call failed, as a type."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import grpc
from google.rpc.error_details_pb2 import BadRequest, ErrorInfo
from google.rpc.status_pb2 import Status

from rota import v1

# gRPC reports a broken connection under any of four codes.
_TRANSPORT_REASONS = {
    grpc.StatusCode.UNAVAILABLE: v1.REASON_UNAVAILABLE,
    grpc.StatusCode.UNKNOWN: v1.REASON_UNAVAILABLE,
    grpc.StatusCode.CANCELLED: v1.REASON_UNAVAILABLE,
    grpc.StatusCode.INTERNAL: v1.REASON_UNAVAILABLE,
    grpc.StatusCode.UNAUTHENTICATED: v1.REASON_UNAUTHENTICATED,
    grpc.StatusCode.OUT_OF_RANGE: v1.REASON_LIMIT_EXCEEDED,
    grpc.StatusCode.RESOURCE_EXHAUSTED: v1.REASON_LIMIT_EXCEEDED,
}
_REASONS = {name.removeprefix("REASON_"): value for name, value in v1.Reason.items()}
_REASON_NAMES = {value: name for name, value in _REASONS.items()}


class Violation(NamedTuple):
    """A bad field, by its path in the request."""

    field: str
    description: str


class Error(Exception):
    """A refusal, which changed nothing, or with `REASON_UNAVAILABLE` a daemon that could not be reached."""

    def __init__(
        self,
        reason: int,
        message: str,
        metadata: Mapping[str, str] | None = None,
        violations: Sequence[Violation] = (),
    ) -> None:
        super().__init__(reason, message)
        self.reason = reason
        """One of `v1.REASON_*`."""
        self.message = message
        self.metadata = dict(metadata or {})
        """Facts that go with the reason, such as the `holder` of a lease."""
        self.violations = list(violations)

    def __str__(self) -> str:
        return f"{_REASON_NAMES.get(self.reason, self.reason)}: {self.message}"


def from_status(status: grpc.aio.AioRpcError) -> Error:
    info, bad = ErrorInfo(), BadRequest()
    encoded = (status.trailing_metadata() or grpc.aio.Metadata()).get("grpc-status-details-bin")
    for detail in Status.FromString(encoded if isinstance(encoded, bytes) else b"").details:
        detail.Unpack(info)
        detail.Unpack(bad)
    message = status.details() or status.code().name
    if info.domain == "rota":
        violations = [Violation(each.field, each.description) for each in bad.field_violations]
        return Error(_REASONS.get(info.reason, v1.REASON_UNSPECIFIED), message, info.metadata, violations)
    reason = _TRANSPORT_REASONS.get(status.code(), v1.REASON_UNSPECIFIED)
    return Error(
        reason, f"lost the connection to the daemon: {message}" if reason == v1.REASON_UNAVAILABLE else message
    )
