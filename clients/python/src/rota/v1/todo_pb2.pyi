from rota.v1 import common_pb2 as _common_pb2
from rota.v1 import evidence_pb2 as _evidence_pb2
from rota.v1 import lease_pb2 as _lease_pb2
from rota.v1 import work_pb2 as _work_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Verdict(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    VERDICT_UNSPECIFIED: _ClassVar[Verdict]
    VERDICT_APPROVE: _ClassVar[Verdict]
    VERDICT_REJECT: _ClassVar[Verdict]
    VERDICT_DEFER: _ClassVar[Verdict]
VERDICT_UNSPECIFIED: Verdict
VERDICT_APPROVE: Verdict
VERDICT_REJECT: Verdict
VERDICT_DEFER: Verdict

class AddTodosRequest(_message.Message):
    __slots__ = ("goal", "operation_id", "agent", "todos")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    OPERATION_ID_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    TODOS_FIELD_NUMBER: _ClassVar[int]
    goal: str
    operation_id: str
    agent: str
    todos: _containers.RepeatedCompositeFieldContainer[_work_pb2.TodoSpec]
    def __init__(self, goal: _Optional[str] = ..., operation_id: _Optional[str] = ..., agent: _Optional[str] = ..., todos: _Optional[_Iterable[_Union[_work_pb2.TodoSpec, _Mapping]]] = ...) -> None: ...

class AddTodosResponse(_message.Message):
    __slots__ = ("receipt", "ids", "twins")
    RECEIPT_FIELD_NUMBER: _ClassVar[int]
    IDS_FIELD_NUMBER: _ClassVar[int]
    TWINS_FIELD_NUMBER: _ClassVar[int]
    receipt: _common_pb2.Receipt
    ids: _containers.RepeatedScalarFieldContainer[str]
    twins: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, receipt: _Optional[_Union[_common_pb2.Receipt, _Mapping]] = ..., ids: _Optional[_Iterable[str]] = ..., twins: _Optional[_Iterable[str]] = ...) -> None: ...

class GetTodoRequest(_message.Message):
    __slots__ = ("goal", "todo")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    TODO_FIELD_NUMBER: _ClassVar[int]
    goal: str
    todo: str
    def __init__(self, goal: _Optional[str] = ..., todo: _Optional[str] = ...) -> None: ...

class GetTodoResponse(_message.Message):
    __slots__ = ("todo", "check", "why", "cursor", "sources", "faults")
    TODO_FIELD_NUMBER: _ClassVar[int]
    CHECK_FIELD_NUMBER: _ClassVar[int]
    WHY_FIELD_NUMBER: _ClassVar[int]
    CURSOR_FIELD_NUMBER: _ClassVar[int]
    SOURCES_FIELD_NUMBER: _ClassVar[int]
    FAULTS_FIELD_NUMBER: _ClassVar[int]
    todo: _work_pb2.Todo
    check: _evidence_pb2.Check
    why: str
    cursor: _common_pb2.Cursor
    sources: _containers.RepeatedCompositeFieldContainer[_evidence_pb2.Source]
    faults: _containers.RepeatedCompositeFieldContainer[_evidence_pb2.SourceFault]
    def __init__(self, todo: _Optional[_Union[_work_pb2.Todo, _Mapping]] = ..., check: _Optional[_Union[_evidence_pb2.Check, _Mapping]] = ..., why: _Optional[str] = ..., cursor: _Optional[_Union[_common_pb2.Cursor, _Mapping]] = ..., sources: _Optional[_Iterable[_Union[_evidence_pb2.Source, _Mapping]]] = ..., faults: _Optional[_Iterable[_Union[_evidence_pb2.SourceFault, _Mapping]]] = ...) -> None: ...

class ListTodosRequest(_message.Message):
    __slots__ = ("goal", "page", "status")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    PAGE_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    CLASS_FIELD_NUMBER: _ClassVar[int]
    goal: str
    page: _common_pb2.Page
    status: _work_pb2.TodoStatus
    def __init__(self, goal: _Optional[str] = ..., page: _Optional[_Union[_common_pb2.Page, _Mapping]] = ..., status: _Optional[_Union[_work_pb2.TodoStatus, str]] = ..., **kwargs) -> None: ...

class ListTodosResponse(_message.Message):
    __slots__ = ("todos", "next_page_token", "cursor")
    TODOS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    CURSOR_FIELD_NUMBER: _ClassVar[int]
    todos: _containers.RepeatedCompositeFieldContainer[_work_pb2.Todo]
    next_page_token: str
    cursor: _common_pb2.Cursor
    def __init__(self, todos: _Optional[_Iterable[_Union[_work_pb2.Todo, _Mapping]]] = ..., next_page_token: _Optional[str] = ..., cursor: _Optional[_Union[_common_pb2.Cursor, _Mapping]] = ...) -> None: ...

class EditTodoRequest(_message.Message):
    __slots__ = ("goal", "operation_id", "agent", "todo", "fields", "version", "epoch")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    OPERATION_ID_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    TODO_FIELD_NUMBER: _ClassVar[int]
    FIELDS_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    EPOCH_FIELD_NUMBER: _ClassVar[int]
    goal: str
    operation_id: str
    agent: str
    todo: _work_pb2.TodoSpec
    fields: _containers.RepeatedScalarFieldContainer[str]
    version: int
    epoch: int
    def __init__(self, goal: _Optional[str] = ..., operation_id: _Optional[str] = ..., agent: _Optional[str] = ..., todo: _Optional[_Union[_work_pb2.TodoSpec, _Mapping]] = ..., fields: _Optional[_Iterable[str]] = ..., version: _Optional[int] = ..., epoch: _Optional[int] = ...) -> None: ...

class EditTodoResponse(_message.Message):
    __slots__ = ("receipt", "todo")
    RECEIPT_FIELD_NUMBER: _ClassVar[int]
    TODO_FIELD_NUMBER: _ClassVar[int]
    receipt: _common_pb2.Receipt
    todo: _work_pb2.Todo
    def __init__(self, receipt: _Optional[_Union[_common_pb2.Receipt, _Mapping]] = ..., todo: _Optional[_Union[_work_pb2.Todo, _Mapping]] = ...) -> None: ...

class ClaimTodoRequest(_message.Message):
    __slots__ = ("goal", "operation_id", "agent", "todo", "release")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    OPERATION_ID_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    TODO_FIELD_NUMBER: _ClassVar[int]
    RELEASE_FIELD_NUMBER: _ClassVar[int]
    goal: str
    operation_id: str
    agent: str
    todo: str
    release: bool
    def __init__(self, goal: _Optional[str] = ..., operation_id: _Optional[str] = ..., agent: _Optional[str] = ..., todo: _Optional[str] = ..., release: bool = ...) -> None: ...

class ClaimTodoResponse(_message.Message):
    __slots__ = ("receipt", "todo")
    RECEIPT_FIELD_NUMBER: _ClassVar[int]
    TODO_FIELD_NUMBER: _ClassVar[int]
    receipt: _common_pb2.Receipt
    todo: _work_pb2.Todo
    def __init__(self, receipt: _Optional[_Union[_common_pb2.Receipt, _Mapping]] = ..., todo: _Optional[_Union[_work_pb2.Todo, _Mapping]] = ...) -> None: ...

class CompleteTodoRequest(_message.Message):
    __slots__ = ("goal", "operation_id", "fence", "summary", "evidence", "successors", "no_followup", "attestation", "no_change")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    OPERATION_ID_FIELD_NUMBER: _ClassVar[int]
    FENCE_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    EVIDENCE_FIELD_NUMBER: _ClassVar[int]
    SUCCESSORS_FIELD_NUMBER: _ClassVar[int]
    NO_FOLLOWUP_FIELD_NUMBER: _ClassVar[int]
    ATTESTATION_FIELD_NUMBER: _ClassVar[int]
    NO_CHANGE_FIELD_NUMBER: _ClassVar[int]
    goal: str
    operation_id: str
    fence: _lease_pb2.Fence
    summary: str
    evidence: _containers.RepeatedCompositeFieldContainer[_evidence_pb2.Evidence]
    successors: _containers.RepeatedCompositeFieldContainer[_work_pb2.TodoSpec]
    no_followup: str
    attestation: _evidence_pb2.Attestation
    no_change: str
    def __init__(self, goal: _Optional[str] = ..., operation_id: _Optional[str] = ..., fence: _Optional[_Union[_lease_pb2.Fence, _Mapping]] = ..., summary: _Optional[str] = ..., evidence: _Optional[_Iterable[_Union[_evidence_pb2.Evidence, _Mapping]]] = ..., successors: _Optional[_Iterable[_Union[_work_pb2.TodoSpec, _Mapping]]] = ..., no_followup: _Optional[str] = ..., attestation: _Optional[_Union[_evidence_pb2.Attestation, _Mapping]] = ..., no_change: _Optional[str] = ...) -> None: ...

class CompleteTodoResponse(_message.Message):
    __slots__ = ("receipt", "todo")
    RECEIPT_FIELD_NUMBER: _ClassVar[int]
    TODO_FIELD_NUMBER: _ClassVar[int]
    receipt: _common_pb2.Receipt
    todo: _work_pb2.Todo
    def __init__(self, receipt: _Optional[_Union[_common_pb2.Receipt, _Mapping]] = ..., todo: _Optional[_Union[_work_pb2.Todo, _Mapping]] = ...) -> None: ...

class TodoChange(_message.Message):
    __slots__ = ("todo", "block", "defer", "reopen", "supersede", "close", "follow_up")
    class Reopen(_message.Message):
        __slots__ = ()
        def __init__(self) -> None: ...
    class Supersede(_message.Message):
        __slots__ = ("successors",)
        SUCCESSORS_FIELD_NUMBER: _ClassVar[int]
        successors: _containers.RepeatedCompositeFieldContainer[_work_pb2.TodoSpec]
        def __init__(self, successors: _Optional[_Iterable[_Union[_work_pb2.TodoSpec, _Mapping]]] = ...) -> None: ...
    class FollowUp(_message.Message):
        __slots__ = ("successor", "no_followup")
        SUCCESSOR_FIELD_NUMBER: _ClassVar[int]
        NO_FOLLOWUP_FIELD_NUMBER: _ClassVar[int]
        successor: str
        no_followup: str
        def __init__(self, successor: _Optional[str] = ..., no_followup: _Optional[str] = ...) -> None: ...
    TODO_FIELD_NUMBER: _ClassVar[int]
    BLOCK_FIELD_NUMBER: _ClassVar[int]
    DEFER_FIELD_NUMBER: _ClassVar[int]
    REOPEN_FIELD_NUMBER: _ClassVar[int]
    SUPERSEDE_FIELD_NUMBER: _ClassVar[int]
    CLOSE_FIELD_NUMBER: _ClassVar[int]
    FOLLOW_UP_FIELD_NUMBER: _ClassVar[int]
    todo: str
    block: str
    defer: _work_pb2.ResumeCondition
    reopen: TodoChange.Reopen
    supersede: TodoChange.Supersede
    close: str
    follow_up: TodoChange.FollowUp
    def __init__(self, todo: _Optional[str] = ..., block: _Optional[str] = ..., defer: _Optional[_Union[_work_pb2.ResumeCondition, _Mapping]] = ..., reopen: _Optional[_Union[TodoChange.Reopen, _Mapping]] = ..., supersede: _Optional[_Union[TodoChange.Supersede, _Mapping]] = ..., close: _Optional[str] = ..., follow_up: _Optional[_Union[TodoChange.FollowUp, _Mapping]] = ...) -> None: ...

class ChangeTodoRequest(_message.Message):
    __slots__ = ("goal", "operation_id", "agent", "change", "epoch")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    OPERATION_ID_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    CHANGE_FIELD_NUMBER: _ClassVar[int]
    EPOCH_FIELD_NUMBER: _ClassVar[int]
    goal: str
    operation_id: str
    agent: str
    change: TodoChange
    epoch: int
    def __init__(self, goal: _Optional[str] = ..., operation_id: _Optional[str] = ..., agent: _Optional[str] = ..., change: _Optional[_Union[TodoChange, _Mapping]] = ..., epoch: _Optional[int] = ...) -> None: ...

class ChangeTodoResponse(_message.Message):
    __slots__ = ("receipt", "todo")
    RECEIPT_FIELD_NUMBER: _ClassVar[int]
    TODO_FIELD_NUMBER: _ClassVar[int]
    receipt: _common_pb2.Receipt
    todo: _work_pb2.Todo
    def __init__(self, receipt: _Optional[_Union[_common_pb2.Receipt, _Mapping]] = ..., todo: _Optional[_Union[_work_pb2.Todo, _Mapping]] = ...) -> None: ...

class RollBackTodoRequest(_message.Message):
    __slots__ = ("goal", "operation_id", "agent", "todo", "reason", "evidence", "successor")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    OPERATION_ID_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    TODO_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    EVIDENCE_FIELD_NUMBER: _ClassVar[int]
    SUCCESSOR_FIELD_NUMBER: _ClassVar[int]
    goal: str
    operation_id: str
    agent: str
    todo: str
    reason: str
    evidence: _containers.RepeatedCompositeFieldContainer[_evidence_pb2.Evidence]
    successor: _work_pb2.TodoSpec
    def __init__(self, goal: _Optional[str] = ..., operation_id: _Optional[str] = ..., agent: _Optional[str] = ..., todo: _Optional[str] = ..., reason: _Optional[str] = ..., evidence: _Optional[_Iterable[_Union[_evidence_pb2.Evidence, _Mapping]]] = ..., successor: _Optional[_Union[_work_pb2.TodoSpec, _Mapping]] = ...) -> None: ...

class RollBackTodoResponse(_message.Message):
    __slots__ = ("receipt", "successor")
    RECEIPT_FIELD_NUMBER: _ClassVar[int]
    SUCCESSOR_FIELD_NUMBER: _ClassVar[int]
    receipt: _common_pb2.Receipt
    successor: _work_pb2.Todo
    def __init__(self, receipt: _Optional[_Union[_common_pb2.Receipt, _Mapping]] = ..., successor: _Optional[_Union[_work_pb2.Todo, _Mapping]] = ...) -> None: ...

class AnswerGateRequest(_message.Message):
    __slots__ = ("goal", "operation_id", "gate", "verdict", "note", "resume_when")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    OPERATION_ID_FIELD_NUMBER: _ClassVar[int]
    GATE_FIELD_NUMBER: _ClassVar[int]
    VERDICT_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    RESUME_WHEN_FIELD_NUMBER: _ClassVar[int]
    goal: str
    operation_id: str
    gate: str
    verdict: Verdict
    note: str
    resume_when: _work_pb2.ResumeCondition
    def __init__(self, goal: _Optional[str] = ..., operation_id: _Optional[str] = ..., gate: _Optional[str] = ..., verdict: _Optional[_Union[Verdict, str]] = ..., note: _Optional[str] = ..., resume_when: _Optional[_Union[_work_pb2.ResumeCondition, _Mapping]] = ...) -> None: ...

class AnswerGateResponse(_message.Message):
    __slots__ = ("receipt", "gate", "covered")
    RECEIPT_FIELD_NUMBER: _ClassVar[int]
    GATE_FIELD_NUMBER: _ClassVar[int]
    COVERED_FIELD_NUMBER: _ClassVar[int]
    receipt: _common_pb2.Receipt
    gate: _work_pb2.Todo
    covered: int
    def __init__(self, receipt: _Optional[_Union[_common_pb2.Receipt, _Mapping]] = ..., gate: _Optional[_Union[_work_pb2.Todo, _Mapping]] = ..., covered: _Optional[int] = ...) -> None: ...

class ObserveMonitorRequest(_message.Message):
    __slots__ = ("goal", "operation_id", "agent", "monitor", "observation", "successors")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    OPERATION_ID_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    MONITOR_FIELD_NUMBER: _ClassVar[int]
    OBSERVATION_FIELD_NUMBER: _ClassVar[int]
    SUCCESSORS_FIELD_NUMBER: _ClassVar[int]
    goal: str
    operation_id: str
    agent: str
    monitor: str
    observation: _work_pb2.Observation
    successors: _containers.RepeatedCompositeFieldContainer[_work_pb2.TodoSpec]
    def __init__(self, goal: _Optional[str] = ..., operation_id: _Optional[str] = ..., agent: _Optional[str] = ..., monitor: _Optional[str] = ..., observation: _Optional[_Union[_work_pb2.Observation, _Mapping]] = ..., successors: _Optional[_Iterable[_Union[_work_pb2.TodoSpec, _Mapping]]] = ...) -> None: ...

class ObserveMonitorResponse(_message.Message):
    __slots__ = ("receipt", "monitor", "changed", "successors")
    RECEIPT_FIELD_NUMBER: _ClassVar[int]
    MONITOR_FIELD_NUMBER: _ClassVar[int]
    CHANGED_FIELD_NUMBER: _ClassVar[int]
    SUCCESSORS_FIELD_NUMBER: _ClassVar[int]
    receipt: _common_pb2.Receipt
    monitor: _work_pb2.Todo
    changed: bool
    successors: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, receipt: _Optional[_Union[_common_pb2.Receipt, _Mapping]] = ..., monitor: _Optional[_Union[_work_pb2.Todo, _Mapping]] = ..., changed: bool = ..., successors: _Optional[_Iterable[str]] = ...) -> None: ...

class RaiseSignalRequest(_message.Message):
    __slots__ = ("goal", "operation_id", "signal")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    OPERATION_ID_FIELD_NUMBER: _ClassVar[int]
    SIGNAL_FIELD_NUMBER: _ClassVar[int]
    goal: str
    operation_id: str
    signal: str
    def __init__(self, goal: _Optional[str] = ..., operation_id: _Optional[str] = ..., signal: _Optional[str] = ...) -> None: ...

class RaiseSignalResponse(_message.Message):
    __slots__ = ("receipt", "woken")
    RECEIPT_FIELD_NUMBER: _ClassVar[int]
    WOKEN_FIELD_NUMBER: _ClassVar[int]
    receipt: _common_pb2.Receipt
    woken: int
    def __init__(self, receipt: _Optional[_Union[_common_pb2.Receipt, _Mapping]] = ..., woken: _Optional[int] = ...) -> None: ...

class CheckSourcesRequest(_message.Message):
    __slots__ = ("goal", "operation_id", "todo", "attestation")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    OPERATION_ID_FIELD_NUMBER: _ClassVar[int]
    TODO_FIELD_NUMBER: _ClassVar[int]
    ATTESTATION_FIELD_NUMBER: _ClassVar[int]
    goal: str
    operation_id: str
    todo: str
    attestation: _evidence_pb2.Attestation
    def __init__(self, goal: _Optional[str] = ..., operation_id: _Optional[str] = ..., todo: _Optional[str] = ..., attestation: _Optional[_Union[_evidence_pb2.Attestation, _Mapping]] = ...) -> None: ...

class CheckSourcesResponse(_message.Message):
    __slots__ = ("receipt", "faults")
    RECEIPT_FIELD_NUMBER: _ClassVar[int]
    FAULTS_FIELD_NUMBER: _ClassVar[int]
    receipt: _common_pb2.Receipt
    faults: _containers.RepeatedCompositeFieldContainer[_evidence_pb2.SourceFault]
    def __init__(self, receipt: _Optional[_Union[_common_pb2.Receipt, _Mapping]] = ..., faults: _Optional[_Iterable[_Union[_evidence_pb2.SourceFault, _Mapping]]] = ...) -> None: ...

class RefuteSourceRequest(_message.Message):
    __slots__ = ("goal", "operation_id", "todo", "reason", "counterevidence")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    OPERATION_ID_FIELD_NUMBER: _ClassVar[int]
    TODO_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    COUNTEREVIDENCE_FIELD_NUMBER: _ClassVar[int]
    goal: str
    operation_id: str
    todo: str
    reason: str
    counterevidence: _containers.RepeatedCompositeFieldContainer[_evidence_pb2.Evidence]
    def __init__(self, goal: _Optional[str] = ..., operation_id: _Optional[str] = ..., todo: _Optional[str] = ..., reason: _Optional[str] = ..., counterevidence: _Optional[_Iterable[_Union[_evidence_pb2.Evidence, _Mapping]]] = ...) -> None: ...

class RefuteSourceResponse(_message.Message):
    __slots__ = ("receipt",)
    RECEIPT_FIELD_NUMBER: _ClassVar[int]
    receipt: _common_pb2.Receipt
    def __init__(self, receipt: _Optional[_Union[_common_pb2.Receipt, _Mapping]] = ...) -> None: ...
