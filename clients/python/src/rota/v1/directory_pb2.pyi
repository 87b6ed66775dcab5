import datetime

from google.protobuf import duration_pb2 as _duration_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from rota.v1 import common_pb2 as _common_pb2
from rota.v1 import lease_pb2 as _lease_pb2
from rota.v1 import scheduler_pb2 as _scheduler_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class PresenceState(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    PRESENCE_STATE_UNSPECIFIED: _ClassVar[PresenceState]
    PRESENCE_STATE_WORKING: _ClassVar[PresenceState]
    PRESENCE_STATE_IDLE: _ClassVar[PresenceState]
    PRESENCE_STATE_BLOCKED: _ClassVar[PresenceState]
    PRESENCE_STATE_UNREACHABLE: _ClassVar[PresenceState]
    PRESENCE_STATE_UNKNOWN: _ClassVar[PresenceState]

class CoverageGap(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    COVERAGE_GAP_UNSPECIFIED: _ClassVar[CoverageGap]
    COVERAGE_GAP_NO_PROVIDER: _ClassVar[CoverageGap]
    COVERAGE_GAP_UNCLASSIFIED: _ClassVar[CoverageGap]
    COVERAGE_GAP_ON_TIMER: _ClassVar[CoverageGap]
    COVERAGE_GAP_LEFT: _ClassVar[CoverageGap]
    COVERAGE_GAP_LOST: _ClassVar[CoverageGap]

class WaitOutcome(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    WAIT_OUTCOME_UNSPECIFIED: _ClassVar[WaitOutcome]
    WAIT_OUTCOME_MOVED: _ClassVar[WaitOutcome]
    WAIT_OUTCOME_TIMED_OUT: _ClassVar[WaitOutcome]
    WAIT_OUTCOME_REPLACED: _ClassVar[WaitOutcome]
    WAIT_OUTCOME_UNREACHABLE: _ClassVar[WaitOutcome]
    WAIT_OUTCOME_WORK_CHANGED: _ClassVar[WaitOutcome]
PRESENCE_STATE_UNSPECIFIED: PresenceState
PRESENCE_STATE_WORKING: PresenceState
PRESENCE_STATE_IDLE: PresenceState
PRESENCE_STATE_BLOCKED: PresenceState
PRESENCE_STATE_UNREACHABLE: PresenceState
PRESENCE_STATE_UNKNOWN: PresenceState
COVERAGE_GAP_UNSPECIFIED: CoverageGap
COVERAGE_GAP_NO_PROVIDER: CoverageGap
COVERAGE_GAP_UNCLASSIFIED: CoverageGap
COVERAGE_GAP_ON_TIMER: CoverageGap
COVERAGE_GAP_LEFT: CoverageGap
COVERAGE_GAP_LOST: CoverageGap
WAIT_OUTCOME_UNSPECIFIED: WaitOutcome
WAIT_OUTCOME_MOVED: WaitOutcome
WAIT_OUTCOME_TIMED_OUT: WaitOutcome
WAIT_OUTCOME_REPLACED: WaitOutcome
WAIT_OUTCOME_UNREACHABLE: WaitOutcome
WAIT_OUTCOME_WORK_CHANGED: WaitOutcome

class Presence(_message.Message):
    __slots__ = ("state", "provider", "handle", "occupant", "observed_at", "detail", "offers_output", "left")
    STATE_FIELD_NUMBER: _ClassVar[int]
    PROVIDER_FIELD_NUMBER: _ClassVar[int]
    HANDLE_FIELD_NUMBER: _ClassVar[int]
    OCCUPANT_FIELD_NUMBER: _ClassVar[int]
    OBSERVED_AT_FIELD_NUMBER: _ClassVar[int]
    DETAIL_FIELD_NUMBER: _ClassVar[int]
    OFFERS_OUTPUT_FIELD_NUMBER: _ClassVar[int]
    LEFT_FIELD_NUMBER: _ClassVar[int]
    state: PresenceState
    provider: str
    handle: str
    occupant: str
    observed_at: _timestamp_pb2.Timestamp
    detail: str
    offers_output: bool
    left: bool
    def __init__(self, state: _Optional[_Union[PresenceState, str]] = ..., provider: _Optional[str] = ..., handle: _Optional[str] = ..., occupant: _Optional[str] = ..., observed_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., detail: _Optional[str] = ..., offers_output: bool = ..., left: bool = ...) -> None: ...

class Peer(_message.Message):
    __slots__ = ("agent", "presence", "others", "gap", "lease", "title", "lease_count", "claims", "claim_count", "wakes_every")
    AGENT_FIELD_NUMBER: _ClassVar[int]
    PRESENCE_FIELD_NUMBER: _ClassVar[int]
    OTHERS_FIELD_NUMBER: _ClassVar[int]
    GAP_FIELD_NUMBER: _ClassVar[int]
    LEASE_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    LEASE_COUNT_FIELD_NUMBER: _ClassVar[int]
    CLAIMS_FIELD_NUMBER: _ClassVar[int]
    CLAIM_COUNT_FIELD_NUMBER: _ClassVar[int]
    WAKES_EVERY_FIELD_NUMBER: _ClassVar[int]
    agent: str
    presence: Presence
    others: _containers.RepeatedCompositeFieldContainer[Presence]
    gap: CoverageGap
    lease: _lease_pb2.Lease
    title: str
    lease_count: int
    claims: _containers.RepeatedScalarFieldContainer[str]
    claim_count: int
    wakes_every: _duration_pb2.Duration
    def __init__(self, agent: _Optional[str] = ..., presence: _Optional[_Union[Presence, _Mapping]] = ..., others: _Optional[_Iterable[_Union[Presence, _Mapping]]] = ..., gap: _Optional[_Union[CoverageGap, str]] = ..., lease: _Optional[_Union[_lease_pb2.Lease, _Mapping]] = ..., title: _Optional[str] = ..., lease_count: _Optional[int] = ..., claims: _Optional[_Iterable[str]] = ..., claim_count: _Optional[int] = ..., wakes_every: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ...) -> None: ...

class ListPeersRequest(_message.Message):
    __slots__ = ("goal", "page", "agent")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    PAGE_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    goal: str
    page: _common_pb2.Page
    agent: str
    def __init__(self, goal: _Optional[str] = ..., page: _Optional[_Union[_common_pb2.Page, _Mapping]] = ..., agent: _Optional[str] = ...) -> None: ...

class ListPeersResponse(_message.Message):
    __slots__ = ("peers", "next_page_token", "cursor")
    PEERS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    CURSOR_FIELD_NUMBER: _ClassVar[int]
    peers: _containers.RepeatedCompositeFieldContainer[Peer]
    next_page_token: str
    cursor: _common_pb2.Cursor
    def __init__(self, peers: _Optional[_Iterable[_Union[Peer, _Mapping]]] = ..., next_page_token: _Optional[str] = ..., cursor: _Optional[_Union[_common_pb2.Cursor, _Mapping]] = ...) -> None: ...

class WatchPeersRequest(_message.Message):
    __slots__ = ("goal",)
    GOAL_FIELD_NUMBER: _ClassVar[int]
    goal: str
    def __init__(self, goal: _Optional[str] = ...) -> None: ...

class WatchPeersResponse(_message.Message):
    __slots__ = ("peers", "removed", "reset", "partial")
    PEERS_FIELD_NUMBER: _ClassVar[int]
    REMOVED_FIELD_NUMBER: _ClassVar[int]
    RESET_FIELD_NUMBER: _ClassVar[int]
    PARTIAL_FIELD_NUMBER: _ClassVar[int]
    peers: _containers.RepeatedCompositeFieldContainer[Peer]
    removed: _containers.RepeatedScalarFieldContainer[str]
    reset: bool
    partial: bool
    def __init__(self, peers: _Optional[_Iterable[_Union[Peer, _Mapping]]] = ..., removed: _Optional[_Iterable[str]] = ..., reset: bool = ..., partial: bool = ...) -> None: ...

class ReportPresenceRequest(_message.Message):
    __slots__ = ("open", "report", "output")
    class Open(_message.Message):
        __slots__ = ("goal", "agent", "provider", "handle", "session", "offers_output", "report")
        GOAL_FIELD_NUMBER: _ClassVar[int]
        AGENT_FIELD_NUMBER: _ClassVar[int]
        PROVIDER_FIELD_NUMBER: _ClassVar[int]
        HANDLE_FIELD_NUMBER: _ClassVar[int]
        SESSION_FIELD_NUMBER: _ClassVar[int]
        OFFERS_OUTPUT_FIELD_NUMBER: _ClassVar[int]
        REPORT_FIELD_NUMBER: _ClassVar[int]
        goal: str
        agent: str
        provider: str
        handle: str
        session: str
        offers_output: bool
        report: ReportPresenceRequest.Report
        def __init__(self, goal: _Optional[str] = ..., agent: _Optional[str] = ..., provider: _Optional[str] = ..., handle: _Optional[str] = ..., session: _Optional[str] = ..., offers_output: bool = ..., report: _Optional[_Union[ReportPresenceRequest.Report, _Mapping]] = ...) -> None: ...
    class Report(_message.Message):
        __slots__ = ("state", "detail")
        STATE_FIELD_NUMBER: _ClassVar[int]
        DETAIL_FIELD_NUMBER: _ClassVar[int]
        state: PresenceState
        detail: str
        def __init__(self, state: _Optional[_Union[PresenceState, str]] = ..., detail: _Optional[str] = ...) -> None: ...
    class Output(_message.Message):
        __slots__ = ("read", "text", "truncated")
        READ_FIELD_NUMBER: _ClassVar[int]
        TEXT_FIELD_NUMBER: _ClassVar[int]
        TRUNCATED_FIELD_NUMBER: _ClassVar[int]
        read: int
        text: str
        truncated: bool
        def __init__(self, read: _Optional[int] = ..., text: _Optional[str] = ..., truncated: bool = ...) -> None: ...
    OPEN_FIELD_NUMBER: _ClassVar[int]
    REPORT_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    open: ReportPresenceRequest.Open
    report: ReportPresenceRequest.Report
    output: ReportPresenceRequest.Output
    def __init__(self, open: _Optional[_Union[ReportPresenceRequest.Open, _Mapping]] = ..., report: _Optional[_Union[ReportPresenceRequest.Report, _Mapping]] = ..., output: _Optional[_Union[ReportPresenceRequest.Output, _Mapping]] = ...) -> None: ...

class ReportPresenceResponse(_message.Message):
    __slots__ = ("read",)
    class Read(_message.Message):
        __slots__ = ("id", "max_bytes")
        ID_FIELD_NUMBER: _ClassVar[int]
        MAX_BYTES_FIELD_NUMBER: _ClassVar[int]
        id: int
        max_bytes: int
        def __init__(self, id: _Optional[int] = ..., max_bytes: _Optional[int] = ...) -> None: ...
    READ_FIELD_NUMBER: _ClassVar[int]
    read: ReportPresenceResponse.Read
    def __init__(self, read: _Optional[_Union[ReportPresenceResponse.Read, _Mapping]] = ...) -> None: ...

class WaitForPeerRequest(_message.Message):
    __slots__ = ("goal", "agent", "until", "timeout", "pin")
    class Pin(_message.Message):
        __slots__ = ("occupant", "epoch")
        OCCUPANT_FIELD_NUMBER: _ClassVar[int]
        EPOCH_FIELD_NUMBER: _ClassVar[int]
        occupant: str
        epoch: int
        def __init__(self, occupant: _Optional[str] = ..., epoch: _Optional[int] = ...) -> None: ...
    GOAL_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    UNTIL_FIELD_NUMBER: _ClassVar[int]
    TIMEOUT_FIELD_NUMBER: _ClassVar[int]
    PIN_FIELD_NUMBER: _ClassVar[int]
    goal: str
    agent: str
    until: _containers.RepeatedScalarFieldContainer[PresenceState]
    timeout: _duration_pb2.Duration
    pin: WaitForPeerRequest.Pin
    def __init__(self, goal: _Optional[str] = ..., agent: _Optional[str] = ..., until: _Optional[_Iterable[_Union[PresenceState, str]]] = ..., timeout: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., pin: _Optional[_Union[WaitForPeerRequest.Pin, _Mapping]] = ...) -> None: ...

class WaitForPeerResponse(_message.Message):
    __slots__ = ("outcome", "peer")
    OUTCOME_FIELD_NUMBER: _ClassVar[int]
    PEER_FIELD_NUMBER: _ClassVar[int]
    outcome: WaitOutcome
    peer: Peer
    def __init__(self, outcome: _Optional[_Union[WaitOutcome, str]] = ..., peer: _Optional[_Union[Peer, _Mapping]] = ...) -> None: ...

class TailPeerRequest(_message.Message):
    __slots__ = ("goal", "agent", "max_bytes")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    MAX_BYTES_FIELD_NUMBER: _ClassVar[int]
    goal: str
    agent: str
    max_bytes: int
    def __init__(self, goal: _Optional[str] = ..., agent: _Optional[str] = ..., max_bytes: _Optional[int] = ...) -> None: ...

class TailPeerResponse(_message.Message):
    __slots__ = ("text", "truncated", "source")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    TRUNCATED_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    text: str
    truncated: bool
    source: Presence
    def __init__(self, text: _Optional[str] = ..., truncated: bool = ..., source: _Optional[_Union[Presence, _Mapping]] = ...) -> None: ...

class ListAttentionRequest(_message.Message):
    __slots__ = ("goal", "page", "kind")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    PAGE_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    goal: str
    page: _common_pb2.Page
    kind: _scheduler_pb2.AttentionKind
    def __init__(self, goal: _Optional[str] = ..., page: _Optional[_Union[_common_pb2.Page, _Mapping]] = ..., kind: _Optional[_Union[_scheduler_pb2.AttentionKind, str]] = ...) -> None: ...

class ListAttentionResponse(_message.Message):
    __slots__ = ("attention", "more", "cursor", "next_page_token", "count")
    ATTENTION_FIELD_NUMBER: _ClassVar[int]
    MORE_FIELD_NUMBER: _ClassVar[int]
    CURSOR_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    attention: _containers.RepeatedCompositeFieldContainer[_scheduler_pb2.Attention]
    more: bool
    cursor: _common_pb2.Cursor
    next_page_token: str
    count: int
    def __init__(self, attention: _Optional[_Iterable[_Union[_scheduler_pb2.Attention, _Mapping]]] = ..., more: bool = ..., cursor: _Optional[_Union[_common_pb2.Cursor, _Mapping]] = ..., next_page_token: _Optional[str] = ..., count: _Optional[int] = ...) -> None: ...
