import datetime

from google.protobuf import duration_pb2 as _duration_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from rota.v1 import budget_pb2 as _budget_pb2
from rota.v1 import evidence_pb2 as _evidence_pb2
from rota.v1 import lease_pb2 as _lease_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class TodoClass(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    TODO_CLASS_UNSPECIFIED: _ClassVar[TodoClass]
    TODO_CLASS_ADVANCEMENT: _ClassVar[TodoClass]
    TODO_CLASS_MONITOR: _ClassVar[TodoClass]
    TODO_CLASS_BLOCKER: _ClassVar[TodoClass]
    TODO_CLASS_GATE: _ClassVar[TodoClass]

class Priority(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    PRIORITY_UNSPECIFIED: _ClassVar[Priority]
    PRIORITY_P0: _ClassVar[Priority]
    PRIORITY_P1: _ClassVar[Priority]
    PRIORITY_P2: _ClassVar[Priority]
    PRIORITY_P3: _ClassVar[Priority]
    PRIORITY_P4: _ClassVar[Priority]

class TodoStatus(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    TODO_STATUS_UNSPECIFIED: _ClassVar[TodoStatus]
    TODO_STATUS_OPEN: _ClassVar[TodoStatus]
    TODO_STATUS_DONE: _ClassVar[TodoStatus]
    TODO_STATUS_BLOCKED: _ClassVar[TodoStatus]
    TODO_STATUS_DEFERRED: _ClassVar[TodoStatus]

class Outcome(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    OUTCOME_UNSPECIFIED: _ClassVar[Outcome]
    OUTCOME_COMPLETED: _ClassVar[Outcome]
    OUTCOME_SUPERSEDED: _ClassVar[Outcome]
    OUTCOME_DROPPED: _ClassVar[Outcome]
    OUTCOME_WITHDRAWN: _ClassVar[Outcome]
    OUTCOME_APPROVED: _ClassVar[Outcome]
    OUTCOME_REJECTED: _ClassVar[Outcome]
    OUTCOME_EXPIRED: _ClassVar[Outcome]

class Standing(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    STANDING_UNSPECIFIED: _ClassVar[Standing]
    STANDING_READY: _ClassVar[Standing]
    STANDING_RUNNING: _ClassVar[Standing]
    STANDING_WAITING: _ClassVar[Standing]
    STANDING_GATED: _ClassVar[Standing]
    STANDING_RETRYING: _ClassVar[Standing]
    STANDING_HELD: _ClassVar[Standing]
    STANDING_BLOCKED: _ClassVar[Standing]
    STANDING_DEFERRED: _ClassVar[Standing]
    STANDING_CANDIDATE: _ClassVar[Standing]
    STANDING_WATCHING: _ClassVar[Standing]
    STANDING_DUE: _ClassVar[Standing]
    STANDING_ASKING: _ClassVar[Standing]
    STANDING_DONE: _ClassVar[Standing]

class HandoffState(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    HANDOFF_STATE_UNSPECIFIED: _ClassVar[HandoffState]
    HANDOFF_STATE_BLOCKING: _ClassVar[HandoffState]
    HANDOFF_STATE_CLEARED_WITH_SUCCESSOR: _ClassVar[HandoffState]
    HANDOFF_STATE_CLEARED_WITHOUT_SUCCESSOR: _ClassVar[HandoffState]
    HANDOFF_STATE_CLEARED_NO_FOLLOWUP: _ClassVar[HandoffState]
    HANDOFF_STATE_SUPERSEDED: _ClassVar[HandoffState]
    HANDOFF_STATE_DEFERRED: _ClassVar[HandoffState]

class BlockCause(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    BLOCK_CAUSE_UNSPECIFIED: _ClassVar[BlockCause]
    BLOCK_CAUSE_REPORTED: _ClassVar[BlockCause]
    BLOCK_CAUSE_HANDOFF: _ClassVar[BlockCause]
    BLOCK_CAUSE_LOOP_BREAKER: _ClassVar[BlockCause]
    BLOCK_CAUSE_GATE_REJECTED: _ClassVar[BlockCause]
    BLOCK_CAUSE_CONDITION_LOST: _ClassVar[BlockCause]

class ResultKind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    RESULT_KIND_UNSPECIFIED: _ClassVar[ResultKind]
    RESULT_KIND_COMPLETED: _ClassVar[ResultKind]
    RESULT_KIND_PROGRESS: _ClassVar[ResultKind]
    RESULT_KIND_BLOCKED: _ClassVar[ResultKind]
    RESULT_KIND_DEFERRED: _ClassVar[ResultKind]
    RESULT_KIND_NEEDS_USER: _ClassVar[ResultKind]
    RESULT_KIND_REPLANNED: _ClassVar[ResultKind]
    RESULT_KIND_OBSERVED: _ClassVar[ResultKind]
    RESULT_KIND_ANSWERED: _ClassVar[ResultKind]
    RESULT_KIND_FAILED: _ClassVar[ResultKind]

class ObligationKind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    OBLIGATION_KIND_UNSPECIFIED: _ClassVar[ObligationKind]
    OBLIGATION_KIND_REBASE: _ClassVar[ObligationKind]
    OBLIGATION_KIND_VERIFY: _ClassVar[ObligationKind]
    OBLIGATION_KIND_ANSWER: _ClassVar[ObligationKind]
    OBLIGATION_KIND_RESUME: _ClassVar[ObligationKind]
    OBLIGATION_KIND_REPLAN: _ClassVar[ObligationKind]
    OBLIGATION_KIND_AUDIT: _ClassVar[ObligationKind]

class Trigger(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    TRIGGER_UNSPECIFIED: _ClassVar[Trigger]
    TRIGGER_BLOCKED_TODO: _ClassVar[Trigger]
    TRIGGER_HANDOFF_WITHOUT_SUCCESSOR: _ClassVar[Trigger]
    TRIGGER_WAITS_FOR_MONITOR: _ClassVar[Trigger]
    TRIGGER_VISION_SUCCESSOR: _ClassVar[Trigger]
    TRIGGER_CHECKPOINT_MISSING: _ClassVar[Trigger]
    TRIGGER_FRONTIER_EXHAUSTED: _ClassVar[Trigger]
    TRIGGER_MONITOR_ONLY: _ClassVar[Trigger]
    TRIGGER_ACCEPTANCE_FAILED: _ClassVar[Trigger]
    TRIGGER_LONG_CHAIN: _ClassVar[Trigger]
    TRIGGER_PERIODIC: _ClassVar[Trigger]
    TRIGGER_INTENT_CHANGED: _ClassVar[Trigger]
    TRIGGER_DREAM_APPROVED: _ClassVar[Trigger]
TODO_CLASS_UNSPECIFIED: TodoClass
TODO_CLASS_ADVANCEMENT: TodoClass
TODO_CLASS_MONITOR: TodoClass
TODO_CLASS_BLOCKER: TodoClass
TODO_CLASS_GATE: TodoClass
PRIORITY_UNSPECIFIED: Priority
PRIORITY_P0: Priority
PRIORITY_P1: Priority
PRIORITY_P2: Priority
PRIORITY_P3: Priority
PRIORITY_P4: Priority
TODO_STATUS_UNSPECIFIED: TodoStatus
TODO_STATUS_OPEN: TodoStatus
TODO_STATUS_DONE: TodoStatus
TODO_STATUS_BLOCKED: TodoStatus
TODO_STATUS_DEFERRED: TodoStatus
OUTCOME_UNSPECIFIED: Outcome
OUTCOME_COMPLETED: Outcome
OUTCOME_SUPERSEDED: Outcome
OUTCOME_DROPPED: Outcome
OUTCOME_WITHDRAWN: Outcome
OUTCOME_APPROVED: Outcome
OUTCOME_REJECTED: Outcome
OUTCOME_EXPIRED: Outcome
STANDING_UNSPECIFIED: Standing
STANDING_READY: Standing
STANDING_RUNNING: Standing
STANDING_WAITING: Standing
STANDING_GATED: Standing
STANDING_RETRYING: Standing
STANDING_HELD: Standing
STANDING_BLOCKED: Standing
STANDING_DEFERRED: Standing
STANDING_CANDIDATE: Standing
STANDING_WATCHING: Standing
STANDING_DUE: Standing
STANDING_ASKING: Standing
STANDING_DONE: Standing
HANDOFF_STATE_UNSPECIFIED: HandoffState
HANDOFF_STATE_BLOCKING: HandoffState
HANDOFF_STATE_CLEARED_WITH_SUCCESSOR: HandoffState
HANDOFF_STATE_CLEARED_WITHOUT_SUCCESSOR: HandoffState
HANDOFF_STATE_CLEARED_NO_FOLLOWUP: HandoffState
HANDOFF_STATE_SUPERSEDED: HandoffState
HANDOFF_STATE_DEFERRED: HandoffState
BLOCK_CAUSE_UNSPECIFIED: BlockCause
BLOCK_CAUSE_REPORTED: BlockCause
BLOCK_CAUSE_HANDOFF: BlockCause
BLOCK_CAUSE_LOOP_BREAKER: BlockCause
BLOCK_CAUSE_GATE_REJECTED: BlockCause
BLOCK_CAUSE_CONDITION_LOST: BlockCause
RESULT_KIND_UNSPECIFIED: ResultKind
RESULT_KIND_COMPLETED: ResultKind
RESULT_KIND_PROGRESS: ResultKind
RESULT_KIND_BLOCKED: ResultKind
RESULT_KIND_DEFERRED: ResultKind
RESULT_KIND_NEEDS_USER: ResultKind
RESULT_KIND_REPLANNED: ResultKind
RESULT_KIND_OBSERVED: ResultKind
RESULT_KIND_ANSWERED: ResultKind
RESULT_KIND_FAILED: ResultKind
OBLIGATION_KIND_UNSPECIFIED: ObligationKind
OBLIGATION_KIND_REBASE: ObligationKind
OBLIGATION_KIND_VERIFY: ObligationKind
OBLIGATION_KIND_ANSWER: ObligationKind
OBLIGATION_KIND_RESUME: ObligationKind
OBLIGATION_KIND_REPLAN: ObligationKind
OBLIGATION_KIND_AUDIT: ObligationKind
TRIGGER_UNSPECIFIED: Trigger
TRIGGER_BLOCKED_TODO: Trigger
TRIGGER_HANDOFF_WITHOUT_SUCCESSOR: Trigger
TRIGGER_WAITS_FOR_MONITOR: Trigger
TRIGGER_VISION_SUCCESSOR: Trigger
TRIGGER_CHECKPOINT_MISSING: Trigger
TRIGGER_FRONTIER_EXHAUSTED: Trigger
TRIGGER_MONITOR_ONLY: Trigger
TRIGGER_ACCEPTANCE_FAILED: Trigger
TRIGGER_LONG_CHAIN: Trigger
TRIGGER_PERIODIC: Trigger
TRIGGER_INTENT_CHANGED: Trigger
TRIGGER_DREAM_APPROVED: Trigger

class ResumeCondition(_message.Message):
    __slots__ = ("todo", "monitor", "time", "delay", "signal")
    TODO_FIELD_NUMBER: _ClassVar[int]
    MONITOR_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    DELAY_FIELD_NUMBER: _ClassVar[int]
    SIGNAL_FIELD_NUMBER: _ClassVar[int]
    todo: str
    monitor: str
    time: _timestamp_pb2.Timestamp
    delay: _duration_pb2.Duration
    signal: str
    def __init__(self, todo: _Optional[str] = ..., monitor: _Optional[str] = ..., time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., delay: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., signal: _Optional[str] = ...) -> None: ...

class Gate(_message.Message):
    __slots__ = ("scope", "todos", "agent")
    SCOPE_FIELD_NUMBER: _ClassVar[int]
    TODOS_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    GLOBAL_FIELD_NUMBER: _ClassVar[int]
    scope: str
    todos: _containers.RepeatedScalarFieldContainer[str]
    agent: str
    def __init__(self, scope: _Optional[str] = ..., todos: _Optional[_Iterable[str]] = ..., agent: _Optional[str] = ..., **kwargs) -> None: ...

class Answer(_message.Message):
    __slots__ = ("gate", "question", "approved", "note")
    GATE_FIELD_NUMBER: _ClassVar[int]
    QUESTION_FIELD_NUMBER: _ClassVar[int]
    APPROVED_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    gate: str
    question: str
    approved: bool
    note: str
    def __init__(self, gate: _Optional[str] = ..., question: _Optional[str] = ..., approved: bool = ..., note: _Optional[str] = ...) -> None: ...

class Monitor(_message.Message):
    __slots__ = ("cadence", "expires_at", "expires_after", "until", "max_unchanged", "on_change")
    CADENCE_FIELD_NUMBER: _ClassVar[int]
    EXPIRES_AT_FIELD_NUMBER: _ClassVar[int]
    EXPIRES_AFTER_FIELD_NUMBER: _ClassVar[int]
    UNTIL_FIELD_NUMBER: _ClassVar[int]
    MAX_UNCHANGED_FIELD_NUMBER: _ClassVar[int]
    ON_CHANGE_FIELD_NUMBER: _ClassVar[int]
    cadence: _duration_pb2.Duration
    expires_at: _timestamp_pb2.Timestamp
    expires_after: _duration_pb2.Duration
    until: ResumeCondition
    max_unchanged: int
    on_change: _containers.RepeatedCompositeFieldContainer[TodoSpec]
    def __init__(self, cadence: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., expires_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., expires_after: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., until: _Optional[_Union[ResumeCondition, _Mapping]] = ..., max_unchanged: _Optional[int] = ..., on_change: _Optional[_Iterable[_Union[TodoSpec, _Mapping]]] = ...) -> None: ...

class Watch(_message.Message):
    __slots__ = ("generation", "generation_hash", "last_hash", "unchanged_polls", "last_polled_at")
    GENERATION_FIELD_NUMBER: _ClassVar[int]
    GENERATION_HASH_FIELD_NUMBER: _ClassVar[int]
    LAST_HASH_FIELD_NUMBER: _ClassVar[int]
    UNCHANGED_POLLS_FIELD_NUMBER: _ClassVar[int]
    LAST_POLLED_AT_FIELD_NUMBER: _ClassVar[int]
    generation: int
    generation_hash: str
    last_hash: str
    unchanged_polls: int
    last_polled_at: _timestamp_pb2.Timestamp
    def __init__(self, generation: _Optional[int] = ..., generation_hash: _Optional[str] = ..., last_hash: _Optional[str] = ..., unchanged_polls: _Optional[int] = ..., last_polled_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class Observation(_message.Message):
    __slots__ = ("result_hash", "material")
    RESULT_HASH_FIELD_NUMBER: _ClassVar[int]
    MATERIAL_FIELD_NUMBER: _ClassVar[int]
    result_hash: str
    material: bool
    def __init__(self, result_hash: _Optional[str] = ..., material: bool = ...) -> None: ...

class TodoSpec(_message.Message):
    __slots__ = ("id", "title", "body", "priority", "after", "writes", "needs", "check", "capabilities", "exclude", "claim", "unblocks", "resume_when", "gate", "monitor", "covers", "uses", "tier")
    ID_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    BODY_FIELD_NUMBER: _ClassVar[int]
    CLASS_FIELD_NUMBER: _ClassVar[int]
    PRIORITY_FIELD_NUMBER: _ClassVar[int]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    WRITES_FIELD_NUMBER: _ClassVar[int]
    NEEDS_FIELD_NUMBER: _ClassVar[int]
    CHECK_FIELD_NUMBER: _ClassVar[int]
    CAPABILITIES_FIELD_NUMBER: _ClassVar[int]
    EXCLUDE_FIELD_NUMBER: _ClassVar[int]
    CLAIM_FIELD_NUMBER: _ClassVar[int]
    UNBLOCKS_FIELD_NUMBER: _ClassVar[int]
    RESUME_WHEN_FIELD_NUMBER: _ClassVar[int]
    GATE_FIELD_NUMBER: _ClassVar[int]
    MONITOR_FIELD_NUMBER: _ClassVar[int]
    COVERS_FIELD_NUMBER: _ClassVar[int]
    USES_FIELD_NUMBER: _ClassVar[int]
    TIER_FIELD_NUMBER: _ClassVar[int]
    id: str
    title: str
    body: str
    priority: Priority
    after: _containers.RepeatedScalarFieldContainer[str]
    writes: _containers.RepeatedScalarFieldContainer[str]
    needs: _containers.RepeatedScalarFieldContainer[str]
    check: str
    capabilities: _containers.RepeatedScalarFieldContainer[str]
    exclude: _containers.RepeatedScalarFieldContainer[str]
    claim: str
    unblocks: str
    resume_when: ResumeCondition
    gate: Gate
    monitor: Monitor
    covers: _containers.RepeatedScalarFieldContainer[str]
    uses: _containers.RepeatedScalarFieldContainer[str]
    tier: int
    def __init__(self, id: _Optional[str] = ..., title: _Optional[str] = ..., body: _Optional[str] = ..., priority: _Optional[_Union[Priority, str]] = ..., after: _Optional[_Iterable[str]] = ..., writes: _Optional[_Iterable[str]] = ..., needs: _Optional[_Iterable[str]] = ..., check: _Optional[str] = ..., capabilities: _Optional[_Iterable[str]] = ..., exclude: _Optional[_Iterable[str]] = ..., claim: _Optional[str] = ..., unblocks: _Optional[str] = ..., resume_when: _Optional[_Union[ResumeCondition, _Mapping]] = ..., gate: _Optional[_Union[Gate, _Mapping]] = ..., monitor: _Optional[_Union[Monitor, _Mapping]] = ..., covers: _Optional[_Iterable[str]] = ..., uses: _Optional[_Iterable[str]] = ..., tier: _Optional[int] = ..., **kwargs) -> None: ...

class Claim(_message.Message):
    __slots__ = ("agent", "lapses_at")
    AGENT_FIELD_NUMBER: _ClassVar[int]
    LAPSES_AT_FIELD_NUMBER: _ClassVar[int]
    agent: str
    lapses_at: _timestamp_pb2.Timestamp
    def __init__(self, agent: _Optional[str] = ..., lapses_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class Block(_message.Message):
    __slots__ = ("cause", "reason", "position")
    CAUSE_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    cause: BlockCause
    reason: str
    position: int
    def __init__(self, cause: _Optional[_Union[BlockCause, str]] = ..., reason: _Optional[str] = ..., position: _Optional[int] = ...) -> None: ...

class Attempt(_message.Message):
    __slots__ = ("turn", "agent", "kind", "summary", "next_step", "failure", "check_output")
    TURN_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    NEXT_STEP_FIELD_NUMBER: _ClassVar[int]
    FAILURE_FIELD_NUMBER: _ClassVar[int]
    CHECK_OUTPUT_FIELD_NUMBER: _ClassVar[int]
    turn: str
    agent: str
    kind: ResultKind
    summary: str
    next_step: str
    failure: str
    check_output: str
    def __init__(self, turn: _Optional[str] = ..., agent: _Optional[str] = ..., kind: _Optional[_Union[ResultKind, str]] = ..., summary: _Optional[str] = ..., next_step: _Optional[str] = ..., failure: _Optional[str] = ..., check_output: _Optional[str] = ...) -> None: ...

class History(_message.Message):
    __slots__ = ("attempts", "turns", "stalled", "abandoned", "anchors", "answers")
    ATTEMPTS_FIELD_NUMBER: _ClassVar[int]
    TURNS_FIELD_NUMBER: _ClassVar[int]
    STALLED_FIELD_NUMBER: _ClassVar[int]
    ABANDONED_FIELD_NUMBER: _ClassVar[int]
    ANCHORS_FIELD_NUMBER: _ClassVar[int]
    ANSWERS_FIELD_NUMBER: _ClassVar[int]
    attempts: _containers.RepeatedCompositeFieldContainer[Attempt]
    turns: int
    stalled: int
    abandoned: int
    anchors: _containers.RepeatedScalarFieldContainer[int]
    answers: _containers.RepeatedCompositeFieldContainer[Answer]
    def __init__(self, attempts: _Optional[_Iterable[_Union[Attempt, _Mapping]]] = ..., turns: _Optional[int] = ..., stalled: _Optional[int] = ..., abandoned: _Optional[int] = ..., anchors: _Optional[_Iterable[int]] = ..., answers: _Optional[_Iterable[_Union[Answer, _Mapping]]] = ...) -> None: ...

class Compensation(_message.Message):
    __slots__ = ("reason", "evidence", "successor", "actor", "time")
    REASON_FIELD_NUMBER: _ClassVar[int]
    EVIDENCE_FIELD_NUMBER: _ClassVar[int]
    SUCCESSOR_FIELD_NUMBER: _ClassVar[int]
    ACTOR_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    reason: str
    evidence: _containers.RepeatedCompositeFieldContainer[_evidence_pb2.Evidence]
    successor: str
    actor: str
    time: _timestamp_pb2.Timestamp
    def __init__(self, reason: _Optional[str] = ..., evidence: _Optional[_Iterable[_Union[_evidence_pb2.Evidence, _Mapping]]] = ..., successor: _Optional[str] = ..., actor: _Optional[str] = ..., time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class Closing(_message.Message):
    __slots__ = ("outcome", "summary", "evidence", "verified", "actor", "turn", "time", "successors", "no_followup", "had_dependants", "compensations", "flaky", "left_branch")
    OUTCOME_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    EVIDENCE_FIELD_NUMBER: _ClassVar[int]
    VERIFIED_FIELD_NUMBER: _ClassVar[int]
    ACTOR_FIELD_NUMBER: _ClassVar[int]
    TURN_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    SUCCESSORS_FIELD_NUMBER: _ClassVar[int]
    NO_FOLLOWUP_FIELD_NUMBER: _ClassVar[int]
    HAD_DEPENDANTS_FIELD_NUMBER: _ClassVar[int]
    COMPENSATIONS_FIELD_NUMBER: _ClassVar[int]
    FLAKY_FIELD_NUMBER: _ClassVar[int]
    LEFT_BRANCH_FIELD_NUMBER: _ClassVar[int]
    outcome: Outcome
    summary: str
    evidence: _containers.RepeatedCompositeFieldContainer[_evidence_pb2.Evidence]
    verified: bool
    actor: str
    turn: str
    time: _timestamp_pb2.Timestamp
    successors: _containers.RepeatedScalarFieldContainer[str]
    no_followup: str
    had_dependants: bool
    compensations: _containers.RepeatedCompositeFieldContainer[Compensation]
    flaky: bool
    left_branch: bool
    def __init__(self, outcome: _Optional[_Union[Outcome, str]] = ..., summary: _Optional[str] = ..., evidence: _Optional[_Iterable[_Union[_evidence_pb2.Evidence, _Mapping]]] = ..., verified: bool = ..., actor: _Optional[str] = ..., turn: _Optional[str] = ..., time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., successors: _Optional[_Iterable[str]] = ..., no_followup: _Optional[str] = ..., had_dependants: bool = ..., compensations: _Optional[_Iterable[_Union[Compensation, _Mapping]]] = ..., flaky: bool = ..., left_branch: bool = ...) -> None: ...

class Todo(_message.Message):
    __slots__ = ("id", "title", "body", "priority", "status", "after", "writes", "check", "claim", "version", "sequence", "author", "follows", "closing", "spent", "history", "needs", "granted", "capabilities", "exclude", "unblocks", "blocked_agent", "resume_when", "candidate", "block", "not_before", "unmet", "gate", "monitor", "watch", "long_body", "covers", "uses", "chain", "finishing_epoch", "unseen_changes", "tier", "standing", "lease", "handoff", "succession_gap")
    ID_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    BODY_FIELD_NUMBER: _ClassVar[int]
    CLASS_FIELD_NUMBER: _ClassVar[int]
    PRIORITY_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    WRITES_FIELD_NUMBER: _ClassVar[int]
    CHECK_FIELD_NUMBER: _ClassVar[int]
    CLAIM_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    AUTHOR_FIELD_NUMBER: _ClassVar[int]
    FOLLOWS_FIELD_NUMBER: _ClassVar[int]
    CLOSING_FIELD_NUMBER: _ClassVar[int]
    SPENT_FIELD_NUMBER: _ClassVar[int]
    HISTORY_FIELD_NUMBER: _ClassVar[int]
    NEEDS_FIELD_NUMBER: _ClassVar[int]
    GRANTED_FIELD_NUMBER: _ClassVar[int]
    CAPABILITIES_FIELD_NUMBER: _ClassVar[int]
    EXCLUDE_FIELD_NUMBER: _ClassVar[int]
    UNBLOCKS_FIELD_NUMBER: _ClassVar[int]
    BLOCKED_AGENT_FIELD_NUMBER: _ClassVar[int]
    RESUME_WHEN_FIELD_NUMBER: _ClassVar[int]
    CANDIDATE_FIELD_NUMBER: _ClassVar[int]
    BLOCK_FIELD_NUMBER: _ClassVar[int]
    NOT_BEFORE_FIELD_NUMBER: _ClassVar[int]
    UNMET_FIELD_NUMBER: _ClassVar[int]
    GATE_FIELD_NUMBER: _ClassVar[int]
    MONITOR_FIELD_NUMBER: _ClassVar[int]
    WATCH_FIELD_NUMBER: _ClassVar[int]
    LONG_BODY_FIELD_NUMBER: _ClassVar[int]
    COVERS_FIELD_NUMBER: _ClassVar[int]
    USES_FIELD_NUMBER: _ClassVar[int]
    CHAIN_FIELD_NUMBER: _ClassVar[int]
    FINISHING_EPOCH_FIELD_NUMBER: _ClassVar[int]
    UNSEEN_CHANGES_FIELD_NUMBER: _ClassVar[int]
    TIER_FIELD_NUMBER: _ClassVar[int]
    STANDING_FIELD_NUMBER: _ClassVar[int]
    LEASE_FIELD_NUMBER: _ClassVar[int]
    HANDOFF_FIELD_NUMBER: _ClassVar[int]
    SUCCESSION_GAP_FIELD_NUMBER: _ClassVar[int]
    id: str
    title: str
    body: str
    priority: Priority
    status: TodoStatus
    after: _containers.RepeatedScalarFieldContainer[str]
    writes: _containers.RepeatedScalarFieldContainer[str]
    check: str
    claim: Claim
    version: int
    sequence: int
    author: str
    follows: str
    closing: Closing
    spent: _budget_pb2.Tally
    history: History
    needs: _containers.RepeatedScalarFieldContainer[str]
    granted: _containers.RepeatedScalarFieldContainer[str]
    capabilities: _containers.RepeatedScalarFieldContainer[str]
    exclude: _containers.RepeatedScalarFieldContainer[str]
    unblocks: str
    blocked_agent: str
    resume_when: ResumeCondition
    candidate: bool
    block: Block
    not_before: _timestamp_pb2.Timestamp
    unmet: _containers.RepeatedScalarFieldContainer[str]
    gate: Gate
    monitor: Monitor
    watch: Watch
    long_body: bool
    covers: _containers.RepeatedScalarFieldContainer[str]
    uses: _containers.RepeatedScalarFieldContainer[str]
    chain: _containers.RepeatedScalarFieldContainer[str]
    finishing_epoch: int
    unseen_changes: str
    tier: int
    standing: Standing
    lease: _lease_pb2.Lease
    handoff: HandoffState
    succession_gap: bool
    def __init__(self, id: _Optional[str] = ..., title: _Optional[str] = ..., body: _Optional[str] = ..., priority: _Optional[_Union[Priority, str]] = ..., status: _Optional[_Union[TodoStatus, str]] = ..., after: _Optional[_Iterable[str]] = ..., writes: _Optional[_Iterable[str]] = ..., check: _Optional[str] = ..., claim: _Optional[_Union[Claim, _Mapping]] = ..., version: _Optional[int] = ..., sequence: _Optional[int] = ..., author: _Optional[str] = ..., follows: _Optional[str] = ..., closing: _Optional[_Union[Closing, _Mapping]] = ..., spent: _Optional[_Union[_budget_pb2.Tally, _Mapping]] = ..., history: _Optional[_Union[History, _Mapping]] = ..., needs: _Optional[_Iterable[str]] = ..., granted: _Optional[_Iterable[str]] = ..., capabilities: _Optional[_Iterable[str]] = ..., exclude: _Optional[_Iterable[str]] = ..., unblocks: _Optional[str] = ..., blocked_agent: _Optional[str] = ..., resume_when: _Optional[_Union[ResumeCondition, _Mapping]] = ..., candidate: bool = ..., block: _Optional[_Union[Block, _Mapping]] = ..., not_before: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., unmet: _Optional[_Iterable[str]] = ..., gate: _Optional[_Union[Gate, _Mapping]] = ..., monitor: _Optional[_Union[Monitor, _Mapping]] = ..., watch: _Optional[_Union[Watch, _Mapping]] = ..., long_body: bool = ..., covers: _Optional[_Iterable[str]] = ..., uses: _Optional[_Iterable[str]] = ..., chain: _Optional[_Iterable[str]] = ..., finishing_epoch: _Optional[int] = ..., unseen_changes: _Optional[str] = ..., tier: _Optional[int] = ..., standing: _Optional[_Union[Standing, str]] = ..., lease: _Optional[_Union[_lease_pb2.Lease, _Mapping]] = ..., handoff: _Optional[_Union[HandoffState, str]] = ..., succession_gap: bool = ..., **kwargs) -> None: ...

class Obligation(_message.Message):
    __slots__ = ("id", "kind", "agent", "todo", "reason", "sequence", "history", "not_before", "escalated", "gate", "trigger", "subject", "derived")
    ID_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    TODO_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    HISTORY_FIELD_NUMBER: _ClassVar[int]
    NOT_BEFORE_FIELD_NUMBER: _ClassVar[int]
    ESCALATED_FIELD_NUMBER: _ClassVar[int]
    GATE_FIELD_NUMBER: _ClassVar[int]
    TRIGGER_FIELD_NUMBER: _ClassVar[int]
    SUBJECT_FIELD_NUMBER: _ClassVar[int]
    DERIVED_FIELD_NUMBER: _ClassVar[int]
    id: str
    kind: ObligationKind
    agent: str
    todo: str
    reason: str
    sequence: int
    history: History
    not_before: _timestamp_pb2.Timestamp
    escalated: bool
    gate: str
    trigger: Trigger
    subject: str
    derived: bool
    def __init__(self, id: _Optional[str] = ..., kind: _Optional[_Union[ObligationKind, str]] = ..., agent: _Optional[str] = ..., todo: _Optional[str] = ..., reason: _Optional[str] = ..., sequence: _Optional[int] = ..., history: _Optional[_Union[History, _Mapping]] = ..., not_before: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., escalated: bool = ..., gate: _Optional[str] = ..., trigger: _Optional[_Union[Trigger, str]] = ..., subject: _Optional[str] = ..., derived: bool = ...) -> None: ...
