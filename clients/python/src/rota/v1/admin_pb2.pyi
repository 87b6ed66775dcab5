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

class Role(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    ROLE_UNSPECIFIED: _ClassVar[Role]
    ROLE_OWNER: _ClassVar[Role]
    ROLE_HOST: _ClassVar[Role]
    ROLE_AGENT: _ClassVar[Role]
    ROLE_SCHEDULER: _ClassVar[Role]
    ROLE_READER: _ClassVar[Role]

class Purpose(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    PURPOSE_UNSPECIFIED: _ClassVar[Purpose]
    PURPOSE_SIGN_IN: _ClassVar[Purpose]
    PURPOSE_BROWSER: _ClassVar[Purpose]
ROLE_UNSPECIFIED: Role
ROLE_OWNER: Role
ROLE_HOST: Role
ROLE_AGENT: Role
ROLE_SCHEDULER: Role
ROLE_READER: Role
PURPOSE_UNSPECIFIED: Purpose
PURPOSE_SIGN_IN: Purpose
PURPOSE_BROWSER: Purpose

class Token(_message.Message):
    __slots__ = ("id", "role", "goal", "agents", "label", "issued_at", "issued_for", "issuer", "for_runner", "hash", "purpose", "expires_at")
    ID_FIELD_NUMBER: _ClassVar[int]
    ROLE_FIELD_NUMBER: _ClassVar[int]
    GOAL_FIELD_NUMBER: _ClassVar[int]
    AGENTS_FIELD_NUMBER: _ClassVar[int]
    LABEL_FIELD_NUMBER: _ClassVar[int]
    ISSUED_AT_FIELD_NUMBER: _ClassVar[int]
    ISSUED_FOR_FIELD_NUMBER: _ClassVar[int]
    ISSUER_FIELD_NUMBER: _ClassVar[int]
    FOR_RUNNER_FIELD_NUMBER: _ClassVar[int]
    HASH_FIELD_NUMBER: _ClassVar[int]
    PURPOSE_FIELD_NUMBER: _ClassVar[int]
    EXPIRES_AT_FIELD_NUMBER: _ClassVar[int]
    id: str
    role: Role
    goal: str
    agents: _containers.RepeatedScalarFieldContainer[str]
    label: str
    issued_at: _timestamp_pb2.Timestamp
    issued_for: _common_pb2.Cursor
    issuer: str
    for_runner: bool
    hash: bytes
    purpose: Purpose
    expires_at: _timestamp_pb2.Timestamp
    def __init__(self, id: _Optional[str] = ..., role: _Optional[_Union[Role, str]] = ..., goal: _Optional[str] = ..., agents: _Optional[_Iterable[str]] = ..., label: _Optional[str] = ..., issued_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., issued_for: _Optional[_Union[_common_pb2.Cursor, _Mapping]] = ..., issuer: _Optional[str] = ..., for_runner: bool = ..., hash: _Optional[bytes] = ..., purpose: _Optional[_Union[Purpose, str]] = ..., expires_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class GetDaemonRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class GetDaemonResponse(_message.Message):
    __slots__ = ("version", "token", "pid", "idle_exit", "replayed_frames", "rebuilt")
    VERSION_FIELD_NUMBER: _ClassVar[int]
    TOKEN_FIELD_NUMBER: _ClassVar[int]
    PID_FIELD_NUMBER: _ClassVar[int]
    IDLE_EXIT_FIELD_NUMBER: _ClassVar[int]
    REPLAYED_FRAMES_FIELD_NUMBER: _ClassVar[int]
    REBUILT_FIELD_NUMBER: _ClassVar[int]
    version: str
    token: Token
    pid: int
    idle_exit: _duration_pb2.Duration
    replayed_frames: int
    rebuilt: bool
    def __init__(self, version: _Optional[str] = ..., token: _Optional[_Union[Token, _Mapping]] = ..., pid: _Optional[int] = ..., idle_exit: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., replayed_frames: _Optional[int] = ..., rebuilt: bool = ...) -> None: ...

class StopDaemonRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class StopDaemonResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class IssueTokenRequest(_message.Message):
    __slots__ = ("operation_id", "role", "goal", "agents", "label", "for_runner")
    OPERATION_ID_FIELD_NUMBER: _ClassVar[int]
    ROLE_FIELD_NUMBER: _ClassVar[int]
    GOAL_FIELD_NUMBER: _ClassVar[int]
    AGENTS_FIELD_NUMBER: _ClassVar[int]
    LABEL_FIELD_NUMBER: _ClassVar[int]
    FOR_RUNNER_FIELD_NUMBER: _ClassVar[int]
    operation_id: str
    role: Role
    goal: str
    agents: _containers.RepeatedScalarFieldContainer[str]
    label: str
    for_runner: bool
    def __init__(self, operation_id: _Optional[str] = ..., role: _Optional[_Union[Role, str]] = ..., goal: _Optional[str] = ..., agents: _Optional[_Iterable[str]] = ..., label: _Optional[str] = ..., for_runner: bool = ...) -> None: ...

class IssueTokenResponse(_message.Message):
    __slots__ = ("receipt", "token", "secret")
    RECEIPT_FIELD_NUMBER: _ClassVar[int]
    TOKEN_FIELD_NUMBER: _ClassVar[int]
    SECRET_FIELD_NUMBER: _ClassVar[int]
    receipt: _common_pb2.Receipt
    token: Token
    secret: str
    def __init__(self, receipt: _Optional[_Union[_common_pb2.Receipt, _Mapping]] = ..., token: _Optional[_Union[Token, _Mapping]] = ..., secret: _Optional[str] = ...) -> None: ...

class RevokeTokenRequest(_message.Message):
    __slots__ = ("operation_id", "id")
    OPERATION_ID_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    operation_id: str
    id: str
    def __init__(self, operation_id: _Optional[str] = ..., id: _Optional[str] = ...) -> None: ...

class RevokeTokenResponse(_message.Message):
    __slots__ = ("receipt",)
    RECEIPT_FIELD_NUMBER: _ClassVar[int]
    receipt: _common_pb2.Receipt
    def __init__(self, receipt: _Optional[_Union[_common_pb2.Receipt, _Mapping]] = ...) -> None: ...

class ListTokensRequest(_message.Message):
    __slots__ = ("page",)
    PAGE_FIELD_NUMBER: _ClassVar[int]
    page: _common_pb2.Page
    def __init__(self, page: _Optional[_Union[_common_pb2.Page, _Mapping]] = ...) -> None: ...

class ListTokensResponse(_message.Message):
    __slots__ = ("tokens", "next_page_token")
    TOKENS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    tokens: _containers.RepeatedCompositeFieldContainer[Token]
    next_page_token: str
    def __init__(self, tokens: _Optional[_Iterable[_Union[Token, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class Contents(_message.Message):
    __slots__ = ("goals", "records", "log_entries")
    GOALS_FIELD_NUMBER: _ClassVar[int]
    RECORDS_FIELD_NUMBER: _ClassVar[int]
    LOG_ENTRIES_FIELD_NUMBER: _ClassVar[int]
    goals: int
    records: int
    log_entries: int
    def __init__(self, goals: _Optional[int] = ..., records: _Optional[int] = ..., log_entries: _Optional[int] = ...) -> None: ...

class ExportStoreRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ExportStoreResponse(_message.Message):
    __slots__ = ("data", "contents")
    DATA_FIELD_NUMBER: _ClassVar[int]
    CONTENTS_FIELD_NUMBER: _ClassVar[int]
    data: bytes
    contents: Contents
    def __init__(self, data: _Optional[bytes] = ..., contents: _Optional[_Union[Contents, _Mapping]] = ...) -> None: ...

class ImportStoreRequest(_message.Message):
    __slots__ = ("data",)
    DATA_FIELD_NUMBER: _ClassVar[int]
    data: bytes
    def __init__(self, data: _Optional[bytes] = ...) -> None: ...

class ImportStoreResponse(_message.Message):
    __slots__ = ("contents",)
    CONTENTS_FIELD_NUMBER: _ClassVar[int]
    contents: Contents
    def __init__(self, contents: _Optional[_Union[Contents, _Mapping]] = ...) -> None: ...

class VerifyStoreRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class VerifyStoreResponse(_message.Message):
    __slots__ = ("contents", "faults")
    CONTENTS_FIELD_NUMBER: _ClassVar[int]
    FAULTS_FIELD_NUMBER: _ClassVar[int]
    contents: Contents
    faults: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, contents: _Optional[_Union[Contents, _Mapping]] = ..., faults: _Optional[_Iterable[str]] = ...) -> None: ...

class CompactStoreRequest(_message.Message):
    __slots__ = ("keep",)
    KEEP_FIELD_NUMBER: _ClassVar[int]
    keep: _duration_pb2.Duration
    def __init__(self, keep: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ...) -> None: ...

class CompactStoreResponse(_message.Message):
    __slots__ = ("freed_bytes",)
    FREED_BYTES_FIELD_NUMBER: _ClassVar[int]
    freed_bytes: int
    def __init__(self, freed_bytes: _Optional[int] = ...) -> None: ...
