import datetime

from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class EvidenceKind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    EVIDENCE_KIND_UNSPECIFIED: _ClassVar[EvidenceKind]
    EVIDENCE_KIND_COMMIT: _ClassVar[EvidenceKind]
    EVIDENCE_KIND_FILE: _ClassVar[EvidenceKind]
    EVIDENCE_KIND_CHECK: _ClassVar[EvidenceKind]
    EVIDENCE_KIND_URL: _ClassVar[EvidenceKind]
    EVIDENCE_KIND_READBACK: _ClassVar[EvidenceKind]
    EVIDENCE_KIND_OUTPUT: _ClassVar[EvidenceKind]

class SourceStatus(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    SOURCE_STATUS_UNSPECIFIED: _ClassVar[SourceStatus]
    SOURCE_STATUS_CURRENT: _ClassVar[SourceStatus]
    SOURCE_STATUS_UNAVAILABLE: _ClassVar[SourceStatus]
    SOURCE_STATUS_CHANGED: _ClassVar[SourceStatus]
    SOURCE_STATUS_REFUTED: _ClassVar[SourceStatus]

class EffectState(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    EFFECT_STATE_UNSPECIFIED: _ClassVar[EffectState]
    EFFECT_STATE_PREPARED: _ClassVar[EffectState]
    EFFECT_STATE_COMMITTED: _ClassVar[EffectState]
    EFFECT_STATE_ABSENT: _ClassVar[EffectState]
    EFFECT_STATE_UNKNOWN: _ClassVar[EffectState]
EVIDENCE_KIND_UNSPECIFIED: EvidenceKind
EVIDENCE_KIND_COMMIT: EvidenceKind
EVIDENCE_KIND_FILE: EvidenceKind
EVIDENCE_KIND_CHECK: EvidenceKind
EVIDENCE_KIND_URL: EvidenceKind
EVIDENCE_KIND_READBACK: EvidenceKind
EVIDENCE_KIND_OUTPUT: EvidenceKind
SOURCE_STATUS_UNSPECIFIED: SourceStatus
SOURCE_STATUS_CURRENT: SourceStatus
SOURCE_STATUS_UNAVAILABLE: SourceStatus
SOURCE_STATUS_CHANGED: SourceStatus
SOURCE_STATUS_REFUTED: SourceStatus
EFFECT_STATE_UNSPECIFIED: EffectState
EFFECT_STATE_PREPARED: EffectState
EFFECT_STATE_COMMITTED: EffectState
EFFECT_STATE_ABSENT: EffectState
EFFECT_STATE_UNKNOWN: EffectState

class Evidence(_message.Message):
    __slots__ = ("kind", "ref", "anchor", "attested")
    KIND_FIELD_NUMBER: _ClassVar[int]
    REF_FIELD_NUMBER: _ClassVar[int]
    ANCHOR_FIELD_NUMBER: _ClassVar[int]
    ATTESTED_FIELD_NUMBER: _ClassVar[int]
    kind: EvidenceKind
    ref: str
    anchor: str
    attested: bool
    def __init__(self, kind: _Optional[_Union[EvidenceKind, str]] = ..., ref: _Optional[str] = ..., anchor: _Optional[str] = ..., attested: bool = ...) -> None: ...

class Check(_message.Message):
    __slots__ = ("name", "command")
    NAME_FIELD_NUMBER: _ClassVar[int]
    COMMAND_FIELD_NUMBER: _ClassVar[int]
    name: str
    command: str
    def __init__(self, name: _Optional[str] = ..., command: _Optional[str] = ...) -> None: ...

class CheckReceipt(_message.Message):
    __slots__ = ("check", "passed", "output", "flaky")
    CHECK_FIELD_NUMBER: _ClassVar[int]
    PASSED_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    FLAKY_FIELD_NUMBER: _ClassVar[int]
    check: Check
    passed: bool
    output: str
    flaky: bool
    def __init__(self, check: _Optional[_Union[Check, _Mapping]] = ..., passed: bool = ..., output: _Optional[str] = ..., flaky: bool = ...) -> None: ...

class Attestation(_message.Message):
    __slots__ = ("check", "anchors", "checks", "sources", "repository")
    CHECK_FIELD_NUMBER: _ClassVar[int]
    ANCHORS_FIELD_NUMBER: _ClassVar[int]
    CHECKS_FIELD_NUMBER: _ClassVar[int]
    SOURCES_FIELD_NUMBER: _ClassVar[int]
    REPOSITORY_FIELD_NUMBER: _ClassVar[int]
    check: CheckReceipt
    anchors: _containers.RepeatedCompositeFieldContainer[Evidence]
    checks: _containers.RepeatedCompositeFieldContainer[CheckReceipt]
    sources: _containers.RepeatedCompositeFieldContainer[Source]
    repository: str
    def __init__(self, check: _Optional[_Union[CheckReceipt, _Mapping]] = ..., anchors: _Optional[_Iterable[_Union[Evidence, _Mapping]]] = ..., checks: _Optional[_Iterable[_Union[CheckReceipt, _Mapping]]] = ..., sources: _Optional[_Iterable[_Union[Source, _Mapping]]] = ..., repository: _Optional[str] = ...) -> None: ...

class Source(_message.Message):
    __slots__ = ("todo", "evidence")
    TODO_FIELD_NUMBER: _ClassVar[int]
    EVIDENCE_FIELD_NUMBER: _ClassVar[int]
    todo: str
    evidence: _containers.RepeatedCompositeFieldContainer[Evidence]
    def __init__(self, todo: _Optional[str] = ..., evidence: _Optional[_Iterable[_Union[Evidence, _Mapping]]] = ...) -> None: ...

class SourceFault(_message.Message):
    __slots__ = ("todo", "status", "detail", "counterevidence", "position")
    TODO_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    DETAIL_FIELD_NUMBER: _ClassVar[int]
    COUNTEREVIDENCE_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    todo: str
    status: SourceStatus
    detail: str
    counterevidence: _containers.RepeatedCompositeFieldContainer[Evidence]
    position: int
    def __init__(self, todo: _Optional[str] = ..., status: _Optional[_Union[SourceStatus, str]] = ..., detail: _Optional[str] = ..., counterevidence: _Optional[_Iterable[_Union[Evidence, _Mapping]]] = ..., position: _Optional[int] = ...) -> None: ...

class Effect(_message.Message):
    __slots__ = ("ref", "todo", "state", "readback", "payload", "epoch", "prepared_at", "host_reads_back")
    REF_FIELD_NUMBER: _ClassVar[int]
    TODO_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    READBACK_FIELD_NUMBER: _ClassVar[int]
    PAYLOAD_FIELD_NUMBER: _ClassVar[int]
    EPOCH_FIELD_NUMBER: _ClassVar[int]
    PREPARED_AT_FIELD_NUMBER: _ClassVar[int]
    HOST_READS_BACK_FIELD_NUMBER: _ClassVar[int]
    ref: str
    todo: str
    state: EffectState
    readback: Check
    payload: str
    epoch: int
    prepared_at: _timestamp_pb2.Timestamp
    host_reads_back: bool
    def __init__(self, ref: _Optional[str] = ..., todo: _Optional[str] = ..., state: _Optional[_Union[EffectState, str]] = ..., readback: _Optional[_Union[Check, _Mapping]] = ..., payload: _Optional[str] = ..., epoch: _Optional[int] = ..., prepared_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., host_reads_back: bool = ...) -> None: ...
