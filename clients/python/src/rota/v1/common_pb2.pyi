import datetime

from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Reason(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    REASON_UNSPECIFIED: _ClassVar[Reason]
    REASON_INVALID: _ClassVar[Reason]
    REASON_UNAUTHENTICATED: _ClassVar[Reason]
    REASON_FORBIDDEN: _ClassVar[Reason]
    REASON_NOT_FOUND: _ClassVar[Reason]
    REASON_ALREADY_EXISTS: _ClassVar[Reason]
    REASON_LIMIT_EXCEEDED: _ClassVar[Reason]
    REASON_OPERATION_CONFLICT: _ClassVar[Reason]
    REASON_NEEDS_REBASE: _ClassVar[Reason]
    REASON_ILLEGAL_TRANSITION: _ClassVar[Reason]
    REASON_LEASE_HELD: _ClassVar[Reason]
    REASON_STALE_EPOCH: _ClassVar[Reason]
    REASON_CLAIMED: _ClassVar[Reason]
    REASON_NOT_SELECTABLE: _ClassVar[Reason]
    REASON_PAUSED: _ClassVar[Reason]
    REASON_TURN_OPEN: _ClassVar[Reason]
    REASON_TURN_SETTLED: _ClassVar[Reason]
    REASON_EVIDENCE_REQUIRED: _ClassVar[Reason]
    REASON_RECEIPT_MISSING: _ClassVar[Reason]
    REASON_VALIDATION_FAILED: _ClassVar[Reason]
    REASON_IDENTITY_MISMATCH: _ClassVar[Reason]
    REASON_WRITEBACK_REJECTED: _ClassVar[Reason]
    REASON_QUOTA_SPEND_REJECTED: _ClassVar[Reason]
    REASON_EFFECT_UNKNOWN: _ClassVar[Reason]
    REASON_REPLAN_NOOP: _ClassVar[Reason]
    REASON_COST_UNKNOWN: _ClassVar[Reason]
    REASON_CURSOR_INVALID: _ClassVar[Reason]
    REASON_UNAVAILABLE: _ClassVar[Reason]
    REASON_VISION_BUDGET_EXCEEDED: _ClassVar[Reason]
    REASON_NOT_FROZEN: _ClassVar[Reason]
    REASON_ROOT_INTENT: _ClassVar[Reason]
    REASON_SOURCE_INVALID: _ClassVar[Reason]
    REASON_OPERATION_EXPIRED: _ClassVar[Reason]
    REASON_WRONG_REPOSITORY: _ClassVar[Reason]
    REASON_NOT_LANDED: _ClassVar[Reason]
    REASON_CHANGE_REJECTED: _ClassVar[Reason]
    REASON_TERMS_CHANGED: _ClassVar[Reason]
    REASON_LANDING_UNDER_WAY: _ClassVar[Reason]
REASON_UNSPECIFIED: Reason
REASON_INVALID: Reason
REASON_UNAUTHENTICATED: Reason
REASON_FORBIDDEN: Reason
REASON_NOT_FOUND: Reason
REASON_ALREADY_EXISTS: Reason
REASON_LIMIT_EXCEEDED: Reason
REASON_OPERATION_CONFLICT: Reason
REASON_NEEDS_REBASE: Reason
REASON_ILLEGAL_TRANSITION: Reason
REASON_LEASE_HELD: Reason
REASON_STALE_EPOCH: Reason
REASON_CLAIMED: Reason
REASON_NOT_SELECTABLE: Reason
REASON_PAUSED: Reason
REASON_TURN_OPEN: Reason
REASON_TURN_SETTLED: Reason
REASON_EVIDENCE_REQUIRED: Reason
REASON_RECEIPT_MISSING: Reason
REASON_VALIDATION_FAILED: Reason
REASON_IDENTITY_MISMATCH: Reason
REASON_WRITEBACK_REJECTED: Reason
REASON_QUOTA_SPEND_REJECTED: Reason
REASON_EFFECT_UNKNOWN: Reason
REASON_REPLAN_NOOP: Reason
REASON_COST_UNKNOWN: Reason
REASON_CURSOR_INVALID: Reason
REASON_UNAVAILABLE: Reason
REASON_VISION_BUDGET_EXCEEDED: Reason
REASON_NOT_FROZEN: Reason
REASON_ROOT_INTENT: Reason
REASON_SOURCE_INVALID: Reason
REASON_OPERATION_EXPIRED: Reason
REASON_WRONG_REPOSITORY: Reason
REASON_NOT_LANDED: Reason
REASON_CHANGE_REJECTED: Reason
REASON_TERMS_CHANGED: Reason
REASON_LANDING_UNDER_WAY: Reason

class Receipt(_message.Message):
    __slots__ = ("operation_id", "position", "time")
    OPERATION_ID_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    operation_id: str
    position: int
    time: _timestamp_pb2.Timestamp
    def __init__(self, operation_id: _Optional[str] = ..., position: _Optional[int] = ..., time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class Cursor(_message.Message):
    __slots__ = ("incarnation", "position")
    INCARNATION_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    incarnation: int
    position: int
    def __init__(self, incarnation: _Optional[int] = ..., position: _Optional[int] = ...) -> None: ...

class Page(_message.Message):
    __slots__ = ("size", "token")
    SIZE_FIELD_NUMBER: _ClassVar[int]
    TOKEN_FIELD_NUMBER: _ClassVar[int]
    size: int
    token: str
    def __init__(self, size: _Optional[int] = ..., token: _Optional[str] = ...) -> None: ...
