import datetime

from google.protobuf import duration_pb2 as _duration_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from rota.v1 import amendment_pb2 as _amendment_pb2
from rota.v1 import budget_pb2 as _budget_pb2
from rota.v1 import common_pb2 as _common_pb2
from rota.v1 import evidence_pb2 as _evidence_pb2
from rota.v1 import intent_pb2 as _intent_pb2
from rota.v1 import lease_pb2 as _lease_pb2
from rota.v1 import request_pb2 as _request_pb2
from rota.v1 import scheduler_pb2 as _scheduler_pb2
from rota.v1 import todo_pb2 as _todo_pb2
from rota.v1 import vision_pb2 as _vision_pb2
from rota.v1 import work_pb2 as _work_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class QuotaState(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    QUOTA_STATE_UNSPECIFIED: _ClassVar[QuotaState]
    QUOTA_STATE_BLOCKED_HEALTH: _ClassVar[QuotaState]
    QUOTA_STATE_OPERATOR_GATE: _ClassVar[QuotaState]
    QUOTA_STATE_FOCUS_WAIT: _ClassVar[QuotaState]
    QUOTA_STATE_ELIGIBLE: _ClassVar[QuotaState]
    QUOTA_STATE_WAITING: _ClassVar[QuotaState]
    QUOTA_STATE_THROTTLED: _ClassVar[QuotaState]
    QUOTA_STATE_PAUSED: _ClassVar[QuotaState]

class Action(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    ACTION_UNSPECIFIED: _ClassVar[Action]
    ACTION_WORK: _ClassVar[Action]
    ACTION_RECOVER: _ClassVar[Action]
    ACTION_POLL: _ClassVar[Action]
    ACTION_RESUME: _ClassVar[Action]
    ACTION_REPLAN: _ClassVar[Action]
    ACTION_REBASE: _ClassVar[Action]
    ACTION_VERIFY: _ClassVar[Action]
    ACTION_ANSWER: _ClassVar[Action]
    ACTION_AUDIT: _ClassVar[Action]

class Outlook(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    OUTLOOK_UNSPECIFIED: _ClassVar[Outlook]
    OUTLOOK_BUSY: _ClassVar[Outlook]
    OUTLOOK_IDLE: _ClassVar[Outlook]
    OUTLOOK_COMPLETE: _ClassVar[Outlook]

class FaultKind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    FAULT_KIND_UNSPECIFIED: _ClassVar[FaultKind]
    FAULT_KIND_RATE_LIMIT: _ClassVar[FaultKind]
    FAULT_KIND_LOGIN: _ClassVar[FaultKind]
    FAULT_KIND_OUTAGE: _ClassVar[FaultKind]
    FAULT_KIND_ACCOUNT: _ClassVar[FaultKind]

class Phase(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    PHASE_UNSPECIFIED: _ClassVar[Phase]
    PHASE_HOST_EXECUTE: _ClassVar[Phase]
    PHASE_TYPED_RESULT: _ClassVar[Phase]
    PHASE_VALIDATION: _ClassVar[Phase]
    PHASE_WRITEBACK: _ClassVar[Phase]
    PHASE_SPEND: _ClassVar[Phase]
    PHASE_SCHEDULER_APPLY: _ClassVar[Phase]
    PHASE_SCHEDULER_ACK: _ClassVar[Phase]

class TurnState(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    TURN_STATE_UNSPECIFIED: _ClassVar[TurnState]
    TURN_STATE_RUNNING: _ClassVar[TurnState]
    TURN_STATE_RECORDED: _ClassVar[TurnState]
    TURN_STATE_SETTLED: _ClassVar[TurnState]
    TURN_STATE_FAILED: _ClassVar[TurnState]
    TURN_STATE_ABANDONED: _ClassVar[TurnState]
QUOTA_STATE_UNSPECIFIED: QuotaState
QUOTA_STATE_BLOCKED_HEALTH: QuotaState
QUOTA_STATE_OPERATOR_GATE: QuotaState
QUOTA_STATE_FOCUS_WAIT: QuotaState
QUOTA_STATE_ELIGIBLE: QuotaState
QUOTA_STATE_WAITING: QuotaState
QUOTA_STATE_THROTTLED: QuotaState
QUOTA_STATE_PAUSED: QuotaState
ACTION_UNSPECIFIED: Action
ACTION_WORK: Action
ACTION_RECOVER: Action
ACTION_POLL: Action
ACTION_RESUME: Action
ACTION_REPLAN: Action
ACTION_REBASE: Action
ACTION_VERIFY: Action
ACTION_ANSWER: Action
ACTION_AUDIT: Action
OUTLOOK_UNSPECIFIED: Outlook
OUTLOOK_BUSY: Outlook
OUTLOOK_IDLE: Outlook
OUTLOOK_COMPLETE: Outlook
FAULT_KIND_UNSPECIFIED: FaultKind
FAULT_KIND_RATE_LIMIT: FaultKind
FAULT_KIND_LOGIN: FaultKind
FAULT_KIND_OUTAGE: FaultKind
FAULT_KIND_ACCOUNT: FaultKind
PHASE_UNSPECIFIED: Phase
PHASE_HOST_EXECUTE: Phase
PHASE_TYPED_RESULT: Phase
PHASE_VALIDATION: Phase
PHASE_WRITEBACK: Phase
PHASE_SPEND: Phase
PHASE_SCHEDULER_APPLY: Phase
PHASE_SCHEDULER_ACK: Phase
TURN_STATE_UNSPECIFIED: TurnState
TURN_STATE_RUNNING: TurnState
TURN_STATE_RECORDED: TurnState
TURN_STATE_SETTLED: TurnState
TURN_STATE_FAILED: TurnState
TURN_STATE_ABANDONED: TurnState

class Host(_message.Message):
    __slots__ = ("capabilities", "worker", "reports_no_cost")
    CAPABILITIES_FIELD_NUMBER: _ClassVar[int]
    WORKER_FIELD_NUMBER: _ClassVar[int]
    REPORTS_NO_COST_FIELD_NUMBER: _ClassVar[int]
    capabilities: _containers.RepeatedScalarFieldContainer[str]
    worker: bool
    reports_no_cost: bool
    def __init__(self, capabilities: _Optional[_Iterable[str]] = ..., worker: bool = ..., reports_no_cost: bool = ...) -> None: ...

class Question(_message.Message):
    __slots__ = ("gate", "text")
    GATE_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    gate: str
    text: str
    def __init__(self, gate: _Optional[str] = ..., text: _Optional[str] = ...) -> None: ...

class UserChannel(_message.Message):
    __slots__ = ("action_required", "questions", "more")
    ACTION_REQUIRED_FIELD_NUMBER: _ClassVar[int]
    QUESTIONS_FIELD_NUMBER: _ClassVar[int]
    MORE_FIELD_NUMBER: _ClassVar[int]
    action_required: bool
    questions: _containers.RepeatedCompositeFieldContainer[Question]
    more: int
    def __init__(self, action_required: bool = ..., questions: _Optional[_Iterable[_Union[Question, _Mapping]]] = ..., more: _Optional[int] = ...) -> None: ...

class AgentChannel(_message.Message):
    __slots__ = ("must_attempt", "action", "todo", "obligation", "title", "open_turn")
    MUST_ATTEMPT_FIELD_NUMBER: _ClassVar[int]
    ACTION_FIELD_NUMBER: _ClassVar[int]
    TODO_FIELD_NUMBER: _ClassVar[int]
    OBLIGATION_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    OPEN_TURN_FIELD_NUMBER: _ClassVar[int]
    must_attempt: bool
    action: Action
    todo: str
    obligation: str
    title: str
    open_turn: str
    def __init__(self, must_attempt: bool = ..., action: _Optional[_Union[Action, str]] = ..., todo: _Optional[str] = ..., obligation: _Optional[str] = ..., title: _Optional[str] = ..., open_turn: _Optional[str] = ...) -> None: ...

class Decision(_message.Message):
    __slots__ = ("state", "why", "agent", "user", "hint", "outlook", "reset_is_near")
    STATE_FIELD_NUMBER: _ClassVar[int]
    WHY_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    HINT_FIELD_NUMBER: _ClassVar[int]
    OUTLOOK_FIELD_NUMBER: _ClassVar[int]
    RESET_IS_NEAR_FIELD_NUMBER: _ClassVar[int]
    state: QuotaState
    why: str
    agent: AgentChannel
    user: UserChannel
    hint: _scheduler_pb2.Hint
    outlook: Outlook
    reset_is_near: bool
    def __init__(self, state: _Optional[_Union[QuotaState, str]] = ..., why: _Optional[str] = ..., agent: _Optional[_Union[AgentChannel, _Mapping]] = ..., user: _Optional[_Union[UserChannel, _Mapping]] = ..., hint: _Optional[_Union[_scheduler_pb2.Hint, _Mapping]] = ..., outlook: _Optional[_Union[Outlook, str]] = ..., reset_is_near: bool = ...) -> None: ...

class Predecessor(_message.Message):
    __slots__ = ("todo", "title", "summary")
    TODO_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    todo: str
    title: str
    summary: str
    def __init__(self, todo: _Optional[str] = ..., title: _Optional[str] = ..., summary: _Optional[str] = ...) -> None: ...

class Guidance(_message.Message):
    __slots__ = ("audit", "vision", "requirements", "reading", "evidence_log", "route", "dream", "intent", "basis")
    AUDIT_FIELD_NUMBER: _ClassVar[int]
    VISION_FIELD_NUMBER: _ClassVar[int]
    REQUIREMENTS_FIELD_NUMBER: _ClassVar[int]
    READING_FIELD_NUMBER: _ClassVar[int]
    EVIDENCE_LOG_FIELD_NUMBER: _ClassVar[int]
    ROUTE_FIELD_NUMBER: _ClassVar[int]
    DREAM_FIELD_NUMBER: _ClassVar[int]
    INTENT_FIELD_NUMBER: _ClassVar[int]
    BASIS_FIELD_NUMBER: _ClassVar[int]
    audit: str
    vision: _vision_pb2.Vision
    requirements: _containers.RepeatedCompositeFieldContainer[_intent_pb2.Requirement]
    reading: _containers.RepeatedCompositeFieldContainer[_intent_pb2.Reading]
    evidence_log: str
    route: _vision_pb2.Route
    dream: _vision_pb2.Dream
    intent: _intent_pb2.Intent
    basis: _intent_pb2.Basis
    def __init__(self, audit: _Optional[str] = ..., vision: _Optional[_Union[_vision_pb2.Vision, _Mapping]] = ..., requirements: _Optional[_Iterable[_Union[_intent_pb2.Requirement, _Mapping]]] = ..., reading: _Optional[_Iterable[_Union[_intent_pb2.Reading, _Mapping]]] = ..., evidence_log: _Optional[str] = ..., route: _Optional[_Union[_vision_pb2.Route, _Mapping]] = ..., dream: _Optional[_Union[_vision_pb2.Dream, _Mapping]] = ..., intent: _Optional[_Union[_intent_pb2.Intent, _Mapping]] = ..., basis: _Optional[_Union[_intent_pb2.Basis, _Mapping]] = ...) -> None: ...

class Contract(_message.Message):
    __slots__ = ("action", "instruction", "todo", "title", "body", "writes", "check", "obligation", "reason", "attempts", "answers", "predecessors", "more", "effects", "last_hash", "objective", "user", "cap", "goal", "agent", "turn", "fence", "lease_ttl", "timeout", "check_timeout", "recorded", "guidance", "mail", "proposal", "checks", "sources", "branch", "submitted_commit", "wording", "check_already_fails", "changed", "highest_tier")
    ACTION_FIELD_NUMBER: _ClassVar[int]
    INSTRUCTION_FIELD_NUMBER: _ClassVar[int]
    TODO_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    BODY_FIELD_NUMBER: _ClassVar[int]
    WRITES_FIELD_NUMBER: _ClassVar[int]
    CHECK_FIELD_NUMBER: _ClassVar[int]
    OBLIGATION_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    ATTEMPTS_FIELD_NUMBER: _ClassVar[int]
    ANSWERS_FIELD_NUMBER: _ClassVar[int]
    PREDECESSORS_FIELD_NUMBER: _ClassVar[int]
    MORE_FIELD_NUMBER: _ClassVar[int]
    EFFECTS_FIELD_NUMBER: _ClassVar[int]
    LAST_HASH_FIELD_NUMBER: _ClassVar[int]
    OBJECTIVE_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    CAP_FIELD_NUMBER: _ClassVar[int]
    GOAL_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    TURN_FIELD_NUMBER: _ClassVar[int]
    FENCE_FIELD_NUMBER: _ClassVar[int]
    LEASE_TTL_FIELD_NUMBER: _ClassVar[int]
    TIMEOUT_FIELD_NUMBER: _ClassVar[int]
    CHECK_TIMEOUT_FIELD_NUMBER: _ClassVar[int]
    RECORDED_FIELD_NUMBER: _ClassVar[int]
    GUIDANCE_FIELD_NUMBER: _ClassVar[int]
    MAIL_FIELD_NUMBER: _ClassVar[int]
    PROPOSAL_FIELD_NUMBER: _ClassVar[int]
    CHECKS_FIELD_NUMBER: _ClassVar[int]
    SOURCES_FIELD_NUMBER: _ClassVar[int]
    BRANCH_FIELD_NUMBER: _ClassVar[int]
    SUBMITTED_COMMIT_FIELD_NUMBER: _ClassVar[int]
    WORDING_FIELD_NUMBER: _ClassVar[int]
    CHECK_ALREADY_FAILS_FIELD_NUMBER: _ClassVar[int]
    CHANGED_FIELD_NUMBER: _ClassVar[int]
    HIGHEST_TIER_FIELD_NUMBER: _ClassVar[int]
    action: Action
    instruction: str
    todo: str
    title: str
    body: str
    writes: _containers.RepeatedScalarFieldContainer[str]
    check: _evidence_pb2.Check
    obligation: str
    reason: str
    attempts: _containers.RepeatedCompositeFieldContainer[_work_pb2.Attempt]
    answers: _containers.RepeatedCompositeFieldContainer[_work_pb2.Answer]
    predecessors: _containers.RepeatedCompositeFieldContainer[Predecessor]
    more: str
    effects: _containers.RepeatedCompositeFieldContainer[_evidence_pb2.Effect]
    last_hash: str
    objective: str
    user: UserChannel
    cap: _budget_pb2.Usage
    goal: str
    agent: str
    turn: str
    fence: _lease_pb2.Fence
    lease_ttl: _duration_pb2.Duration
    timeout: _duration_pb2.Duration
    check_timeout: _duration_pb2.Duration
    recorded: TurnResult
    guidance: Guidance
    mail: _containers.RepeatedCompositeFieldContainer[_request_pb2.Mail]
    proposal: _amendment_pb2.Proposal
    checks: _containers.RepeatedCompositeFieldContainer[_evidence_pb2.Check]
    sources: _containers.RepeatedCompositeFieldContainer[_evidence_pb2.Source]
    branch: str
    submitted_commit: str
    wording: str
    check_already_fails: str
    changed: str
    highest_tier: int
    def __init__(self, action: _Optional[_Union[Action, str]] = ..., instruction: _Optional[str] = ..., todo: _Optional[str] = ..., title: _Optional[str] = ..., body: _Optional[str] = ..., writes: _Optional[_Iterable[str]] = ..., check: _Optional[_Union[_evidence_pb2.Check, _Mapping]] = ..., obligation: _Optional[str] = ..., reason: _Optional[str] = ..., attempts: _Optional[_Iterable[_Union[_work_pb2.Attempt, _Mapping]]] = ..., answers: _Optional[_Iterable[_Union[_work_pb2.Answer, _Mapping]]] = ..., predecessors: _Optional[_Iterable[_Union[Predecessor, _Mapping]]] = ..., more: _Optional[str] = ..., effects: _Optional[_Iterable[_Union[_evidence_pb2.Effect, _Mapping]]] = ..., last_hash: _Optional[str] = ..., objective: _Optional[str] = ..., user: _Optional[_Union[UserChannel, _Mapping]] = ..., cap: _Optional[_Union[_budget_pb2.Usage, _Mapping]] = ..., goal: _Optional[str] = ..., agent: _Optional[str] = ..., turn: _Optional[str] = ..., fence: _Optional[_Union[_lease_pb2.Fence, _Mapping]] = ..., lease_ttl: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., timeout: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., check_timeout: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., recorded: _Optional[_Union[TurnResult, _Mapping]] = ..., guidance: _Optional[_Union[Guidance, _Mapping]] = ..., mail: _Optional[_Iterable[_Union[_request_pb2.Mail, _Mapping]]] = ..., proposal: _Optional[_Union[_amendment_pb2.Proposal, _Mapping]] = ..., checks: _Optional[_Iterable[_Union[_evidence_pb2.Check, _Mapping]]] = ..., sources: _Optional[_Iterable[_Union[_evidence_pb2.Source, _Mapping]]] = ..., branch: _Optional[str] = ..., submitted_commit: _Optional[str] = ..., wording: _Optional[str] = ..., check_already_fails: _Optional[str] = ..., changed: _Optional[str] = ..., highest_tier: _Optional[int] = ...) -> None: ...

class ProviderFault(_message.Message):
    __slots__ = ("kind", "resets_at", "retry_after")
    KIND_FIELD_NUMBER: _ClassVar[int]
    RESETS_AT_FIELD_NUMBER: _ClassVar[int]
    RETRY_AFTER_FIELD_NUMBER: _ClassVar[int]
    kind: FaultKind
    resets_at: _timestamp_pb2.Timestamp
    retry_after: _duration_pb2.Duration
    def __init__(self, kind: _Optional[_Union[FaultKind, str]] = ..., resets_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., retry_after: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ...) -> None: ...

class TurnResult(_message.Message):
    __slots__ = ("kind", "summary", "next_step", "evidence", "successors", "no_followup", "todos", "changes", "resume_when", "question", "observation", "usage", "provider_fault", "vision", "vision_unchanged", "deltas", "citations", "requests", "replies", "amendment", "review", "no_change")
    KIND_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    NEXT_STEP_FIELD_NUMBER: _ClassVar[int]
    EVIDENCE_FIELD_NUMBER: _ClassVar[int]
    SUCCESSORS_FIELD_NUMBER: _ClassVar[int]
    NO_FOLLOWUP_FIELD_NUMBER: _ClassVar[int]
    TODOS_FIELD_NUMBER: _ClassVar[int]
    CHANGES_FIELD_NUMBER: _ClassVar[int]
    RESUME_WHEN_FIELD_NUMBER: _ClassVar[int]
    QUESTION_FIELD_NUMBER: _ClassVar[int]
    OBSERVATION_FIELD_NUMBER: _ClassVar[int]
    USAGE_FIELD_NUMBER: _ClassVar[int]
    PROVIDER_FAULT_FIELD_NUMBER: _ClassVar[int]
    VISION_FIELD_NUMBER: _ClassVar[int]
    VISION_UNCHANGED_FIELD_NUMBER: _ClassVar[int]
    DELTAS_FIELD_NUMBER: _ClassVar[int]
    CITATIONS_FIELD_NUMBER: _ClassVar[int]
    REQUESTS_FIELD_NUMBER: _ClassVar[int]
    REPLIES_FIELD_NUMBER: _ClassVar[int]
    AMENDMENT_FIELD_NUMBER: _ClassVar[int]
    REVIEW_FIELD_NUMBER: _ClassVar[int]
    NO_CHANGE_FIELD_NUMBER: _ClassVar[int]
    kind: _work_pb2.ResultKind
    summary: str
    next_step: str
    evidence: _containers.RepeatedCompositeFieldContainer[_evidence_pb2.Evidence]
    successors: _containers.RepeatedCompositeFieldContainer[_work_pb2.TodoSpec]
    no_followup: str
    todos: _containers.RepeatedCompositeFieldContainer[_work_pb2.TodoSpec]
    changes: _containers.RepeatedCompositeFieldContainer[_todo_pb2.TodoChange]
    resume_when: _work_pb2.ResumeCondition
    question: str
    observation: _work_pb2.Observation
    usage: _budget_pb2.Usage
    provider_fault: ProviderFault
    vision: _vision_pb2.Vision
    vision_unchanged: str
    deltas: _containers.RepeatedCompositeFieldContainer[_vision_pb2.Delta]
    citations: _containers.RepeatedCompositeFieldContainer[_intent_pb2.Citation]
    requests: _containers.RepeatedCompositeFieldContainer[_request_pb2.Brief]
    replies: _containers.RepeatedCompositeFieldContainer[_request_pb2.Reply]
    amendment: _amendment_pb2.Amendment
    review: _amendment_pb2.Review
    no_change: str
    def __init__(self, kind: _Optional[_Union[_work_pb2.ResultKind, str]] = ..., summary: _Optional[str] = ..., next_step: _Optional[str] = ..., evidence: _Optional[_Iterable[_Union[_evidence_pb2.Evidence, _Mapping]]] = ..., successors: _Optional[_Iterable[_Union[_work_pb2.TodoSpec, _Mapping]]] = ..., no_followup: _Optional[str] = ..., todos: _Optional[_Iterable[_Union[_work_pb2.TodoSpec, _Mapping]]] = ..., changes: _Optional[_Iterable[_Union[_todo_pb2.TodoChange, _Mapping]]] = ..., resume_when: _Optional[_Union[_work_pb2.ResumeCondition, _Mapping]] = ..., question: _Optional[str] = ..., observation: _Optional[_Union[_work_pb2.Observation, _Mapping]] = ..., usage: _Optional[_Union[_budget_pb2.Usage, _Mapping]] = ..., provider_fault: _Optional[_Union[ProviderFault, _Mapping]] = ..., vision: _Optional[_Union[_vision_pb2.Vision, _Mapping]] = ..., vision_unchanged: _Optional[str] = ..., deltas: _Optional[_Iterable[_Union[_vision_pb2.Delta, _Mapping]]] = ..., citations: _Optional[_Iterable[_Union[_intent_pb2.Citation, _Mapping]]] = ..., requests: _Optional[_Iterable[_Union[_request_pb2.Brief, _Mapping]]] = ..., replies: _Optional[_Iterable[_Union[_request_pb2.Reply, _Mapping]]] = ..., amendment: _Optional[_Union[_amendment_pb2.Amendment, _Mapping]] = ..., review: _Optional[_Union[_amendment_pb2.Review, _Mapping]] = ..., no_change: _Optional[str] = ...) -> None: ...

class PhaseReceipt(_message.Message):
    __slots__ = ("phase", "position", "failed")
    PHASE_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    FAILED_FIELD_NUMBER: _ClassVar[int]
    phase: Phase
    position: int
    failed: bool
    def __init__(self, phase: _Optional[_Union[Phase, str]] = ..., position: _Optional[int] = ..., failed: bool = ...) -> None: ...

class Settlement(_message.Message):
    __slots__ = ("turn", "state", "reason", "failure", "todo_status", "verified", "charged", "created", "position", "time", "deltas", "checkpoint")
    TURN_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    FAILURE_FIELD_NUMBER: _ClassVar[int]
    TODO_STATUS_FIELD_NUMBER: _ClassVar[int]
    VERIFIED_FIELD_NUMBER: _ClassVar[int]
    CHARGED_FIELD_NUMBER: _ClassVar[int]
    CREATED_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    DELTAS_FIELD_NUMBER: _ClassVar[int]
    CHECKPOINT_FIELD_NUMBER: _ClassVar[int]
    turn: str
    state: TurnState
    reason: _common_pb2.Reason
    failure: str
    todo_status: _work_pb2.TodoStatus
    verified: bool
    charged: _budget_pb2.Tally
    created: _containers.RepeatedScalarFieldContainer[str]
    position: int
    time: _timestamp_pb2.Timestamp
    deltas: _containers.RepeatedCompositeFieldContainer[_vision_pb2.Delta]
    checkpoint: _vision_pb2.CheckpointDecision
    def __init__(self, turn: _Optional[str] = ..., state: _Optional[_Union[TurnState, str]] = ..., reason: _Optional[_Union[_common_pb2.Reason, str]] = ..., failure: _Optional[str] = ..., todo_status: _Optional[_Union[_work_pb2.TodoStatus, str]] = ..., verified: bool = ..., charged: _Optional[_Union[_budget_pb2.Tally, _Mapping]] = ..., created: _Optional[_Iterable[str]] = ..., position: _Optional[int] = ..., time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., deltas: _Optional[_Iterable[_Union[_vision_pb2.Delta, _Mapping]]] = ..., checkpoint: _Optional[_Union[_vision_pb2.CheckpointDecision, str]] = ...) -> None: ...

class Turn(_message.Message):
    __slots__ = ("id", "agent", "todo", "obligation", "action", "state", "epoch", "resumed", "begun_at", "reserved", "phases", "result", "check", "settlement", "log", "worker", "result_digest", "session", "subject", "earlier_runs", "changed")
    ID_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    TODO_FIELD_NUMBER: _ClassVar[int]
    OBLIGATION_FIELD_NUMBER: _ClassVar[int]
    ACTION_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    EPOCH_FIELD_NUMBER: _ClassVar[int]
    RESUMED_FIELD_NUMBER: _ClassVar[int]
    BEGUN_AT_FIELD_NUMBER: _ClassVar[int]
    RESERVED_FIELD_NUMBER: _ClassVar[int]
    PHASES_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    CHECK_FIELD_NUMBER: _ClassVar[int]
    SETTLEMENT_FIELD_NUMBER: _ClassVar[int]
    LOG_FIELD_NUMBER: _ClassVar[int]
    WORKER_FIELD_NUMBER: _ClassVar[int]
    RESULT_DIGEST_FIELD_NUMBER: _ClassVar[int]
    SESSION_FIELD_NUMBER: _ClassVar[int]
    SUBJECT_FIELD_NUMBER: _ClassVar[int]
    EARLIER_RUNS_FIELD_NUMBER: _ClassVar[int]
    CHANGED_FIELD_NUMBER: _ClassVar[int]
    id: str
    agent: str
    todo: str
    obligation: str
    action: Action
    state: TurnState
    epoch: int
    resumed: bool
    begun_at: _timestamp_pb2.Timestamp
    reserved: _budget_pb2.Tally
    phases: _containers.RepeatedCompositeFieldContainer[PhaseReceipt]
    result: TurnResult
    check: _evidence_pb2.CheckReceipt
    settlement: Settlement
    log: str
    worker: bool
    result_digest: int
    session: int
    subject: str
    earlier_runs: _budget_pb2.Tally
    changed: str
    def __init__(self, id: _Optional[str] = ..., agent: _Optional[str] = ..., todo: _Optional[str] = ..., obligation: _Optional[str] = ..., action: _Optional[_Union[Action, str]] = ..., state: _Optional[_Union[TurnState, str]] = ..., epoch: _Optional[int] = ..., resumed: bool = ..., begun_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., reserved: _Optional[_Union[_budget_pb2.Tally, _Mapping]] = ..., phases: _Optional[_Iterable[_Union[PhaseReceipt, _Mapping]]] = ..., result: _Optional[_Union[TurnResult, _Mapping]] = ..., check: _Optional[_Union[_evidence_pb2.CheckReceipt, _Mapping]] = ..., settlement: _Optional[_Union[Settlement, _Mapping]] = ..., log: _Optional[str] = ..., worker: bool = ..., result_digest: _Optional[int] = ..., session: _Optional[int] = ..., subject: _Optional[str] = ..., earlier_runs: _Optional[_Union[_budget_pb2.Tally, _Mapping]] = ..., changed: _Optional[str] = ...) -> None: ...

class DecideRequest(_message.Message):
    __slots__ = ("goal", "agent", "host", "explain", "page", "bearings")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    HOST_FIELD_NUMBER: _ClassVar[int]
    EXPLAIN_FIELD_NUMBER: _ClassVar[int]
    PAGE_FIELD_NUMBER: _ClassVar[int]
    BEARINGS_FIELD_NUMBER: _ClassVar[int]
    goal: str
    agent: str
    host: Host
    explain: bool
    page: _common_pb2.Page
    bearings: bool
    def __init__(self, goal: _Optional[str] = ..., agent: _Optional[str] = ..., host: _Optional[_Union[Host, _Mapping]] = ..., explain: bool = ..., page: _Optional[_Union[_common_pb2.Page, _Mapping]] = ..., bearings: bool = ...) -> None: ...

class Explanation(_message.Message):
    __slots__ = ("todo", "title", "chosen", "why")
    TODO_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    CHOSEN_FIELD_NUMBER: _ClassVar[int]
    WHY_FIELD_NUMBER: _ClassVar[int]
    todo: str
    title: str
    chosen: bool
    why: str
    def __init__(self, todo: _Optional[str] = ..., title: _Optional[str] = ..., chosen: bool = ..., why: _Optional[str] = ...) -> None: ...

class DecideResponse(_message.Message):
    __slots__ = ("decision", "cursor", "explanations", "next_page_token", "route", "contract", "objective", "guidance")
    DECISION_FIELD_NUMBER: _ClassVar[int]
    CURSOR_FIELD_NUMBER: _ClassVar[int]
    EXPLANATIONS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    ROUTE_FIELD_NUMBER: _ClassVar[int]
    CONTRACT_FIELD_NUMBER: _ClassVar[int]
    OBJECTIVE_FIELD_NUMBER: _ClassVar[int]
    GUIDANCE_FIELD_NUMBER: _ClassVar[int]
    decision: Decision
    cursor: _common_pb2.Cursor
    explanations: _containers.RepeatedCompositeFieldContainer[Explanation]
    next_page_token: str
    route: _vision_pb2.Route
    contract: Contract
    objective: str
    guidance: Guidance
    def __init__(self, decision: _Optional[_Union[Decision, _Mapping]] = ..., cursor: _Optional[_Union[_common_pb2.Cursor, _Mapping]] = ..., explanations: _Optional[_Iterable[_Union[Explanation, _Mapping]]] = ..., next_page_token: _Optional[str] = ..., route: _Optional[_Union[_vision_pb2.Route, _Mapping]] = ..., contract: _Optional[_Union[Contract, _Mapping]] = ..., objective: _Optional[str] = ..., guidance: _Optional[_Union[Guidance, _Mapping]] = ...) -> None: ...

class BeginTurnRequest(_message.Message):
    __slots__ = ("goal", "operation_id", "agent", "host", "turn", "todo", "ttl", "log_dir")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    OPERATION_ID_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    HOST_FIELD_NUMBER: _ClassVar[int]
    TURN_FIELD_NUMBER: _ClassVar[int]
    TODO_FIELD_NUMBER: _ClassVar[int]
    TTL_FIELD_NUMBER: _ClassVar[int]
    LOG_DIR_FIELD_NUMBER: _ClassVar[int]
    goal: str
    operation_id: str
    agent: str
    host: Host
    turn: str
    todo: str
    ttl: _duration_pb2.Duration
    log_dir: str
    def __init__(self, goal: _Optional[str] = ..., operation_id: _Optional[str] = ..., agent: _Optional[str] = ..., host: _Optional[_Union[Host, _Mapping]] = ..., turn: _Optional[str] = ..., todo: _Optional[str] = ..., ttl: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., log_dir: _Optional[str] = ...) -> None: ...

class BeginTurnResponse(_message.Message):
    __slots__ = ("receipt", "contract", "idle", "settlement")
    RECEIPT_FIELD_NUMBER: _ClassVar[int]
    CONTRACT_FIELD_NUMBER: _ClassVar[int]
    IDLE_FIELD_NUMBER: _ClassVar[int]
    SETTLEMENT_FIELD_NUMBER: _ClassVar[int]
    receipt: _common_pb2.Receipt
    contract: Contract
    idle: Decision
    settlement: Settlement
    def __init__(self, receipt: _Optional[_Union[_common_pb2.Receipt, _Mapping]] = ..., contract: _Optional[_Union[Contract, _Mapping]] = ..., idle: _Optional[_Union[Decision, _Mapping]] = ..., settlement: _Optional[_Union[Settlement, _Mapping]] = ...) -> None: ...

class RecordResultRequest(_message.Message):
    __slots__ = ("goal", "operation_id", "agent", "turn", "epoch", "result")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    OPERATION_ID_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    TURN_FIELD_NUMBER: _ClassVar[int]
    EPOCH_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    goal: str
    operation_id: str
    agent: str
    turn: str
    epoch: int
    result: TurnResult
    def __init__(self, goal: _Optional[str] = ..., operation_id: _Optional[str] = ..., agent: _Optional[str] = ..., turn: _Optional[str] = ..., epoch: _Optional[int] = ..., result: _Optional[_Union[TurnResult, _Mapping]] = ...) -> None: ...

class RecordResultResponse(_message.Message):
    __slots__ = ("receipt",)
    RECEIPT_FIELD_NUMBER: _ClassVar[int]
    receipt: _common_pb2.Receipt
    def __init__(self, receipt: _Optional[_Union[_common_pb2.Receipt, _Mapping]] = ...) -> None: ...

class ResumeTurnRequest(_message.Message):
    __slots__ = ("goal", "operation_id", "agent", "turn", "ttl")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    OPERATION_ID_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    TURN_FIELD_NUMBER: _ClassVar[int]
    TTL_FIELD_NUMBER: _ClassVar[int]
    goal: str
    operation_id: str
    agent: str
    turn: str
    ttl: _duration_pb2.Duration
    def __init__(self, goal: _Optional[str] = ..., operation_id: _Optional[str] = ..., agent: _Optional[str] = ..., turn: _Optional[str] = ..., ttl: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ...) -> None: ...

class ResumeTurnResponse(_message.Message):
    __slots__ = ("receipt", "contract")
    RECEIPT_FIELD_NUMBER: _ClassVar[int]
    CONTRACT_FIELD_NUMBER: _ClassVar[int]
    receipt: _common_pb2.Receipt
    contract: Contract
    def __init__(self, receipt: _Optional[_Union[_common_pb2.Receipt, _Mapping]] = ..., contract: _Optional[_Union[Contract, _Mapping]] = ...) -> None: ...

class SettleTurnRequest(_message.Message):
    __slots__ = ("goal", "operation_id", "agent", "turn", "epoch", "result", "attestation")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    OPERATION_ID_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    TURN_FIELD_NUMBER: _ClassVar[int]
    EPOCH_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    ATTESTATION_FIELD_NUMBER: _ClassVar[int]
    goal: str
    operation_id: str
    agent: str
    turn: str
    epoch: int
    result: TurnResult
    attestation: _evidence_pb2.Attestation
    def __init__(self, goal: _Optional[str] = ..., operation_id: _Optional[str] = ..., agent: _Optional[str] = ..., turn: _Optional[str] = ..., epoch: _Optional[int] = ..., result: _Optional[_Union[TurnResult, _Mapping]] = ..., attestation: _Optional[_Union[_evidence_pb2.Attestation, _Mapping]] = ...) -> None: ...

class SettleTurnResponse(_message.Message):
    __slots__ = ("receipt", "settlement", "hint")
    RECEIPT_FIELD_NUMBER: _ClassVar[int]
    SETTLEMENT_FIELD_NUMBER: _ClassVar[int]
    HINT_FIELD_NUMBER: _ClassVar[int]
    receipt: _common_pb2.Receipt
    settlement: Settlement
    hint: _scheduler_pb2.Hint
    def __init__(self, receipt: _Optional[_Union[_common_pb2.Receipt, _Mapping]] = ..., settlement: _Optional[_Union[Settlement, _Mapping]] = ..., hint: _Optional[_Union[_scheduler_pb2.Hint, _Mapping]] = ...) -> None: ...

class RerunAgentRequest(_message.Message):
    __slots__ = ("goal", "operation_id", "turn", "epoch", "usage")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    OPERATION_ID_FIELD_NUMBER: _ClassVar[int]
    TURN_FIELD_NUMBER: _ClassVar[int]
    EPOCH_FIELD_NUMBER: _ClassVar[int]
    USAGE_FIELD_NUMBER: _ClassVar[int]
    goal: str
    operation_id: str
    turn: str
    epoch: int
    usage: _budget_pb2.Usage
    def __init__(self, goal: _Optional[str] = ..., operation_id: _Optional[str] = ..., turn: _Optional[str] = ..., epoch: _Optional[int] = ..., usage: _Optional[_Union[_budget_pb2.Usage, _Mapping]] = ...) -> None: ...

class RerunAgentResponse(_message.Message):
    __slots__ = ("receipt", "refused")
    RECEIPT_FIELD_NUMBER: _ClassVar[int]
    REFUSED_FIELD_NUMBER: _ClassVar[int]
    receipt: _common_pb2.Receipt
    refused: str
    def __init__(self, receipt: _Optional[_Union[_common_pb2.Receipt, _Mapping]] = ..., refused: _Optional[str] = ...) -> None: ...

class ReportUsageRequest(_message.Message):
    __slots__ = ("goal", "operation_id", "turn", "usage")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    OPERATION_ID_FIELD_NUMBER: _ClassVar[int]
    TURN_FIELD_NUMBER: _ClassVar[int]
    USAGE_FIELD_NUMBER: _ClassVar[int]
    goal: str
    operation_id: str
    turn: str
    usage: _budget_pb2.Usage
    def __init__(self, goal: _Optional[str] = ..., operation_id: _Optional[str] = ..., turn: _Optional[str] = ..., usage: _Optional[_Union[_budget_pb2.Usage, _Mapping]] = ...) -> None: ...

class ReportUsageResponse(_message.Message):
    __slots__ = ("receipt", "charged")
    RECEIPT_FIELD_NUMBER: _ClassVar[int]
    CHARGED_FIELD_NUMBER: _ClassVar[int]
    receipt: _common_pb2.Receipt
    charged: _budget_pb2.Tally
    def __init__(self, receipt: _Optional[_Union[_common_pb2.Receipt, _Mapping]] = ..., charged: _Optional[_Union[_budget_pb2.Tally, _Mapping]] = ...) -> None: ...

class ServeTurnsRequest(_message.Message):
    __slots__ = ("open", "settle", "next")
    class Open(_message.Message):
        __slots__ = ("goal", "agent", "host", "ttl", "session", "log_dir", "settle")
        GOAL_FIELD_NUMBER: _ClassVar[int]
        AGENT_FIELD_NUMBER: _ClassVar[int]
        HOST_FIELD_NUMBER: _ClassVar[int]
        TTL_FIELD_NUMBER: _ClassVar[int]
        SESSION_FIELD_NUMBER: _ClassVar[int]
        LOG_DIR_FIELD_NUMBER: _ClassVar[int]
        SETTLE_FIELD_NUMBER: _ClassVar[int]
        goal: str
        agent: str
        host: Host
        ttl: _duration_pb2.Duration
        session: str
        log_dir: str
        settle: ServeTurnsRequest.Settle
        def __init__(self, goal: _Optional[str] = ..., agent: _Optional[str] = ..., host: _Optional[_Union[Host, _Mapping]] = ..., ttl: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., session: _Optional[str] = ..., log_dir: _Optional[str] = ..., settle: _Optional[_Union[ServeTurnsRequest.Settle, _Mapping]] = ...) -> None: ...
    class Settle(_message.Message):
        __slots__ = ("turn", "epoch", "result", "attestation", "last")
        TURN_FIELD_NUMBER: _ClassVar[int]
        EPOCH_FIELD_NUMBER: _ClassVar[int]
        RESULT_FIELD_NUMBER: _ClassVar[int]
        ATTESTATION_FIELD_NUMBER: _ClassVar[int]
        LAST_FIELD_NUMBER: _ClassVar[int]
        turn: str
        epoch: int
        result: TurnResult
        attestation: _evidence_pb2.Attestation
        last: bool
        def __init__(self, turn: _Optional[str] = ..., epoch: _Optional[int] = ..., result: _Optional[_Union[TurnResult, _Mapping]] = ..., attestation: _Optional[_Union[_evidence_pb2.Attestation, _Mapping]] = ..., last: bool = ...) -> None: ...
    class Next(_message.Message):
        __slots__ = ()
        def __init__(self) -> None: ...
    OPEN_FIELD_NUMBER: _ClassVar[int]
    SETTLE_FIELD_NUMBER: _ClassVar[int]
    NEXT_FIELD_NUMBER: _ClassVar[int]
    open: ServeTurnsRequest.Open
    settle: ServeTurnsRequest.Settle
    next: ServeTurnsRequest.Next
    def __init__(self, open: _Optional[_Union[ServeTurnsRequest.Open, _Mapping]] = ..., settle: _Optional[_Union[ServeTurnsRequest.Settle, _Mapping]] = ..., next: _Optional[_Union[ServeTurnsRequest.Next, _Mapping]] = ...) -> None: ...

class Refusal(_message.Message):
    __slots__ = ("reason", "message")
    REASON_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    reason: _common_pb2.Reason
    message: str
    def __init__(self, reason: _Optional[_Union[_common_pb2.Reason, str]] = ..., message: _Optional[str] = ...) -> None: ...

class ServeTurnsResponse(_message.Message):
    __slots__ = ("settlement", "refusal", "contract", "idle")
    SETTLEMENT_FIELD_NUMBER: _ClassVar[int]
    REFUSAL_FIELD_NUMBER: _ClassVar[int]
    CONTRACT_FIELD_NUMBER: _ClassVar[int]
    IDLE_FIELD_NUMBER: _ClassVar[int]
    settlement: Settlement
    refusal: Refusal
    contract: Contract
    idle: Decision
    def __init__(self, settlement: _Optional[_Union[Settlement, _Mapping]] = ..., refusal: _Optional[_Union[Refusal, _Mapping]] = ..., contract: _Optional[_Union[Contract, _Mapping]] = ..., idle: _Optional[_Union[Decision, _Mapping]] = ...) -> None: ...

class GetTurnRequest(_message.Message):
    __slots__ = ("goal", "turn")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    TURN_FIELD_NUMBER: _ClassVar[int]
    goal: str
    turn: str
    def __init__(self, goal: _Optional[str] = ..., turn: _Optional[str] = ...) -> None: ...

class GetTurnResponse(_message.Message):
    __slots__ = ("turn", "contract")
    TURN_FIELD_NUMBER: _ClassVar[int]
    CONTRACT_FIELD_NUMBER: _ClassVar[int]
    turn: Turn
    contract: Contract
    def __init__(self, turn: _Optional[_Union[Turn, _Mapping]] = ..., contract: _Optional[_Union[Contract, _Mapping]] = ...) -> None: ...

class PrepareEffectRequest(_message.Message):
    __slots__ = ("goal", "operation_id", "fence", "ref", "readback", "host_reads_back")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    OPERATION_ID_FIELD_NUMBER: _ClassVar[int]
    FENCE_FIELD_NUMBER: _ClassVar[int]
    REF_FIELD_NUMBER: _ClassVar[int]
    READBACK_FIELD_NUMBER: _ClassVar[int]
    HOST_READS_BACK_FIELD_NUMBER: _ClassVar[int]
    goal: str
    operation_id: str
    fence: _lease_pb2.Fence
    ref: str
    readback: str
    host_reads_back: bool
    def __init__(self, goal: _Optional[str] = ..., operation_id: _Optional[str] = ..., fence: _Optional[_Union[_lease_pb2.Fence, _Mapping]] = ..., ref: _Optional[str] = ..., readback: _Optional[str] = ..., host_reads_back: bool = ...) -> None: ...

class PrepareEffectResponse(_message.Message):
    __slots__ = ("receipt", "effect")
    RECEIPT_FIELD_NUMBER: _ClassVar[int]
    EFFECT_FIELD_NUMBER: _ClassVar[int]
    receipt: _common_pb2.Receipt
    effect: _evidence_pb2.Effect
    def __init__(self, receipt: _Optional[_Union[_common_pb2.Receipt, _Mapping]] = ..., effect: _Optional[_Union[_evidence_pb2.Effect, _Mapping]] = ...) -> None: ...

class ResolveEffectRequest(_message.Message):
    __slots__ = ("goal", "operation_id", "ref", "state", "payload", "epoch")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    OPERATION_ID_FIELD_NUMBER: _ClassVar[int]
    REF_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    PAYLOAD_FIELD_NUMBER: _ClassVar[int]
    EPOCH_FIELD_NUMBER: _ClassVar[int]
    goal: str
    operation_id: str
    ref: str
    state: _evidence_pb2.EffectState
    payload: str
    epoch: int
    def __init__(self, goal: _Optional[str] = ..., operation_id: _Optional[str] = ..., ref: _Optional[str] = ..., state: _Optional[_Union[_evidence_pb2.EffectState, str]] = ..., payload: _Optional[str] = ..., epoch: _Optional[int] = ...) -> None: ...

class ResolveEffectResponse(_message.Message):
    __slots__ = ("receipt", "effect")
    RECEIPT_FIELD_NUMBER: _ClassVar[int]
    EFFECT_FIELD_NUMBER: _ClassVar[int]
    receipt: _common_pb2.Receipt
    effect: _evidence_pb2.Effect
    def __init__(self, receipt: _Optional[_Union[_common_pb2.Receipt, _Mapping]] = ..., effect: _Optional[_Union[_evidence_pb2.Effect, _Mapping]] = ...) -> None: ...

class GetEffectRequest(_message.Message):
    __slots__ = ("goal", "ref")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    REF_FIELD_NUMBER: _ClassVar[int]
    goal: str
    ref: str
    def __init__(self, goal: _Optional[str] = ..., ref: _Optional[str] = ...) -> None: ...

class GetEffectResponse(_message.Message):
    __slots__ = ("effect",)
    EFFECT_FIELD_NUMBER: _ClassVar[int]
    effect: _evidence_pb2.Effect
    def __init__(self, effect: _Optional[_Union[_evidence_pb2.Effect, _Mapping]] = ...) -> None: ...
