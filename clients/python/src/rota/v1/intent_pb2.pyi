import datetime

from google.protobuf import timestamp_pb2 as _timestamp_pb2
from rota.v1 import evidence_pb2 as _evidence_pb2
from rota.v1 import work_pb2 as _work_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class AmendmentClass(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    AMENDMENT_CLASS_UNSPECIFIED: _ClassVar[AmendmentClass]
    AMENDMENT_CLASS_LANE_ROUTE: _ClassVar[AmendmentClass]
    AMENDMENT_CLASS_WORK_GRAPH: _ClassVar[AmendmentClass]
    AMENDMENT_CLASS_ACCEPTANCE: _ClassVar[AmendmentClass]
    AMENDMENT_CLASS_PROTECTED: _ClassVar[AmendmentClass]

class LeaseImpact(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    LEASE_IMPACT_UNSPECIFIED: _ClassVar[LeaseImpact]
    LEASE_IMPACT_UNAFFECTED: _ClassVar[LeaseImpact]
    LEASE_IMPACT_FINISH: _ClassVar[LeaseImpact]
    LEASE_IMPACT_CANCEL: _ClassVar[LeaseImpact]
    LEASE_IMPACT_BLOCK: _ClassVar[LeaseImpact]

class OutOfPolicy(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    OUT_OF_POLICY_UNSPECIFIED: _ClassVar[OutOfPolicy]
    OUT_OF_POLICY_REJECT: _ClassVar[OutOfPolicy]
    OUT_OF_POLICY_BLOCK: _ClassVar[OutOfPolicy]
    OUT_OF_POLICY_ESCALATE: _ClassVar[OutOfPolicy]

class RequirementStatus(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    REQUIREMENT_STATUS_UNSPECIFIED: _ClassVar[RequirementStatus]
    REQUIREMENT_STATUS_UNTESTED: _ClassVar[RequirementStatus]
    REQUIREMENT_STATUS_PARTIAL: _ClassVar[RequirementStatus]
    REQUIREMENT_STATUS_PASSED: _ClassVar[RequirementStatus]
    REQUIREMENT_STATUS_FAILED: _ClassVar[RequirementStatus]
    REQUIREMENT_STATUS_STALE: _ClassVar[RequirementStatus]
AMENDMENT_CLASS_UNSPECIFIED: AmendmentClass
AMENDMENT_CLASS_LANE_ROUTE: AmendmentClass
AMENDMENT_CLASS_WORK_GRAPH: AmendmentClass
AMENDMENT_CLASS_ACCEPTANCE: AmendmentClass
AMENDMENT_CLASS_PROTECTED: AmendmentClass
LEASE_IMPACT_UNSPECIFIED: LeaseImpact
LEASE_IMPACT_UNAFFECTED: LeaseImpact
LEASE_IMPACT_FINISH: LeaseImpact
LEASE_IMPACT_CANCEL: LeaseImpact
LEASE_IMPACT_BLOCK: LeaseImpact
OUT_OF_POLICY_UNSPECIFIED: OutOfPolicy
OUT_OF_POLICY_REJECT: OutOfPolicy
OUT_OF_POLICY_BLOCK: OutOfPolicy
OUT_OF_POLICY_ESCALATE: OutOfPolicy
REQUIREMENT_STATUS_UNSPECIFIED: RequirementStatus
REQUIREMENT_STATUS_UNTESTED: RequirementStatus
REQUIREMENT_STATUS_PARTIAL: RequirementStatus
REQUIREMENT_STATUS_PASSED: RequirementStatus
REQUIREMENT_STATUS_FAILED: RequirementStatus
REQUIREMENT_STATUS_STALE: RequirementStatus

class Condition(_message.Message):
    __slots__ = ("id", "text", "check", "optional", "amendable")
    ID_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    CHECK_FIELD_NUMBER: _ClassVar[int]
    OPTIONAL_FIELD_NUMBER: _ClassVar[int]
    AMENDABLE_FIELD_NUMBER: _ClassVar[int]
    id: str
    text: str
    check: str
    optional: bool
    amendable: bool
    def __init__(self, id: _Optional[str] = ..., text: _Optional[str] = ..., check: _Optional[str] = ..., optional: bool = ..., amendable: bool = ...) -> None: ...

class Reading(_message.Message):
    __slots__ = ("ref", "note")
    REF_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    ref: str
    note: str
    def __init__(self, ref: _Optional[str] = ..., note: _Optional[str] = ...) -> None: ...

class Template(_message.Message):
    __slots__ = ("id", "todo", "capacity")
    ID_FIELD_NUMBER: _ClassVar[int]
    TODO_FIELD_NUMBER: _ClassVar[int]
    CAPACITY_FIELD_NUMBER: _ClassVar[int]
    id: str
    todo: _work_pb2.TodoSpec
    capacity: int
    def __init__(self, id: _Optional[str] = ..., todo: _Optional[_Union[_work_pb2.TodoSpec, _Mapping]] = ..., capacity: _Optional[int] = ...) -> None: ...

class AmendmentPolicy(_message.Message):
    __slots__ = ("allow", "templates", "proposers", "verifiers", "verify_work_graph", "in_flight", "delegated_permissions", "out_of_policy")
    ALLOW_FIELD_NUMBER: _ClassVar[int]
    TEMPLATES_FIELD_NUMBER: _ClassVar[int]
    PROPOSERS_FIELD_NUMBER: _ClassVar[int]
    VERIFIERS_FIELD_NUMBER: _ClassVar[int]
    VERIFY_WORK_GRAPH_FIELD_NUMBER: _ClassVar[int]
    IN_FLIGHT_FIELD_NUMBER: _ClassVar[int]
    DELEGATED_PERMISSIONS_FIELD_NUMBER: _ClassVar[int]
    OUT_OF_POLICY_FIELD_NUMBER: _ClassVar[int]
    allow: _containers.RepeatedScalarFieldContainer[AmendmentClass]
    templates: _containers.RepeatedCompositeFieldContainer[Template]
    proposers: _containers.RepeatedScalarFieldContainer[str]
    verifiers: _containers.RepeatedScalarFieldContainer[str]
    verify_work_graph: bool
    in_flight: LeaseImpact
    delegated_permissions: _containers.RepeatedScalarFieldContainer[str]
    out_of_policy: OutOfPolicy
    def __init__(self, allow: _Optional[_Iterable[_Union[AmendmentClass, str]]] = ..., templates: _Optional[_Iterable[_Union[Template, _Mapping]]] = ..., proposers: _Optional[_Iterable[str]] = ..., verifiers: _Optional[_Iterable[str]] = ..., verify_work_graph: bool = ..., in_flight: _Optional[_Union[LeaseImpact, str]] = ..., delegated_permissions: _Optional[_Iterable[str]] = ..., out_of_policy: _Optional[_Union[OutOfPolicy, str]] = ...) -> None: ...

class Intent(_message.Message):
    __slots__ = ("non_goals", "permissions", "stop_conditions", "root", "policy", "frozen")
    NON_GOALS_FIELD_NUMBER: _ClassVar[int]
    PERMISSIONS_FIELD_NUMBER: _ClassVar[int]
    STOP_CONDITIONS_FIELD_NUMBER: _ClassVar[int]
    ROOT_FIELD_NUMBER: _ClassVar[int]
    POLICY_FIELD_NUMBER: _ClassVar[int]
    FROZEN_FIELD_NUMBER: _ClassVar[int]
    non_goals: _containers.RepeatedScalarFieldContainer[str]
    permissions: _containers.RepeatedScalarFieldContainer[str]
    stop_conditions: _containers.RepeatedScalarFieldContainer[str]
    root: str
    policy: AmendmentPolicy
    frozen: bool
    def __init__(self, non_goals: _Optional[_Iterable[str]] = ..., permissions: _Optional[_Iterable[str]] = ..., stop_conditions: _Optional[_Iterable[str]] = ..., root: _Optional[str] = ..., policy: _Optional[_Union[AmendmentPolicy, _Mapping]] = ..., frozen: bool = ...) -> None: ...

class Basis(_message.Message):
    __slots__ = ("revision", "digest")
    REVISION_FIELD_NUMBER: _ClassVar[int]
    DIGEST_FIELD_NUMBER: _ClassVar[int]
    revision: int
    digest: str
    def __init__(self, revision: _Optional[int] = ..., digest: _Optional[str] = ...) -> None: ...

class Finding(_message.Message):
    __slots__ = ("passed", "verified", "evidence", "output", "actor", "time", "work_revision")
    PASSED_FIELD_NUMBER: _ClassVar[int]
    VERIFIED_FIELD_NUMBER: _ClassVar[int]
    EVIDENCE_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    ACTOR_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    WORK_REVISION_FIELD_NUMBER: _ClassVar[int]
    passed: bool
    verified: bool
    evidence: _containers.RepeatedCompositeFieldContainer[_evidence_pb2.Evidence]
    output: str
    actor: str
    time: _timestamp_pb2.Timestamp
    work_revision: int
    def __init__(self, passed: bool = ..., verified: bool = ..., evidence: _Optional[_Iterable[_Union[_evidence_pb2.Evidence, _Mapping]]] = ..., output: _Optional[str] = ..., actor: _Optional[str] = ..., time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., work_revision: _Optional[int] = ...) -> None: ...

class Requirement(_message.Message):
    __slots__ = ("condition", "status", "planned", "completed", "finding")
    CONDITION_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    PLANNED_FIELD_NUMBER: _ClassVar[int]
    COMPLETED_FIELD_NUMBER: _ClassVar[int]
    FINDING_FIELD_NUMBER: _ClassVar[int]
    condition: Condition
    status: RequirementStatus
    planned: _containers.RepeatedScalarFieldContainer[str]
    completed: _containers.RepeatedScalarFieldContainer[str]
    finding: Finding
    def __init__(self, condition: _Optional[_Union[Condition, _Mapping]] = ..., status: _Optional[_Union[RequirementStatus, str]] = ..., planned: _Optional[_Iterable[str]] = ..., completed: _Optional[_Iterable[str]] = ..., finding: _Optional[_Union[Finding, _Mapping]] = ...) -> None: ...

class Citation(_message.Message):
    __slots__ = ("condition", "todos")
    CONDITION_FIELD_NUMBER: _ClassVar[int]
    TODOS_FIELD_NUMBER: _ClassVar[int]
    condition: str
    todos: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, condition: _Optional[str] = ..., todos: _Optional[_Iterable[str]] = ...) -> None: ...
