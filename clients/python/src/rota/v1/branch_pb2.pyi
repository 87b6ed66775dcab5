from rota.v1 import evidence_pb2 as _evidence_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class LandingPolicy(_message.Message):
    __slots__ = ("base", "branch")
    BASE_FIELD_NUMBER: _ClassVar[int]
    BRANCH_FIELD_NUMBER: _ClassVar[int]
    base: str
    branch: str
    def __init__(self, base: _Optional[str] = ..., branch: _Optional[str] = ...) -> None: ...

class Checkout(_message.Message):
    __slots__ = ("repository", "path", "prefix", "default_branch", "current_branch")
    REPOSITORY_FIELD_NUMBER: _ClassVar[int]
    PATH_FIELD_NUMBER: _ClassVar[int]
    PREFIX_FIELD_NUMBER: _ClassVar[int]
    DEFAULT_BRANCH_FIELD_NUMBER: _ClassVar[int]
    CURRENT_BRANCH_FIELD_NUMBER: _ClassVar[int]
    repository: str
    path: str
    prefix: str
    default_branch: str
    current_branch: str
    def __init__(self, repository: _Optional[str] = ..., path: _Optional[str] = ..., prefix: _Optional[str] = ..., default_branch: _Optional[str] = ..., current_branch: _Optional[str] = ...) -> None: ...

class BaseCheck(_message.Message):
    __slots__ = ("commit", "receipt", "cannot_run")
    COMMIT_FIELD_NUMBER: _ClassVar[int]
    RECEIPT_FIELD_NUMBER: _ClassVar[int]
    CANNOT_RUN_FIELD_NUMBER: _ClassVar[int]
    commit: str
    receipt: _evidence_pb2.CheckReceipt
    cannot_run: str
    def __init__(self, commit: _Optional[str] = ..., receipt: _Optional[_Union[_evidence_pb2.CheckReceipt, _Mapping]] = ..., cannot_run: _Optional[str] = ...) -> None: ...

class CheckHealth(_message.Message):
    __slots__ = ("check", "setup", "has_passed", "base_check", "failed_todos", "repairs")
    CHECK_FIELD_NUMBER: _ClassVar[int]
    SETUP_FIELD_NUMBER: _ClassVar[int]
    HAS_PASSED_FIELD_NUMBER: _ClassVar[int]
    BASE_CHECK_FIELD_NUMBER: _ClassVar[int]
    FAILED_TODOS_FIELD_NUMBER: _ClassVar[int]
    REPAIRS_FIELD_NUMBER: _ClassVar[int]
    check: _evidence_pb2.Check
    setup: str
    has_passed: bool
    base_check: BaseCheck
    failed_todos: _containers.RepeatedScalarFieldContainer[str]
    repairs: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, check: _Optional[_Union[_evidence_pb2.Check, _Mapping]] = ..., setup: _Optional[str] = ..., has_passed: bool = ..., base_check: _Optional[_Union[BaseCheck, _Mapping]] = ..., failed_todos: _Optional[_Iterable[str]] = ..., repairs: _Optional[_Iterable[str]] = ...) -> None: ...

class Branch(_message.Message):
    __slots__ = ("name", "base", "repository", "path", "prefix", "head", "lost", "question", "health")
    NAME_FIELD_NUMBER: _ClassVar[int]
    BASE_FIELD_NUMBER: _ClassVar[int]
    REPOSITORY_FIELD_NUMBER: _ClassVar[int]
    PATH_FIELD_NUMBER: _ClassVar[int]
    PREFIX_FIELD_NUMBER: _ClassVar[int]
    HEAD_FIELD_NUMBER: _ClassVar[int]
    LOST_FIELD_NUMBER: _ClassVar[int]
    QUESTION_FIELD_NUMBER: _ClassVar[int]
    HEALTH_FIELD_NUMBER: _ClassVar[int]
    name: str
    base: str
    repository: str
    path: str
    prefix: str
    head: str
    lost: _containers.RepeatedScalarFieldContainer[str]
    question: str
    health: CheckHealth
    def __init__(self, name: _Optional[str] = ..., base: _Optional[str] = ..., repository: _Optional[str] = ..., path: _Optional[str] = ..., prefix: _Optional[str] = ..., head: _Optional[str] = ..., lost: _Optional[_Iterable[str]] = ..., question: _Optional[str] = ..., health: _Optional[_Union[CheckHealth, _Mapping]] = ...) -> None: ...
