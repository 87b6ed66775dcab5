import datetime

from google.protobuf import duration_pb2 as _duration_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from rota.v1 import common_pb2 as _common_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class HintAction(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    HINT_ACTION_UNSPECIFIED: _ClassVar[HintAction]
    HINT_ACTION_RUN_NOW: _ClassVar[HintAction]
    HINT_ACTION_WAIT_FOR_USER: _ClassVar[HintAction]
    HINT_ACTION_WAIT_FOR_REASSIGNMENT: _ClassVar[HintAction]
    HINT_ACTION_WAIT_FOR_TRANSITION: _ClassVar[HintAction]
    HINT_ACTION_WAIT_FOR_EVIDENCE: _ClassVar[HintAction]
    HINT_ACTION_WAIT_FOR_CHANGE: _ClassVar[HintAction]
    HINT_ACTION_STOP: _ClassVar[HintAction]

class StopReason(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    STOP_REASON_UNSPECIFIED: _ClassVar[StopReason]
    STOP_REASON_STOPPED: _ClassVar[StopReason]
    STOP_REASON_PAUSED: _ClassVar[StopReason]
    STOP_REASON_PEER_COORDINATION_BLOCKED: _ClassVar[StopReason]
    STOP_REASON_TERMINAL: _ClassVar[StopReason]
    STOP_REASON_AUTOMATION_OFF: _ClassVar[StopReason]

class HintDelivery(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    HINT_DELIVERY_UNSPECIFIED: _ClassVar[HintDelivery]
    HINT_DELIVERY_PENDING: _ClassVar[HintDelivery]
    HINT_DELIVERY_ACKNOWLEDGED: _ClassVar[HintDelivery]
    HINT_DELIVERY_BACKING_OFF: _ClassVar[HintDelivery]
    HINT_DELIVERY_FAILED: _ClassVar[HintDelivery]

class AttentionKind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    ATTENTION_KIND_UNSPECIFIED: _ClassVar[AttentionKind]
    ATTENTION_KIND_QUESTION: _ClassVar[AttentionKind]
    ATTENTION_KIND_BLOCKED_TODO: _ClassVar[AttentionKind]
    ATTENTION_KIND_UNKNOWN_EFFECT: _ClassVar[AttentionKind]
    ATTENTION_KIND_STUCK_TODO: _ClassVar[AttentionKind]
    ATTENTION_KIND_ESCALATED_OBLIGATION: _ClassVar[AttentionKind]
    ATTENTION_KIND_FAILED_TIMER: _ClassVar[AttentionKind]
    ATTENTION_KIND_PROVIDER_FAULT: _ClassVar[AttentionKind]
    ATTENTION_KIND_BUDGET_SPENT: _ClassVar[AttentionKind]
    ATTENTION_KIND_UNREACHABLE_WITH_WORK: _ClassVar[AttentionKind]
    ATTENTION_KIND_STALE_CLAIM: _ClassVar[AttentionKind]
    ATTENTION_KIND_AMENDMENT: _ClassVar[AttentionKind]
    ATTENTION_KIND_INVALID_SOURCE: _ClassVar[AttentionKind]
    ATTENTION_KIND_NO_PLANNER: _ClassVar[AttentionKind]
    ATTENTION_KIND_UNRUNNABLE_CHECK: _ClassVar[AttentionKind]
HINT_ACTION_UNSPECIFIED: HintAction
HINT_ACTION_RUN_NOW: HintAction
HINT_ACTION_WAIT_FOR_USER: HintAction
HINT_ACTION_WAIT_FOR_REASSIGNMENT: HintAction
HINT_ACTION_WAIT_FOR_TRANSITION: HintAction
HINT_ACTION_WAIT_FOR_EVIDENCE: HintAction
HINT_ACTION_WAIT_FOR_CHANGE: HintAction
HINT_ACTION_STOP: HintAction
STOP_REASON_UNSPECIFIED: StopReason
STOP_REASON_STOPPED: StopReason
STOP_REASON_PAUSED: StopReason
STOP_REASON_PEER_COORDINATION_BLOCKED: StopReason
STOP_REASON_TERMINAL: StopReason
STOP_REASON_AUTOMATION_OFF: StopReason
HINT_DELIVERY_UNSPECIFIED: HintDelivery
HINT_DELIVERY_PENDING: HintDelivery
HINT_DELIVERY_ACKNOWLEDGED: HintDelivery
HINT_DELIVERY_BACKING_OFF: HintDelivery
HINT_DELIVERY_FAILED: HintDelivery
ATTENTION_KIND_UNSPECIFIED: AttentionKind
ATTENTION_KIND_QUESTION: AttentionKind
ATTENTION_KIND_BLOCKED_TODO: AttentionKind
ATTENTION_KIND_UNKNOWN_EFFECT: AttentionKind
ATTENTION_KIND_STUCK_TODO: AttentionKind
ATTENTION_KIND_ESCALATED_OBLIGATION: AttentionKind
ATTENTION_KIND_FAILED_TIMER: AttentionKind
ATTENTION_KIND_PROVIDER_FAULT: AttentionKind
ATTENTION_KIND_BUDGET_SPENT: AttentionKind
ATTENTION_KIND_UNREACHABLE_WITH_WORK: AttentionKind
ATTENTION_KIND_STALE_CLAIM: AttentionKind
ATTENTION_KIND_AMENDMENT: AttentionKind
ATTENTION_KIND_INVALID_SOURCE: AttentionKind
ATTENTION_KIND_NO_PLANNER: AttentionKind
ATTENTION_KIND_UNRUNNABLE_CHECK: AttentionKind

class Hint(_message.Message):
    __slots__ = ("id", "agent", "action", "stop_reason", "reset_token", "step", "interval", "rrule", "wake_at", "deadline", "delivery", "failures")
    ID_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    ACTION_FIELD_NUMBER: _ClassVar[int]
    STOP_REASON_FIELD_NUMBER: _ClassVar[int]
    RESET_TOKEN_FIELD_NUMBER: _ClassVar[int]
    STEP_FIELD_NUMBER: _ClassVar[int]
    INTERVAL_FIELD_NUMBER: _ClassVar[int]
    RRULE_FIELD_NUMBER: _ClassVar[int]
    WAKE_AT_FIELD_NUMBER: _ClassVar[int]
    DEADLINE_FIELD_NUMBER: _ClassVar[int]
    DELIVERY_FIELD_NUMBER: _ClassVar[int]
    FAILURES_FIELD_NUMBER: _ClassVar[int]
    id: str
    agent: str
    action: HintAction
    stop_reason: StopReason
    reset_token: str
    step: int
    interval: _duration_pb2.Duration
    rrule: str
    wake_at: _timestamp_pb2.Timestamp
    deadline: _timestamp_pb2.Timestamp
    delivery: HintDelivery
    failures: int
    def __init__(self, id: _Optional[str] = ..., agent: _Optional[str] = ..., action: _Optional[_Union[HintAction, str]] = ..., stop_reason: _Optional[_Union[StopReason, str]] = ..., reset_token: _Optional[str] = ..., step: _Optional[int] = ..., interval: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., rrule: _Optional[str] = ..., wake_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., deadline: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., delivery: _Optional[_Union[HintDelivery, str]] = ..., failures: _Optional[int] = ...) -> None: ...

class Attention(_message.Message):
    __slots__ = ("cause", "kind", "subject", "text", "command", "todo")
    CAUSE_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    SUBJECT_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    COMMAND_FIELD_NUMBER: _ClassVar[int]
    TODO_FIELD_NUMBER: _ClassVar[int]
    cause: str
    kind: AttentionKind
    subject: str
    text: str
    command: str
    todo: str
    def __init__(self, cause: _Optional[str] = ..., kind: _Optional[_Union[AttentionKind, str]] = ..., subject: _Optional[str] = ..., text: _Optional[str] = ..., command: _Optional[str] = ..., todo: _Optional[str] = ...) -> None: ...

class GetHintRequest(_message.Message):
    __slots__ = ("goal", "agent")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    goal: str
    agent: str
    def __init__(self, goal: _Optional[str] = ..., agent: _Optional[str] = ...) -> None: ...

class GetHintResponse(_message.Message):
    __slots__ = ("hint",)
    HINT_FIELD_NUMBER: _ClassVar[int]
    hint: Hint
    def __init__(self, hint: _Optional[_Union[Hint, _Mapping]] = ...) -> None: ...

class WatchHintsRequest(_message.Message):
    __slots__ = ("goal", "agent", "among")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    AMONG_FIELD_NUMBER: _ClassVar[int]
    goal: str
    agent: str
    among: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, goal: _Optional[str] = ..., agent: _Optional[str] = ..., among: _Optional[_Iterable[str]] = ...) -> None: ...

class WatchHintsResponse(_message.Message):
    __slots__ = ("hints", "removed")
    HINTS_FIELD_NUMBER: _ClassVar[int]
    REMOVED_FIELD_NUMBER: _ClassVar[int]
    hints: _containers.RepeatedCompositeFieldContainer[Hint]
    removed: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, hints: _Optional[_Iterable[_Union[Hint, _Mapping]]] = ..., removed: _Optional[_Iterable[str]] = ...) -> None: ...

class AcknowledgeHintRequest(_message.Message):
    __slots__ = ("goal", "operation_id", "agent", "hint")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    OPERATION_ID_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    HINT_FIELD_NUMBER: _ClassVar[int]
    goal: str
    operation_id: str
    agent: str
    hint: str
    def __init__(self, goal: _Optional[str] = ..., operation_id: _Optional[str] = ..., agent: _Optional[str] = ..., hint: _Optional[str] = ...) -> None: ...

class AcknowledgeHintResponse(_message.Message):
    __slots__ = ("receipt", "replaced", "hint")
    RECEIPT_FIELD_NUMBER: _ClassVar[int]
    REPLACED_FIELD_NUMBER: _ClassVar[int]
    HINT_FIELD_NUMBER: _ClassVar[int]
    receipt: _common_pb2.Receipt
    replaced: bool
    hint: Hint
    def __init__(self, receipt: _Optional[_Union[_common_pb2.Receipt, _Mapping]] = ..., replaced: bool = ..., hint: _Optional[_Union[Hint, _Mapping]] = ...) -> None: ...

class FailHintRequest(_message.Message):
    __slots__ = ("goal", "operation_id", "agent", "hint", "error")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    OPERATION_ID_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    HINT_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    goal: str
    operation_id: str
    agent: str
    hint: str
    error: str
    def __init__(self, goal: _Optional[str] = ..., operation_id: _Optional[str] = ..., agent: _Optional[str] = ..., hint: _Optional[str] = ..., error: _Optional[str] = ...) -> None: ...

class FailHintResponse(_message.Message):
    __slots__ = ("receipt", "hint")
    RECEIPT_FIELD_NUMBER: _ClassVar[int]
    HINT_FIELD_NUMBER: _ClassVar[int]
    receipt: _common_pb2.Receipt
    hint: Hint
    def __init__(self, receipt: _Optional[_Union[_common_pb2.Receipt, _Mapping]] = ..., hint: _Optional[_Union[Hint, _Mapping]] = ...) -> None: ...

class WatchAttentionRequest(_message.Message):
    __slots__ = ("goal",)
    GOAL_FIELD_NUMBER: _ClassVar[int]
    goal: str
    def __init__(self, goal: _Optional[str] = ...) -> None: ...

class WatchAttentionResponse(_message.Message):
    __slots__ = ("attention",)
    ATTENTION_FIELD_NUMBER: _ClassVar[int]
    attention: _containers.RepeatedCompositeFieldContainer[Attention]
    def __init__(self, attention: _Optional[_Iterable[_Union[Attention, _Mapping]]] = ...) -> None: ...

class ClaimNoticeRequest(_message.Message):
    __slots__ = ("goal", "operation_id", "cause", "release")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    OPERATION_ID_FIELD_NUMBER: _ClassVar[int]
    CAUSE_FIELD_NUMBER: _ClassVar[int]
    RELEASE_FIELD_NUMBER: _ClassVar[int]
    goal: str
    operation_id: str
    cause: str
    release: bool
    def __init__(self, goal: _Optional[str] = ..., operation_id: _Optional[str] = ..., cause: _Optional[str] = ..., release: bool = ...) -> None: ...

class ClaimNoticeResponse(_message.Message):
    __slots__ = ("receipt", "claimed")
    RECEIPT_FIELD_NUMBER: _ClassVar[int]
    CLAIMED_FIELD_NUMBER: _ClassVar[int]
    receipt: _common_pb2.Receipt
    claimed: bool
    def __init__(self, receipt: _Optional[_Union[_common_pb2.Receipt, _Mapping]] = ..., claimed: bool = ...) -> None: ...
