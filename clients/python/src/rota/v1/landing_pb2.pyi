import datetime

from google.protobuf import duration_pb2 as _duration_pb2
from rota.v1 import branch_pb2 as _branch_pb2
from rota.v1 import common_pb2 as _common_pb2
from rota.v1 import evidence_pb2 as _evidence_pb2
from rota.v1 import turn_pb2 as _turn_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Change(_message.Message):
    __slots__ = ("repository", "commit", "parent", "paths", "is_on_branch")
    REPOSITORY_FIELD_NUMBER: _ClassVar[int]
    COMMIT_FIELD_NUMBER: _ClassVar[int]
    PARENT_FIELD_NUMBER: _ClassVar[int]
    PATHS_FIELD_NUMBER: _ClassVar[int]
    IS_ON_BRANCH_FIELD_NUMBER: _ClassVar[int]
    repository: str
    commit: str
    parent: str
    paths: _containers.RepeatedScalarFieldContainer[str]
    is_on_branch: bool
    def __init__(self, repository: _Optional[str] = ..., commit: _Optional[str] = ..., parent: _Optional[str] = ..., paths: _Optional[_Iterable[str]] = ..., is_on_branch: bool = ...) -> None: ...

class GetBranchRequest(_message.Message):
    __slots__ = ("goal",)
    GOAL_FIELD_NUMBER: _ClassVar[int]
    goal: str
    def __init__(self, goal: _Optional[str] = ...) -> None: ...

class GetBranchResponse(_message.Message):
    __slots__ = ("branch", "incarnation", "setup", "caches", "check", "check_timeout", "base_check_due")
    BRANCH_FIELD_NUMBER: _ClassVar[int]
    INCARNATION_FIELD_NUMBER: _ClassVar[int]
    SETUP_FIELD_NUMBER: _ClassVar[int]
    CACHES_FIELD_NUMBER: _ClassVar[int]
    CHECK_FIELD_NUMBER: _ClassVar[int]
    CHECK_TIMEOUT_FIELD_NUMBER: _ClassVar[int]
    BASE_CHECK_DUE_FIELD_NUMBER: _ClassVar[int]
    branch: _branch_pb2.Branch
    incarnation: int
    setup: str
    caches: _containers.RepeatedScalarFieldContainer[str]
    check: _evidence_pb2.Check
    check_timeout: _duration_pb2.Duration
    base_check_due: bool
    def __init__(self, branch: _Optional[_Union[_branch_pb2.Branch, _Mapping]] = ..., incarnation: _Optional[int] = ..., setup: _Optional[str] = ..., caches: _Optional[_Iterable[str]] = ..., check: _Optional[_Union[_evidence_pb2.Check, _Mapping]] = ..., check_timeout: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., base_check_due: bool = ...) -> None: ...

class FoundWork(_message.Message):
    __slots__ = ("todo", "commit", "wording")
    TODO_FIELD_NUMBER: _ClassVar[int]
    COMMIT_FIELD_NUMBER: _ClassVar[int]
    WORDING_FIELD_NUMBER: _ClassVar[int]
    todo: str
    commit: str
    wording: str
    def __init__(self, todo: _Optional[str] = ..., commit: _Optional[str] = ..., wording: _Optional[str] = ...) -> None: ...

class Comparison(_message.Message):
    __slots__ = ("known_head", "head", "found", "missing")
    KNOWN_HEAD_FIELD_NUMBER: _ClassVar[int]
    HEAD_FIELD_NUMBER: _ClassVar[int]
    FOUND_FIELD_NUMBER: _ClassVar[int]
    MISSING_FIELD_NUMBER: _ClassVar[int]
    known_head: str
    head: str
    found: _containers.RepeatedCompositeFieldContainer[FoundWork]
    missing: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, known_head: _Optional[str] = ..., head: _Optional[str] = ..., found: _Optional[_Iterable[_Union[FoundWork, _Mapping]]] = ..., missing: _Optional[_Iterable[str]] = ...) -> None: ...

class ReportBranchRequest(_message.Message):
    __slots__ = ("goal", "operation_id", "checkout", "comparison", "base_check")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    OPERATION_ID_FIELD_NUMBER: _ClassVar[int]
    CHECKOUT_FIELD_NUMBER: _ClassVar[int]
    COMPARISON_FIELD_NUMBER: _ClassVar[int]
    BASE_CHECK_FIELD_NUMBER: _ClassVar[int]
    goal: str
    operation_id: str
    checkout: _branch_pb2.Checkout
    comparison: Comparison
    base_check: _branch_pb2.BaseCheck
    def __init__(self, goal: _Optional[str] = ..., operation_id: _Optional[str] = ..., checkout: _Optional[_Union[_branch_pb2.Checkout, _Mapping]] = ..., comparison: _Optional[_Union[Comparison, _Mapping]] = ..., base_check: _Optional[_Union[_branch_pb2.BaseCheck, _Mapping]] = ...) -> None: ...

class ReportBranchResponse(_message.Message):
    __slots__ = ("receipt",)
    RECEIPT_FIELD_NUMBER: _ClassVar[int]
    receipt: _common_pb2.Receipt
    def __init__(self, receipt: _Optional[_Union[_common_pb2.Receipt, _Mapping]] = ...) -> None: ...

class SubmitChangeRequest(_message.Message):
    __slots__ = ("goal", "operation_id", "turn", "epoch", "result", "change")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    OPERATION_ID_FIELD_NUMBER: _ClassVar[int]
    TURN_FIELD_NUMBER: _ClassVar[int]
    EPOCH_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    CHANGE_FIELD_NUMBER: _ClassVar[int]
    goal: str
    operation_id: str
    turn: str
    epoch: int
    result: _turn_pb2.TurnResult
    change: Change
    def __init__(self, goal: _Optional[str] = ..., operation_id: _Optional[str] = ..., turn: _Optional[str] = ..., epoch: _Optional[int] = ..., result: _Optional[_Union[_turn_pb2.TurnResult, _Mapping]] = ..., change: _Optional[_Union[Change, _Mapping]] = ...) -> None: ...

class SubmitChangeResponse(_message.Message):
    __slots__ = ("receipt", "ends_turn", "check")
    RECEIPT_FIELD_NUMBER: _ClassVar[int]
    ENDS_TURN_FIELD_NUMBER: _ClassVar[int]
    CHECK_FIELD_NUMBER: _ClassVar[int]
    receipt: _common_pb2.Receipt
    ends_turn: bool
    check: _evidence_pb2.Check
    def __init__(self, receipt: _Optional[_Union[_common_pb2.Receipt, _Mapping]] = ..., ends_turn: bool = ..., check: _Optional[_Union[_evidence_pb2.Check, _Mapping]] = ...) -> None: ...

class PrepareLandingRequest(_message.Message):
    __slots__ = ("goal", "operation_id", "turn", "epoch", "commit", "attestation")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    OPERATION_ID_FIELD_NUMBER: _ClassVar[int]
    TURN_FIELD_NUMBER: _ClassVar[int]
    EPOCH_FIELD_NUMBER: _ClassVar[int]
    COMMIT_FIELD_NUMBER: _ClassVar[int]
    ATTESTATION_FIELD_NUMBER: _ClassVar[int]
    goal: str
    operation_id: str
    turn: str
    epoch: int
    commit: str
    attestation: _evidence_pb2.Attestation
    def __init__(self, goal: _Optional[str] = ..., operation_id: _Optional[str] = ..., turn: _Optional[str] = ..., epoch: _Optional[int] = ..., commit: _Optional[str] = ..., attestation: _Optional[_Union[_evidence_pb2.Attestation, _Mapping]] = ...) -> None: ...

class PrepareLandingResponse(_message.Message):
    __slots__ = ("receipt", "effect")
    RECEIPT_FIELD_NUMBER: _ClassVar[int]
    EFFECT_FIELD_NUMBER: _ClassVar[int]
    receipt: _common_pb2.Receipt
    effect: _evidence_pb2.Effect
    def __init__(self, receipt: _Optional[_Union[_common_pb2.Receipt, _Mapping]] = ..., effect: _Optional[_Union[_evidence_pb2.Effect, _Mapping]] = ...) -> None: ...
