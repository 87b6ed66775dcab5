import datetime

from google.protobuf import timestamp_pb2 as _timestamp_pb2
from rota.v1 import common_pb2 as _common_pb2
from rota.v1 import evidence_pb2 as _evidence_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class RequestState(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    REQUEST_STATE_UNSPECIFIED: _ClassVar[RequestState]
    REQUEST_STATE_SENT: _ClassVar[RequestState]
    REQUEST_STATE_READ: _ClassVar[RequestState]
    REQUEST_STATE_ANSWERED: _ClassVar[RequestState]
    REQUEST_STATE_CANCELLED: _ClassVar[RequestState]

class Stance(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    STANCE_UNSPECIFIED: _ClassVar[Stance]
    STANCE_ADOPT: _ClassVar[Stance]
    STANCE_DEFER: _ClassVar[Stance]
    STANCE_REJECT: _ClassVar[Stance]
    STANCE_NO_CHANGE: _ClassVar[Stance]

class Cancellation(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    CANCELLATION_UNSPECIFIED: _ClassVar[Cancellation]
    CANCELLATION_REQUESTED: _ClassVar[Cancellation]
    CANCELLATION_SETTLED_WITHOUT_EFFECT: _ClassVar[Cancellation]
    CANCELLATION_SETTLED_WITH_EFFECT: _ClassVar[Cancellation]
REQUEST_STATE_UNSPECIFIED: RequestState
REQUEST_STATE_SENT: RequestState
REQUEST_STATE_READ: RequestState
REQUEST_STATE_ANSWERED: RequestState
REQUEST_STATE_CANCELLED: RequestState
STANCE_UNSPECIFIED: Stance
STANCE_ADOPT: Stance
STANCE_DEFER: Stance
STANCE_REJECT: Stance
STANCE_NO_CHANGE: Stance
CANCELLATION_UNSPECIFIED: Cancellation
CANCELLATION_REQUESTED: Cancellation
CANCELLATION_SETTLED_WITHOUT_EFFECT: Cancellation
CANCELLATION_SETTLED_WITH_EFFECT: Cancellation

class Reply(_message.Message):
    __slots__ = ("stance", "result", "evidence", "revision", "time", "request")
    STANCE_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    EVIDENCE_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    REQUEST_FIELD_NUMBER: _ClassVar[int]
    stance: Stance
    result: str
    evidence: _containers.RepeatedCompositeFieldContainer[_evidence_pb2.Evidence]
    revision: int
    time: _timestamp_pb2.Timestamp
    request: str
    def __init__(self, stance: _Optional[_Union[Stance, str]] = ..., result: _Optional[str] = ..., evidence: _Optional[_Iterable[_Union[_evidence_pb2.Evidence, _Mapping]]] = ..., revision: _Optional[int] = ..., time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., request: _Optional[str] = ...) -> None: ...

class PeerRequest(_message.Message):
    __slots__ = ("id", "sender", "receiver", "brief", "todo", "state", "revision", "read_revision", "replies", "sent_at", "read_at", "subject", "sequence", "cancellation", "pending", "committed", "reservations")
    ID_FIELD_NUMBER: _ClassVar[int]
    SENDER_FIELD_NUMBER: _ClassVar[int]
    RECEIVER_FIELD_NUMBER: _ClassVar[int]
    BRIEF_FIELD_NUMBER: _ClassVar[int]
    TODO_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    READ_REVISION_FIELD_NUMBER: _ClassVar[int]
    REPLIES_FIELD_NUMBER: _ClassVar[int]
    SENT_AT_FIELD_NUMBER: _ClassVar[int]
    READ_AT_FIELD_NUMBER: _ClassVar[int]
    SUBJECT_FIELD_NUMBER: _ClassVar[int]
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    CANCELLATION_FIELD_NUMBER: _ClassVar[int]
    PENDING_FIELD_NUMBER: _ClassVar[int]
    COMMITTED_FIELD_NUMBER: _ClassVar[int]
    RESERVATIONS_FIELD_NUMBER: _ClassVar[int]
    id: str
    sender: str
    receiver: str
    brief: str
    todo: str
    state: RequestState
    revision: int
    read_revision: int
    replies: _containers.RepeatedCompositeFieldContainer[Reply]
    sent_at: _timestamp_pb2.Timestamp
    read_at: _timestamp_pb2.Timestamp
    subject: str
    sequence: int
    cancellation: Cancellation
    pending: str
    committed: _containers.RepeatedScalarFieldContainer[str]
    reservations: int
    def __init__(self, id: _Optional[str] = ..., sender: _Optional[str] = ..., receiver: _Optional[str] = ..., brief: _Optional[str] = ..., todo: _Optional[str] = ..., state: _Optional[_Union[RequestState, str]] = ..., revision: _Optional[int] = ..., read_revision: _Optional[int] = ..., replies: _Optional[_Iterable[_Union[Reply, _Mapping]]] = ..., sent_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., read_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., subject: _Optional[str] = ..., sequence: _Optional[int] = ..., cancellation: _Optional[_Union[Cancellation, str]] = ..., pending: _Optional[str] = ..., committed: _Optional[_Iterable[str]] = ..., reservations: _Optional[int] = ...) -> None: ...

class Brief(_message.Message):
    __slots__ = ("to", "text", "todo")
    TO_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    TODO_FIELD_NUMBER: _ClassVar[int]
    to: str
    text: str
    todo: str
    def __init__(self, to: _Optional[str] = ..., text: _Optional[str] = ..., todo: _Optional[str] = ...) -> None: ...

class Mail(_message.Message):
    __slots__ = ("request", "peer", "text", "revision", "reply", "todo", "cancelled")
    REQUEST_FIELD_NUMBER: _ClassVar[int]
    PEER_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    REPLY_FIELD_NUMBER: _ClassVar[int]
    TODO_FIELD_NUMBER: _ClassVar[int]
    CANCELLED_FIELD_NUMBER: _ClassVar[int]
    request: str
    peer: str
    text: str
    revision: int
    reply: Reply
    todo: str
    cancelled: bool
    def __init__(self, request: _Optional[str] = ..., peer: _Optional[str] = ..., text: _Optional[str] = ..., revision: _Optional[int] = ..., reply: _Optional[_Union[Reply, _Mapping]] = ..., todo: _Optional[str] = ..., cancelled: bool = ...) -> None: ...

class SendRequestRequest(_message.Message):
    __slots__ = ("goal", "operation_id", "agent", "brief")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    OPERATION_ID_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    BRIEF_FIELD_NUMBER: _ClassVar[int]
    goal: str
    operation_id: str
    agent: str
    brief: Brief
    def __init__(self, goal: _Optional[str] = ..., operation_id: _Optional[str] = ..., agent: _Optional[str] = ..., brief: _Optional[_Union[Brief, _Mapping]] = ...) -> None: ...

class SendRequestResponse(_message.Message):
    __slots__ = ("receipt", "request")
    RECEIPT_FIELD_NUMBER: _ClassVar[int]
    REQUEST_FIELD_NUMBER: _ClassVar[int]
    receipt: _common_pb2.Receipt
    request: PeerRequest
    def __init__(self, receipt: _Optional[_Union[_common_pb2.Receipt, _Mapping]] = ..., request: _Optional[_Union[PeerRequest, _Mapping]] = ...) -> None: ...

class GetRequestRequest(_message.Message):
    __slots__ = ("goal", "request")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    REQUEST_FIELD_NUMBER: _ClassVar[int]
    goal: str
    request: str
    def __init__(self, goal: _Optional[str] = ..., request: _Optional[str] = ...) -> None: ...

class GetRequestResponse(_message.Message):
    __slots__ = ("request",)
    REQUEST_FIELD_NUMBER: _ClassVar[int]
    request: PeerRequest
    def __init__(self, request: _Optional[_Union[PeerRequest, _Mapping]] = ...) -> None: ...

class ListRequestsRequest(_message.Message):
    __slots__ = ("goal", "agent", "sent", "page")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    SENT_FIELD_NUMBER: _ClassVar[int]
    PAGE_FIELD_NUMBER: _ClassVar[int]
    goal: str
    agent: str
    sent: bool
    page: _common_pb2.Page
    def __init__(self, goal: _Optional[str] = ..., agent: _Optional[str] = ..., sent: bool = ..., page: _Optional[_Union[_common_pb2.Page, _Mapping]] = ...) -> None: ...

class ListRequestsResponse(_message.Message):
    __slots__ = ("requests", "next_page_token", "cursor")
    REQUESTS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    CURSOR_FIELD_NUMBER: _ClassVar[int]
    requests: _containers.RepeatedCompositeFieldContainer[PeerRequest]
    next_page_token: str
    cursor: _common_pb2.Cursor
    def __init__(self, requests: _Optional[_Iterable[_Union[PeerRequest, _Mapping]]] = ..., next_page_token: _Optional[str] = ..., cursor: _Optional[_Union[_common_pb2.Cursor, _Mapping]] = ...) -> None: ...

class ReadRequestRequest(_message.Message):
    __slots__ = ("goal", "operation_id", "request")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    OPERATION_ID_FIELD_NUMBER: _ClassVar[int]
    REQUEST_FIELD_NUMBER: _ClassVar[int]
    goal: str
    operation_id: str
    request: str
    def __init__(self, goal: _Optional[str] = ..., operation_id: _Optional[str] = ..., request: _Optional[str] = ...) -> None: ...

class ReadRequestResponse(_message.Message):
    __slots__ = ("receipt", "request")
    RECEIPT_FIELD_NUMBER: _ClassVar[int]
    REQUEST_FIELD_NUMBER: _ClassVar[int]
    receipt: _common_pb2.Receipt
    request: PeerRequest
    def __init__(self, receipt: _Optional[_Union[_common_pb2.Receipt, _Mapping]] = ..., request: _Optional[_Union[PeerRequest, _Mapping]] = ...) -> None: ...

class AnswerRequestRequest(_message.Message):
    __slots__ = ("goal", "operation_id", "request", "reply")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    OPERATION_ID_FIELD_NUMBER: _ClassVar[int]
    REQUEST_FIELD_NUMBER: _ClassVar[int]
    REPLY_FIELD_NUMBER: _ClassVar[int]
    goal: str
    operation_id: str
    request: str
    reply: Reply
    def __init__(self, goal: _Optional[str] = ..., operation_id: _Optional[str] = ..., request: _Optional[str] = ..., reply: _Optional[_Union[Reply, _Mapping]] = ...) -> None: ...

class AnswerRequestResponse(_message.Message):
    __slots__ = ("receipt", "request")
    RECEIPT_FIELD_NUMBER: _ClassVar[int]
    REQUEST_FIELD_NUMBER: _ClassVar[int]
    receipt: _common_pb2.Receipt
    request: PeerRequest
    def __init__(self, receipt: _Optional[_Union[_common_pb2.Receipt, _Mapping]] = ..., request: _Optional[_Union[PeerRequest, _Mapping]] = ...) -> None: ...

class ReviseRequestRequest(_message.Message):
    __slots__ = ("goal", "operation_id", "request", "brief", "revision")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    OPERATION_ID_FIELD_NUMBER: _ClassVar[int]
    REQUEST_FIELD_NUMBER: _ClassVar[int]
    BRIEF_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    goal: str
    operation_id: str
    request: str
    brief: str
    revision: int
    def __init__(self, goal: _Optional[str] = ..., operation_id: _Optional[str] = ..., request: _Optional[str] = ..., brief: _Optional[str] = ..., revision: _Optional[int] = ...) -> None: ...

class ReviseRequestResponse(_message.Message):
    __slots__ = ("receipt", "request")
    RECEIPT_FIELD_NUMBER: _ClassVar[int]
    REQUEST_FIELD_NUMBER: _ClassVar[int]
    receipt: _common_pb2.Receipt
    request: PeerRequest
    def __init__(self, receipt: _Optional[_Union[_common_pb2.Receipt, _Mapping]] = ..., request: _Optional[_Union[PeerRequest, _Mapping]] = ...) -> None: ...

class CancelRequestRequest(_message.Message):
    __slots__ = ("goal", "operation_id", "request", "revision")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    OPERATION_ID_FIELD_NUMBER: _ClassVar[int]
    REQUEST_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    goal: str
    operation_id: str
    request: str
    revision: int
    def __init__(self, goal: _Optional[str] = ..., operation_id: _Optional[str] = ..., request: _Optional[str] = ..., revision: _Optional[int] = ...) -> None: ...

class CancelRequestResponse(_message.Message):
    __slots__ = ("receipt", "request")
    RECEIPT_FIELD_NUMBER: _ClassVar[int]
    REQUEST_FIELD_NUMBER: _ClassVar[int]
    receipt: _common_pb2.Receipt
    request: PeerRequest
    def __init__(self, receipt: _Optional[_Union[_common_pb2.Receipt, _Mapping]] = ..., request: _Optional[_Union[PeerRequest, _Mapping]] = ...) -> None: ...
