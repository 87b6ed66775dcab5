import datetime

from google.protobuf import duration_pb2 as _duration_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from rota.v1 import branch_pb2 as _branch_pb2
from rota.v1 import budget_pb2 as _budget_pb2
from rota.v1 import common_pb2 as _common_pb2
from rota.v1 import evidence_pb2 as _evidence_pb2
from rota.v1 import intent_pb2 as _intent_pb2
from rota.v1 import lease_pb2 as _lease_pb2
from rota.v1 import scheduler_pb2 as _scheduler_pb2
from rota.v1 import turn_pb2 as _turn_pb2
from rota.v1 import vision_pb2 as _vision_pb2
from rota.v1 import work_pb2 as _work_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class GoalState(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    GOAL_STATE_UNSPECIFIED: _ClassVar[GoalState]
    GOAL_STATE_ACTIVE: _ClassVar[GoalState]
    GOAL_STATE_STOPPED: _ClassVar[GoalState]

class Onboarding(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    ONBOARDING_UNSPECIFIED: _ClassVar[Onboarding]
    ONBOARDING_REGISTERED: _ClassVar[Onboarding]
    ONBOARDING_AGENTS_READY: _ClassVar[Onboarding]
    ONBOARDING_TIMER_INSTALLED: _ClassVar[Onboarding]
    ONBOARDING_TICK_VERIFIED: _ClassVar[Onboarding]

class EventKind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    EVENT_KIND_UNSPECIFIED: _ClassVar[EventKind]
    EVENT_KIND_PLAN_APPLIED: _ClassVar[EventKind]
    EVENT_KIND_GOAL_UPDATED: _ClassVar[EventKind]
    EVENT_KIND_GOAL_DELETED: _ClassVar[EventKind]
    EVENT_KIND_AGENT_ADDED: _ClassVar[EventKind]
    EVENT_KIND_AGENT_REMOVED: _ClassVar[EventKind]
    EVENT_KIND_TODO_ADDED: _ClassVar[EventKind]
    EVENT_KIND_TODO_EDITED: _ClassVar[EventKind]
    EVENT_KIND_TODO_CLAIMED: _ClassVar[EventKind]
    EVENT_KIND_TODO_UNCLAIMED: _ClassVar[EventKind]
    EVENT_KIND_TODO_COMPLETED: _ClassVar[EventKind]
    EVENT_KIND_TODO_BLOCKED: _ClassVar[EventKind]
    EVENT_KIND_TODO_DEFERRED: _ClassVar[EventKind]
    EVENT_KIND_TODO_RESUMABLE: _ClassVar[EventKind]
    EVENT_KIND_TODO_REOPENED: _ClassVar[EventKind]
    EVENT_KIND_TODO_SUPERSEDED: _ClassVar[EventKind]
    EVENT_KIND_TODO_CLOSED: _ClassVar[EventKind]
    EVENT_KIND_TODO_ROLLED_BACK: _ClassVar[EventKind]
    EVENT_KIND_LEASE_ACQUIRED: _ClassVar[EventKind]
    EVENT_KIND_LEASE_ENDED: _ClassVar[EventKind]
    EVENT_KIND_TURN_BEGUN: _ClassVar[EventKind]
    EVENT_KIND_TURN_RECORDED: _ClassVar[EventKind]
    EVENT_KIND_TURN_RESUMED: _ClassVar[EventKind]
    EVENT_KIND_TURN_SETTLED: _ClassVar[EventKind]
    EVENT_KIND_TURN_FAILED: _ClassVar[EventKind]
    EVENT_KIND_TURN_ABANDONED: _ClassVar[EventKind]
    EVENT_KIND_OBLIGATION_OPENED: _ClassVar[EventKind]
    EVENT_KIND_OBLIGATION_SETTLED: _ClassVar[EventKind]
    EVENT_KIND_OBLIGATION_ESCALATED: _ClassVar[EventKind]
    EVENT_KIND_GATE_OPENED: _ClassVar[EventKind]
    EVENT_KIND_GATE_APPROVED: _ClassVar[EventKind]
    EVENT_KIND_GATE_REJECTED: _ClassVar[EventKind]
    EVENT_KIND_MONITOR_CHANGED: _ClassVar[EventKind]
    EVENT_KIND_SIGNAL_RAISED: _ClassVar[EventKind]
    EVENT_KIND_EFFECT_PREPARED: _ClassVar[EventKind]
    EVENT_KIND_EFFECT_RESOLVED: _ClassVar[EventKind]
    EVENT_KIND_HINT_ACKNOWLEDGED: _ClassVar[EventKind]
    EVENT_KIND_HINT_FAILED: _ClassVar[EventKind]
    EVENT_KIND_REQUEST_SENT: _ClassVar[EventKind]
    EVENT_KIND_REQUEST_ANSWERED: _ClassVar[EventKind]
    EVENT_KIND_REQUEST_REVISED: _ClassVar[EventKind]
    EVENT_KIND_REQUEST_CANCELLED: _ClassVar[EventKind]
    EVENT_KIND_VISION_WRITTEN: _ClassVar[EventKind]
    EVENT_KIND_DREAM_PROPOSED: _ClassVar[EventKind]
    EVENT_KIND_ACCEPTANCE_TESTED: _ClassVar[EventKind]
    EVENT_KIND_INTENT_CHANGED: _ClassVar[EventKind]
    EVENT_KIND_INTENT_ADOPTED: _ClassVar[EventKind]
    EVENT_KIND_AMENDMENT_PROPOSED: _ClassVar[EventKind]
    EVENT_KIND_AMENDMENT_VERIFIED: _ClassVar[EventKind]
    EVENT_KIND_AMENDMENT_COMMITTED: _ClassVar[EventKind]
    EVENT_KIND_AMENDMENT_ENDED: _ClassVar[EventKind]
    EVENT_KIND_SOURCE_CHECKED: _ClassVar[EventKind]
    EVENT_KIND_BRANCH_CHANGED: _ClassVar[EventKind]
    EVENT_KIND_BASE_CHECKED: _ClassVar[EventKind]
    EVENT_KIND_AGENT_RERUN: _ClassVar[EventKind]
    EVENT_KIND_USAGE_REPORTED: _ClassVar[EventKind]
GOAL_STATE_UNSPECIFIED: GoalState
GOAL_STATE_ACTIVE: GoalState
GOAL_STATE_STOPPED: GoalState
ONBOARDING_UNSPECIFIED: Onboarding
ONBOARDING_REGISTERED: Onboarding
ONBOARDING_AGENTS_READY: Onboarding
ONBOARDING_TIMER_INSTALLED: Onboarding
ONBOARDING_TICK_VERIFIED: Onboarding
EVENT_KIND_UNSPECIFIED: EventKind
EVENT_KIND_PLAN_APPLIED: EventKind
EVENT_KIND_GOAL_UPDATED: EventKind
EVENT_KIND_GOAL_DELETED: EventKind
EVENT_KIND_AGENT_ADDED: EventKind
EVENT_KIND_AGENT_REMOVED: EventKind
EVENT_KIND_TODO_ADDED: EventKind
EVENT_KIND_TODO_EDITED: EventKind
EVENT_KIND_TODO_CLAIMED: EventKind
EVENT_KIND_TODO_UNCLAIMED: EventKind
EVENT_KIND_TODO_COMPLETED: EventKind
EVENT_KIND_TODO_BLOCKED: EventKind
EVENT_KIND_TODO_DEFERRED: EventKind
EVENT_KIND_TODO_RESUMABLE: EventKind
EVENT_KIND_TODO_REOPENED: EventKind
EVENT_KIND_TODO_SUPERSEDED: EventKind
EVENT_KIND_TODO_CLOSED: EventKind
EVENT_KIND_TODO_ROLLED_BACK: EventKind
EVENT_KIND_LEASE_ACQUIRED: EventKind
EVENT_KIND_LEASE_ENDED: EventKind
EVENT_KIND_TURN_BEGUN: EventKind
EVENT_KIND_TURN_RECORDED: EventKind
EVENT_KIND_TURN_RESUMED: EventKind
EVENT_KIND_TURN_SETTLED: EventKind
EVENT_KIND_TURN_FAILED: EventKind
EVENT_KIND_TURN_ABANDONED: EventKind
EVENT_KIND_OBLIGATION_OPENED: EventKind
EVENT_KIND_OBLIGATION_SETTLED: EventKind
EVENT_KIND_OBLIGATION_ESCALATED: EventKind
EVENT_KIND_GATE_OPENED: EventKind
EVENT_KIND_GATE_APPROVED: EventKind
EVENT_KIND_GATE_REJECTED: EventKind
EVENT_KIND_MONITOR_CHANGED: EventKind
EVENT_KIND_SIGNAL_RAISED: EventKind
EVENT_KIND_EFFECT_PREPARED: EventKind
EVENT_KIND_EFFECT_RESOLVED: EventKind
EVENT_KIND_HINT_ACKNOWLEDGED: EventKind
EVENT_KIND_HINT_FAILED: EventKind
EVENT_KIND_REQUEST_SENT: EventKind
EVENT_KIND_REQUEST_ANSWERED: EventKind
EVENT_KIND_REQUEST_REVISED: EventKind
EVENT_KIND_REQUEST_CANCELLED: EventKind
EVENT_KIND_VISION_WRITTEN: EventKind
EVENT_KIND_DREAM_PROPOSED: EventKind
EVENT_KIND_ACCEPTANCE_TESTED: EventKind
EVENT_KIND_INTENT_CHANGED: EventKind
EVENT_KIND_INTENT_ADOPTED: EventKind
EVENT_KIND_AMENDMENT_PROPOSED: EventKind
EVENT_KIND_AMENDMENT_VERIFIED: EventKind
EVENT_KIND_AMENDMENT_COMMITTED: EventKind
EVENT_KIND_AMENDMENT_ENDED: EventKind
EVENT_KIND_SOURCE_CHECKED: EventKind
EVENT_KIND_BRANCH_CHANGED: EventKind
EVENT_KIND_BASE_CHECKED: EventKind
EVENT_KIND_AGENT_RERUN: EventKind
EVENT_KIND_USAGE_REPORTED: EventKind

class Policy(_message.Message):
    __slots__ = ("turn_timeout", "check_timeout", "retry_delay", "claim_timeout", "stalled_turns", "todo_turns", "abandoned_turns", "hint_retry_delay", "share_output", "replan_turns", "vision_chars")
    TURN_TIMEOUT_FIELD_NUMBER: _ClassVar[int]
    CHECK_TIMEOUT_FIELD_NUMBER: _ClassVar[int]
    RETRY_DELAY_FIELD_NUMBER: _ClassVar[int]
    CLAIM_TIMEOUT_FIELD_NUMBER: _ClassVar[int]
    STALLED_TURNS_FIELD_NUMBER: _ClassVar[int]
    TODO_TURNS_FIELD_NUMBER: _ClassVar[int]
    ABANDONED_TURNS_FIELD_NUMBER: _ClassVar[int]
    HINT_RETRY_DELAY_FIELD_NUMBER: _ClassVar[int]
    SHARE_OUTPUT_FIELD_NUMBER: _ClassVar[int]
    REPLAN_TURNS_FIELD_NUMBER: _ClassVar[int]
    VISION_CHARS_FIELD_NUMBER: _ClassVar[int]
    turn_timeout: _duration_pb2.Duration
    check_timeout: _duration_pb2.Duration
    retry_delay: _duration_pb2.Duration
    claim_timeout: _duration_pb2.Duration
    stalled_turns: int
    todo_turns: int
    abandoned_turns: int
    hint_retry_delay: _duration_pb2.Duration
    share_output: bool
    replan_turns: int
    vision_chars: int
    def __init__(self, turn_timeout: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., check_timeout: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., retry_delay: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., claim_timeout: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., stalled_turns: _Optional[int] = ..., todo_turns: _Optional[int] = ..., abandoned_turns: _Optional[int] = ..., hint_retry_delay: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., share_output: bool = ..., replan_turns: _Optional[int] = ..., vision_chars: _Optional[int] = ...) -> None: ...

class Goal(_message.Message):
    __slots__ = ("id", "objective", "check", "checks", "budget", "policy", "acceptance", "intent", "reading", "context_provider", "worktree", "setup", "caches", "landing", "state", "automation_off", "incarnation", "created_at", "basis")
    ID_FIELD_NUMBER: _ClassVar[int]
    OBJECTIVE_FIELD_NUMBER: _ClassVar[int]
    CHECK_FIELD_NUMBER: _ClassVar[int]
    CHECKS_FIELD_NUMBER: _ClassVar[int]
    BUDGET_FIELD_NUMBER: _ClassVar[int]
    POLICY_FIELD_NUMBER: _ClassVar[int]
    ACCEPTANCE_FIELD_NUMBER: _ClassVar[int]
    INTENT_FIELD_NUMBER: _ClassVar[int]
    READING_FIELD_NUMBER: _ClassVar[int]
    CONTEXT_PROVIDER_FIELD_NUMBER: _ClassVar[int]
    WORKTREE_FIELD_NUMBER: _ClassVar[int]
    SETUP_FIELD_NUMBER: _ClassVar[int]
    CACHES_FIELD_NUMBER: _ClassVar[int]
    LANDING_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    AUTOMATION_OFF_FIELD_NUMBER: _ClassVar[int]
    INCARNATION_FIELD_NUMBER: _ClassVar[int]
    CREATED_AT_FIELD_NUMBER: _ClassVar[int]
    BASIS_FIELD_NUMBER: _ClassVar[int]
    id: str
    objective: str
    check: str
    checks: _containers.RepeatedCompositeFieldContainer[_evidence_pb2.Check]
    budget: _budget_pb2.Budget
    policy: Policy
    acceptance: _containers.RepeatedCompositeFieldContainer[_intent_pb2.Condition]
    intent: _intent_pb2.Intent
    reading: _containers.RepeatedCompositeFieldContainer[_intent_pb2.Reading]
    context_provider: str
    worktree: bool
    setup: str
    caches: _containers.RepeatedScalarFieldContainer[str]
    landing: _branch_pb2.LandingPolicy
    state: GoalState
    automation_off: bool
    incarnation: int
    created_at: _timestamp_pb2.Timestamp
    basis: _intent_pb2.Basis
    def __init__(self, id: _Optional[str] = ..., objective: _Optional[str] = ..., check: _Optional[str] = ..., checks: _Optional[_Iterable[_Union[_evidence_pb2.Check, _Mapping]]] = ..., budget: _Optional[_Union[_budget_pb2.Budget, _Mapping]] = ..., policy: _Optional[_Union[Policy, _Mapping]] = ..., acceptance: _Optional[_Iterable[_Union[_intent_pb2.Condition, _Mapping]]] = ..., intent: _Optional[_Union[_intent_pb2.Intent, _Mapping]] = ..., reading: _Optional[_Iterable[_Union[_intent_pb2.Reading, _Mapping]]] = ..., context_provider: _Optional[str] = ..., worktree: bool = ..., setup: _Optional[str] = ..., caches: _Optional[_Iterable[str]] = ..., landing: _Optional[_Union[_branch_pb2.LandingPolicy, _Mapping]] = ..., state: _Optional[_Union[GoalState, str]] = ..., automation_off: bool = ..., incarnation: _Optional[int] = ..., created_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., basis: _Optional[_Union[_intent_pb2.Basis, _Mapping]] = ...) -> None: ...

class Agent(_message.Message):
    __slots__ = ("id", "host", "budget", "registered", "preset", "tier")
    ID_FIELD_NUMBER: _ClassVar[int]
    HOST_FIELD_NUMBER: _ClassVar[int]
    BUDGET_FIELD_NUMBER: _ClassVar[int]
    REGISTERED_FIELD_NUMBER: _ClassVar[int]
    PRESET_FIELD_NUMBER: _ClassVar[int]
    TIER_FIELD_NUMBER: _ClassVar[int]
    id: str
    host: _turn_pb2.Host
    budget: _budget_pb2.Budget
    registered: int
    preset: _vision_pb2.Vision
    tier: int
    def __init__(self, id: _Optional[str] = ..., host: _Optional[_Union[_turn_pb2.Host, _Mapping]] = ..., budget: _Optional[_Union[_budget_pb2.Budget, _Mapping]] = ..., registered: _Optional[int] = ..., preset: _Optional[_Union[_vision_pb2.Vision, _Mapping]] = ..., tier: _Optional[int] = ...) -> None: ...

class Plan(_message.Message):
    __slots__ = ("goal", "agents", "todos")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    AGENTS_FIELD_NUMBER: _ClassVar[int]
    TODOS_FIELD_NUMBER: _ClassVar[int]
    goal: Goal
    agents: _containers.RepeatedCompositeFieldContainer[Agent]
    todos: _containers.RepeatedCompositeFieldContainer[_work_pb2.TodoSpec]
    def __init__(self, goal: _Optional[_Union[Goal, _Mapping]] = ..., agents: _Optional[_Iterable[_Union[Agent, _Mapping]]] = ..., todos: _Optional[_Iterable[_Union[_work_pb2.TodoSpec, _Mapping]]] = ...) -> None: ...

class ApplyPlanRequest(_message.Message):
    __slots__ = ("operation_id", "plan", "dry_run", "checkout", "lands")
    OPERATION_ID_FIELD_NUMBER: _ClassVar[int]
    PLAN_FIELD_NUMBER: _ClassVar[int]
    DRY_RUN_FIELD_NUMBER: _ClassVar[int]
    CHECKOUT_FIELD_NUMBER: _ClassVar[int]
    LANDS_FIELD_NUMBER: _ClassVar[int]
    operation_id: str
    plan: Plan
    dry_run: bool
    checkout: _branch_pb2.Checkout
    lands: bool
    def __init__(self, operation_id: _Optional[str] = ..., plan: _Optional[_Union[Plan, _Mapping]] = ..., dry_run: bool = ..., checkout: _Optional[_Union[_branch_pb2.Checkout, _Mapping]] = ..., lands: bool = ...) -> None: ...

class ApplyPlanResponse(_message.Message):
    __slots__ = ("receipt", "created", "goal_changed", "agents_added", "agents_changed", "todos_added", "todos_changed", "todos_withdrawn", "todos_kept")
    class Changes(_message.Message):
        __slots__ = ("count", "ids")
        COUNT_FIELD_NUMBER: _ClassVar[int]
        IDS_FIELD_NUMBER: _ClassVar[int]
        count: int
        ids: _containers.RepeatedScalarFieldContainer[str]
        def __init__(self, count: _Optional[int] = ..., ids: _Optional[_Iterable[str]] = ...) -> None: ...
    RECEIPT_FIELD_NUMBER: _ClassVar[int]
    CREATED_FIELD_NUMBER: _ClassVar[int]
    GOAL_CHANGED_FIELD_NUMBER: _ClassVar[int]
    AGENTS_ADDED_FIELD_NUMBER: _ClassVar[int]
    AGENTS_CHANGED_FIELD_NUMBER: _ClassVar[int]
    TODOS_ADDED_FIELD_NUMBER: _ClassVar[int]
    TODOS_CHANGED_FIELD_NUMBER: _ClassVar[int]
    TODOS_WITHDRAWN_FIELD_NUMBER: _ClassVar[int]
    TODOS_KEPT_FIELD_NUMBER: _ClassVar[int]
    receipt: _common_pb2.Receipt
    created: bool
    goal_changed: bool
    agents_added: ApplyPlanResponse.Changes
    agents_changed: ApplyPlanResponse.Changes
    todos_added: ApplyPlanResponse.Changes
    todos_changed: ApplyPlanResponse.Changes
    todos_withdrawn: ApplyPlanResponse.Changes
    todos_kept: ApplyPlanResponse.Changes
    def __init__(self, receipt: _Optional[_Union[_common_pb2.Receipt, _Mapping]] = ..., created: bool = ..., goal_changed: bool = ..., agents_added: _Optional[_Union[ApplyPlanResponse.Changes, _Mapping]] = ..., agents_changed: _Optional[_Union[ApplyPlanResponse.Changes, _Mapping]] = ..., todos_added: _Optional[_Union[ApplyPlanResponse.Changes, _Mapping]] = ..., todos_changed: _Optional[_Union[ApplyPlanResponse.Changes, _Mapping]] = ..., todos_withdrawn: _Optional[_Union[ApplyPlanResponse.Changes, _Mapping]] = ..., todos_kept: _Optional[_Union[ApplyPlanResponse.Changes, _Mapping]] = ...) -> None: ...

class ListGoalsRequest(_message.Message):
    __slots__ = ("page",)
    PAGE_FIELD_NUMBER: _ClassVar[int]
    page: _common_pb2.Page
    def __init__(self, page: _Optional[_Union[_common_pb2.Page, _Mapping]] = ...) -> None: ...

class ListGoalsResponse(_message.Message):
    __slots__ = ("goals", "next_page_token")
    GOALS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    goals: _containers.RepeatedCompositeFieldContainer[Goal]
    next_page_token: str
    def __init__(self, goals: _Optional[_Iterable[_Union[Goal, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class Progress(_message.Message):
    __slots__ = ("ready", "running", "waiting", "gated", "retrying", "held", "blocked", "deferred", "watching", "verified", "unverified", "closed", "left_branch")
    READY_FIELD_NUMBER: _ClassVar[int]
    RUNNING_FIELD_NUMBER: _ClassVar[int]
    WAITING_FIELD_NUMBER: _ClassVar[int]
    GATED_FIELD_NUMBER: _ClassVar[int]
    RETRYING_FIELD_NUMBER: _ClassVar[int]
    HELD_FIELD_NUMBER: _ClassVar[int]
    BLOCKED_FIELD_NUMBER: _ClassVar[int]
    DEFERRED_FIELD_NUMBER: _ClassVar[int]
    WATCHING_FIELD_NUMBER: _ClassVar[int]
    VERIFIED_FIELD_NUMBER: _ClassVar[int]
    UNVERIFIED_FIELD_NUMBER: _ClassVar[int]
    CLOSED_FIELD_NUMBER: _ClassVar[int]
    LEFT_BRANCH_FIELD_NUMBER: _ClassVar[int]
    ready: int
    running: int
    waiting: int
    gated: int
    retrying: int
    held: int
    blocked: int
    deferred: int
    watching: int
    verified: int
    unverified: int
    closed: int
    left_branch: int
    def __init__(self, ready: _Optional[int] = ..., running: _Optional[int] = ..., waiting: _Optional[int] = ..., gated: _Optional[int] = ..., retrying: _Optional[int] = ..., held: _Optional[int] = ..., blocked: _Optional[int] = ..., deferred: _Optional[int] = ..., watching: _Optional[int] = ..., verified: _Optional[int] = ..., unverified: _Optional[int] = ..., closed: _Optional[int] = ..., left_branch: _Optional[int] = ...) -> None: ...

class AgentStatus(_message.Message):
    __slots__ = ("agent", "decision", "spend")
    AGENT_FIELD_NUMBER: _ClassVar[int]
    DECISION_FIELD_NUMBER: _ClassVar[int]
    SPEND_FIELD_NUMBER: _ClassVar[int]
    agent: Agent
    decision: _turn_pb2.Decision
    spend: _budget_pb2.Spend
    def __init__(self, agent: _Optional[_Union[Agent, _Mapping]] = ..., decision: _Optional[_Union[_turn_pb2.Decision, _Mapping]] = ..., spend: _Optional[_Union[_budget_pb2.Spend, _Mapping]] = ...) -> None: ...

class GetStatusRequest(_message.Message):
    __slots__ = ("goal",)
    GOAL_FIELD_NUMBER: _ClassVar[int]
    goal: str
    def __init__(self, goal: _Optional[str] = ...) -> None: ...

class GetStatusResponse(_message.Message):
    __slots__ = ("goal", "outlook", "onboarding", "progress", "spend", "attention", "more_attention", "agents", "agent_count", "leases", "obligations", "cursor", "route", "requirements", "branch")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    OUTLOOK_FIELD_NUMBER: _ClassVar[int]
    ONBOARDING_FIELD_NUMBER: _ClassVar[int]
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    SPEND_FIELD_NUMBER: _ClassVar[int]
    ATTENTION_FIELD_NUMBER: _ClassVar[int]
    MORE_ATTENTION_FIELD_NUMBER: _ClassVar[int]
    AGENTS_FIELD_NUMBER: _ClassVar[int]
    AGENT_COUNT_FIELD_NUMBER: _ClassVar[int]
    LEASES_FIELD_NUMBER: _ClassVar[int]
    OBLIGATIONS_FIELD_NUMBER: _ClassVar[int]
    CURSOR_FIELD_NUMBER: _ClassVar[int]
    ROUTE_FIELD_NUMBER: _ClassVar[int]
    REQUIREMENTS_FIELD_NUMBER: _ClassVar[int]
    BRANCH_FIELD_NUMBER: _ClassVar[int]
    goal: Goal
    outlook: _turn_pb2.Outlook
    onboarding: Onboarding
    progress: Progress
    spend: _budget_pb2.Spend
    attention: _containers.RepeatedCompositeFieldContainer[_scheduler_pb2.Attention]
    more_attention: bool
    agents: _containers.RepeatedCompositeFieldContainer[AgentStatus]
    agent_count: int
    leases: _containers.RepeatedCompositeFieldContainer[_lease_pb2.Lease]
    obligations: _containers.RepeatedCompositeFieldContainer[_work_pb2.Obligation]
    cursor: _common_pb2.Cursor
    route: _vision_pb2.Route
    requirements: _containers.RepeatedCompositeFieldContainer[_intent_pb2.Requirement]
    branch: _branch_pb2.Branch
    def __init__(self, goal: _Optional[_Union[Goal, _Mapping]] = ..., outlook: _Optional[_Union[_turn_pb2.Outlook, str]] = ..., onboarding: _Optional[_Union[Onboarding, str]] = ..., progress: _Optional[_Union[Progress, _Mapping]] = ..., spend: _Optional[_Union[_budget_pb2.Spend, _Mapping]] = ..., attention: _Optional[_Iterable[_Union[_scheduler_pb2.Attention, _Mapping]]] = ..., more_attention: bool = ..., agents: _Optional[_Iterable[_Union[AgentStatus, _Mapping]]] = ..., agent_count: _Optional[int] = ..., leases: _Optional[_Iterable[_Union[_lease_pb2.Lease, _Mapping]]] = ..., obligations: _Optional[_Iterable[_Union[_work_pb2.Obligation, _Mapping]]] = ..., cursor: _Optional[_Union[_common_pb2.Cursor, _Mapping]] = ..., route: _Optional[_Union[_vision_pb2.Route, _Mapping]] = ..., requirements: _Optional[_Iterable[_Union[_intent_pb2.Requirement, _Mapping]]] = ..., branch: _Optional[_Union[_branch_pb2.Branch, _Mapping]] = ...) -> None: ...

class UpdateGoalRequest(_message.Message):
    __slots__ = ("goal", "operation_id", "state", "automation_off", "budget", "removed_limits")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    OPERATION_ID_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    AUTOMATION_OFF_FIELD_NUMBER: _ClassVar[int]
    BUDGET_FIELD_NUMBER: _ClassVar[int]
    REMOVED_LIMITS_FIELD_NUMBER: _ClassVar[int]
    goal: str
    operation_id: str
    state: GoalState
    automation_off: bool
    budget: _budget_pb2.Budget
    removed_limits: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, goal: _Optional[str] = ..., operation_id: _Optional[str] = ..., state: _Optional[_Union[GoalState, str]] = ..., automation_off: bool = ..., budget: _Optional[_Union[_budget_pb2.Budget, _Mapping]] = ..., removed_limits: _Optional[_Iterable[str]] = ...) -> None: ...

class UpdateGoalResponse(_message.Message):
    __slots__ = ("receipt", "goal")
    RECEIPT_FIELD_NUMBER: _ClassVar[int]
    GOAL_FIELD_NUMBER: _ClassVar[int]
    receipt: _common_pb2.Receipt
    goal: Goal
    def __init__(self, receipt: _Optional[_Union[_common_pb2.Receipt, _Mapping]] = ..., goal: _Optional[_Union[Goal, _Mapping]] = ...) -> None: ...

class DeleteGoalRequest(_message.Message):
    __slots__ = ("goal", "operation_id")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    OPERATION_ID_FIELD_NUMBER: _ClassVar[int]
    goal: str
    operation_id: str
    def __init__(self, goal: _Optional[str] = ..., operation_id: _Optional[str] = ...) -> None: ...

class DeleteGoalResponse(_message.Message):
    __slots__ = ("receipt",)
    RECEIPT_FIELD_NUMBER: _ClassVar[int]
    receipt: _common_pb2.Receipt
    def __init__(self, receipt: _Optional[_Union[_common_pb2.Receipt, _Mapping]] = ...) -> None: ...

class AddAgentRequest(_message.Message):
    __slots__ = ("goal", "operation_id", "agent")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    OPERATION_ID_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    goal: str
    operation_id: str
    agent: Agent
    def __init__(self, goal: _Optional[str] = ..., operation_id: _Optional[str] = ..., agent: _Optional[_Union[Agent, _Mapping]] = ...) -> None: ...

class AddAgentResponse(_message.Message):
    __slots__ = ("receipt", "agent")
    RECEIPT_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    receipt: _common_pb2.Receipt
    agent: Agent
    def __init__(self, receipt: _Optional[_Union[_common_pb2.Receipt, _Mapping]] = ..., agent: _Optional[_Union[Agent, _Mapping]] = ...) -> None: ...

class RemoveAgentRequest(_message.Message):
    __slots__ = ("goal", "operation_id", "agent")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    OPERATION_ID_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    goal: str
    operation_id: str
    agent: str
    def __init__(self, goal: _Optional[str] = ..., operation_id: _Optional[str] = ..., agent: _Optional[str] = ...) -> None: ...

class RemoveAgentResponse(_message.Message):
    __slots__ = ("receipt",)
    RECEIPT_FIELD_NUMBER: _ClassVar[int]
    receipt: _common_pb2.Receipt
    def __init__(self, receipt: _Optional[_Union[_common_pb2.Receipt, _Mapping]] = ...) -> None: ...

class ListAgentsRequest(_message.Message):
    __slots__ = ("goal", "page", "agent")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    PAGE_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    goal: str
    page: _common_pb2.Page
    agent: str
    def __init__(self, goal: _Optional[str] = ..., page: _Optional[_Union[_common_pb2.Page, _Mapping]] = ..., agent: _Optional[str] = ...) -> None: ...

class ListAgentsResponse(_message.Message):
    __slots__ = ("agents", "next_page_token", "cursor")
    AGENTS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    CURSOR_FIELD_NUMBER: _ClassVar[int]
    agents: _containers.RepeatedCompositeFieldContainer[AgentStatus]
    next_page_token: str
    cursor: _common_pb2.Cursor
    def __init__(self, agents: _Optional[_Iterable[_Union[AgentStatus, _Mapping]]] = ..., next_page_token: _Optional[str] = ..., cursor: _Optional[_Union[_common_pb2.Cursor, _Mapping]] = ...) -> None: ...

class Event(_message.Message):
    __slots__ = ("kind", "todo", "agent", "turn", "epoch", "detail")
    KIND_FIELD_NUMBER: _ClassVar[int]
    TODO_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    TURN_FIELD_NUMBER: _ClassVar[int]
    EPOCH_FIELD_NUMBER: _ClassVar[int]
    DETAIL_FIELD_NUMBER: _ClassVar[int]
    kind: EventKind
    todo: str
    agent: str
    turn: str
    epoch: int
    detail: str
    def __init__(self, kind: _Optional[_Union[EventKind, str]] = ..., todo: _Optional[str] = ..., agent: _Optional[str] = ..., turn: _Optional[str] = ..., epoch: _Optional[int] = ..., detail: _Optional[str] = ...) -> None: ...

class LogEntry(_message.Message):
    __slots__ = ("position", "time", "actor", "events", "more_events")
    POSITION_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    ACTOR_FIELD_NUMBER: _ClassVar[int]
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    MORE_EVENTS_FIELD_NUMBER: _ClassVar[int]
    position: int
    time: _timestamp_pb2.Timestamp
    actor: str
    events: _containers.RepeatedCompositeFieldContainer[Event]
    more_events: int
    def __init__(self, position: _Optional[int] = ..., time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., actor: _Optional[str] = ..., events: _Optional[_Iterable[_Union[Event, _Mapping]]] = ..., more_events: _Optional[int] = ...) -> None: ...

class ReadLogRequest(_message.Message):
    __slots__ = ("goal", "after", "limit")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    goal: str
    after: _common_pb2.Cursor
    limit: int
    def __init__(self, goal: _Optional[str] = ..., after: _Optional[_Union[_common_pb2.Cursor, _Mapping]] = ..., limit: _Optional[int] = ...) -> None: ...

class ReadLogResponse(_message.Message):
    __slots__ = ("entries", "cursor")
    ENTRIES_FIELD_NUMBER: _ClassVar[int]
    CURSOR_FIELD_NUMBER: _ClassVar[int]
    entries: _containers.RepeatedCompositeFieldContainer[LogEntry]
    cursor: _common_pb2.Cursor
    def __init__(self, entries: _Optional[_Iterable[_Union[LogEntry, _Mapping]]] = ..., cursor: _Optional[_Union[_common_pb2.Cursor, _Mapping]] = ...) -> None: ...

class WatchLogRequest(_message.Message):
    __slots__ = ("goal", "after")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    goal: str
    after: _common_pb2.Cursor
    def __init__(self, goal: _Optional[str] = ..., after: _Optional[_Union[_common_pb2.Cursor, _Mapping]] = ...) -> None: ...

class WatchLogResponse(_message.Message):
    __slots__ = ("entries", "cursor")
    ENTRIES_FIELD_NUMBER: _ClassVar[int]
    CURSOR_FIELD_NUMBER: _ClassVar[int]
    entries: _containers.RepeatedCompositeFieldContainer[LogEntry]
    cursor: _common_pb2.Cursor
    def __init__(self, entries: _Optional[_Iterable[_Union[LogEntry, _Mapping]]] = ..., cursor: _Optional[_Union[_common_pb2.Cursor, _Mapping]] = ...) -> None: ...
