import datetime

from google.protobuf import timestamp_pb2 as _timestamp_pb2
from rota.v1 import common_pb2 as _common_pb2
from rota.v1 import evidence_pb2 as _evidence_pb2
from rota.v1 import intent_pb2 as _intent_pb2
from rota.v1 import work_pb2 as _work_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class AdvancementPolicy(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    ADVANCEMENT_POLICY_UNSPECIFIED: _ClassVar[AdvancementPolicy]
    ADVANCEMENT_POLICY_AS_NEEDED: _ClassVar[AdvancementPolicy]
    ADVANCEMENT_POLICY_REPEAT_UNTIL_CLOSED: _ClassVar[AdvancementPolicy]

class PathOutcome(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    PATH_OUTCOME_UNSPECIFIED: _ClassVar[PathOutcome]
    PATH_OUTCOME_CONTINUE: _ClassVar[PathOutcome]
    PATH_OUTCOME_REPLAN: _ClassVar[PathOutcome]
    PATH_OUTCOME_WAIT: _ClassVar[PathOutcome]
    PATH_OUTCOME_NO_CHANGE: _ClassVar[PathOutcome]
    PATH_OUTCOME_ASK_HUMAN: _ClassVar[PathOutcome]
    PATH_OUTCOME_STOP: _ClassVar[PathOutcome]

class VisionStage(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    VISION_STAGE_UNSPECIFIED: _ClassVar[VisionStage]
    VISION_STAGE_UNSET: _ClassVar[VisionStage]
    VISION_STAGE_DRAFT: _ClassVar[VisionStage]
    VISION_STAGE_ACTIVE: _ClassVar[VisionStage]
    VISION_STAGE_DRIFT_DETECTED: _ClassVar[VisionStage]
    VISION_STAGE_DREAM_PROPOSED: _ClassVar[VisionStage]
    VISION_STAGE_REPLAN_REQUIRED: _ClassVar[VisionStage]
    VISION_STAGE_REPLAN_DRAFTED: _ClassVar[VisionStage]
    VISION_STAGE_PATCH_PROPOSED: _ClassVar[VisionStage]
    VISION_STAGE_SUPERSEDED: _ClassVar[VisionStage]
    VISION_STAGE_RETIRED: _ClassVar[VisionStage]

class CheckpointDecision(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    CHECKPOINT_DECISION_UNSPECIFIED: _ClassVar[CheckpointDecision]
    CHECKPOINT_DECISION_PATCHED: _ClassVar[CheckpointDecision]
    CHECKPOINT_DECISION_UNCHANGED_WITH_REASON: _ClassVar[CheckpointDecision]
    CHECKPOINT_DECISION_RETIRED_OR_SUPERSEDED: _ClassVar[CheckpointDecision]
    CHECKPOINT_DECISION_MISSING_REQUIRED: _ClassVar[CheckpointDecision]
    CHECKPOINT_DECISION_NOT_REQUIRED: _ClassVar[CheckpointDecision]

class DeltaKind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    DELTA_KIND_UNSPECIFIED: _ClassVar[DeltaKind]
    DELTA_KIND_RUNNABLE_TODO: _ClassVar[DeltaKind]
    DELTA_KIND_WATCH_LANE: _ClassVar[DeltaKind]
    DELTA_KIND_SUCCESSOR: _ClassVar[DeltaKind]
    DELTA_KIND_NO_FOLLOWUP: _ClassVar[DeltaKind]
    DELTA_KIND_VISION_PATCH: _ClassVar[DeltaKind]
    DELTA_KIND_EXACT_WAIT: _ClassVar[DeltaKind]
ADVANCEMENT_POLICY_UNSPECIFIED: AdvancementPolicy
ADVANCEMENT_POLICY_AS_NEEDED: AdvancementPolicy
ADVANCEMENT_POLICY_REPEAT_UNTIL_CLOSED: AdvancementPolicy
PATH_OUTCOME_UNSPECIFIED: PathOutcome
PATH_OUTCOME_CONTINUE: PathOutcome
PATH_OUTCOME_REPLAN: PathOutcome
PATH_OUTCOME_WAIT: PathOutcome
PATH_OUTCOME_NO_CHANGE: PathOutcome
PATH_OUTCOME_ASK_HUMAN: PathOutcome
PATH_OUTCOME_STOP: PathOutcome
VISION_STAGE_UNSPECIFIED: VisionStage
VISION_STAGE_UNSET: VisionStage
VISION_STAGE_DRAFT: VisionStage
VISION_STAGE_ACTIVE: VisionStage
VISION_STAGE_DRIFT_DETECTED: VisionStage
VISION_STAGE_DREAM_PROPOSED: VisionStage
VISION_STAGE_REPLAN_REQUIRED: VisionStage
VISION_STAGE_REPLAN_DRAFTED: VisionStage
VISION_STAGE_PATCH_PROPOSED: VisionStage
VISION_STAGE_SUPERSEDED: VisionStage
VISION_STAGE_RETIRED: VisionStage
CHECKPOINT_DECISION_UNSPECIFIED: CheckpointDecision
CHECKPOINT_DECISION_PATCHED: CheckpointDecision
CHECKPOINT_DECISION_UNCHANGED_WITH_REASON: CheckpointDecision
CHECKPOINT_DECISION_RETIRED_OR_SUPERSEDED: CheckpointDecision
CHECKPOINT_DECISION_MISSING_REQUIRED: CheckpointDecision
CHECKPOINT_DECISION_NOT_REQUIRED: CheckpointDecision
DELTA_KIND_UNSPECIFIED: DeltaKind
DELTA_KIND_RUNNABLE_TODO: DeltaKind
DELTA_KIND_WATCH_LANE: DeltaKind
DELTA_KIND_SUCCESSOR: DeltaKind
DELTA_KIND_NO_FOLLOWUP: DeltaKind
DELTA_KIND_VISION_PATCH: DeltaKind
DELTA_KIND_EXACT_WAIT: DeltaKind

class PathDelta(_message.Message):
    __slots__ = ("outcome", "prior_assumption", "observed_reality", "retained", "changed", "stopped", "unresolved_questions", "reentry_condition", "evidence")
    OUTCOME_FIELD_NUMBER: _ClassVar[int]
    PRIOR_ASSUMPTION_FIELD_NUMBER: _ClassVar[int]
    OBSERVED_REALITY_FIELD_NUMBER: _ClassVar[int]
    RETAINED_FIELD_NUMBER: _ClassVar[int]
    CHANGED_FIELD_NUMBER: _ClassVar[int]
    STOPPED_FIELD_NUMBER: _ClassVar[int]
    UNRESOLVED_QUESTIONS_FIELD_NUMBER: _ClassVar[int]
    REENTRY_CONDITION_FIELD_NUMBER: _ClassVar[int]
    EVIDENCE_FIELD_NUMBER: _ClassVar[int]
    outcome: PathOutcome
    prior_assumption: str
    observed_reality: str
    retained: _containers.RepeatedScalarFieldContainer[str]
    changed: _containers.RepeatedScalarFieldContainer[str]
    stopped: _containers.RepeatedScalarFieldContainer[str]
    unresolved_questions: _containers.RepeatedScalarFieldContainer[str]
    reentry_condition: str
    evidence: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, outcome: _Optional[_Union[PathOutcome, str]] = ..., prior_assumption: _Optional[str] = ..., observed_reality: _Optional[str] = ..., retained: _Optional[_Iterable[str]] = ..., changed: _Optional[_Iterable[str]] = ..., stopped: _Optional[_Iterable[str]] = ..., unresolved_questions: _Optional[_Iterable[str]] = ..., reentry_condition: _Optional[str] = ..., evidence: _Optional[_Iterable[str]] = ...) -> None: ...

class Vision(_message.Message):
    __slots__ = ("summary", "scope", "acceptance", "advancement_policy", "replan_trigger", "dreaming_policy", "last_patch", "state", "closed_by", "path", "whole")
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    SCOPE_FIELD_NUMBER: _ClassVar[int]
    ACCEPTANCE_FIELD_NUMBER: _ClassVar[int]
    ADVANCEMENT_POLICY_FIELD_NUMBER: _ClassVar[int]
    REPLAN_TRIGGER_FIELD_NUMBER: _ClassVar[int]
    DREAMING_POLICY_FIELD_NUMBER: _ClassVar[int]
    LAST_PATCH_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    CLOSED_BY_FIELD_NUMBER: _ClassVar[int]
    PATH_FIELD_NUMBER: _ClassVar[int]
    WHOLE_FIELD_NUMBER: _ClassVar[int]
    summary: str
    scope: str
    acceptance: str
    advancement_policy: AdvancementPolicy
    replan_trigger: str
    dreaming_policy: str
    last_patch: str
    state: str
    closed_by: str
    path: PathDelta
    whole: bool
    def __init__(self, summary: _Optional[str] = ..., scope: _Optional[str] = ..., acceptance: _Optional[str] = ..., advancement_policy: _Optional[_Union[AdvancementPolicy, str]] = ..., replan_trigger: _Optional[str] = ..., dreaming_policy: _Optional[str] = ..., last_patch: _Optional[str] = ..., state: _Optional[str] = ..., closed_by: _Optional[str] = ..., path: _Optional[_Union[PathDelta, _Mapping]] = ..., whole: bool = ...) -> None: ...

class Checkpoint(_message.Message):
    __slots__ = ("decision", "reason", "turn", "position")
    DECISION_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    TURN_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    decision: CheckpointDecision
    reason: str
    turn: str
    position: int
    def __init__(self, decision: _Optional[_Union[CheckpointDecision, str]] = ..., reason: _Optional[str] = ..., turn: _Optional[str] = ..., position: _Optional[int] = ...) -> None: ...

class Dream(_message.Message):
    __slots__ = ("id", "summary", "patch", "author", "approved")
    ID_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    PATCH_FIELD_NUMBER: _ClassVar[int]
    AUTHOR_FIELD_NUMBER: _ClassVar[int]
    APPROVED_FIELD_NUMBER: _ClassVar[int]
    id: str
    summary: str
    patch: Vision
    author: str
    approved: bool
    def __init__(self, id: _Optional[str] = ..., summary: _Optional[str] = ..., patch: _Optional[_Union[Vision, _Mapping]] = ..., author: _Optional[str] = ..., approved: bool = ...) -> None: ...

class Delta(_message.Message):
    __slots__ = ("kind", "todo", "rejected")
    KIND_FIELD_NUMBER: _ClassVar[int]
    TODO_FIELD_NUMBER: _ClassVar[int]
    REJECTED_FIELD_NUMBER: _ClassVar[int]
    kind: DeltaKind
    todo: str
    rejected: str
    def __init__(self, kind: _Optional[_Union[DeltaKind, str]] = ..., todo: _Optional[str] = ..., rejected: _Optional[str] = ...) -> None: ...

class Sample(_message.Message):
    __slots__ = ("count", "ids")
    COUNT_FIELD_NUMBER: _ClassVar[int]
    IDS_FIELD_NUMBER: _ClassVar[int]
    count: int
    ids: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, count: _Optional[int] = ..., ids: _Optional[_Iterable[str]] = ...) -> None: ...

class ExactWait(_message.Message):
    __slots__ = ("todo", "until")
    TODO_FIELD_NUMBER: _ClassVar[int]
    UNTIL_FIELD_NUMBER: _ClassVar[int]
    todo: str
    until: str
    def __init__(self, todo: _Optional[str] = ..., until: _Optional[str] = ...) -> None: ...

class VisionBudget(_message.Message):
    __slots__ = ("used", "limit")
    USED_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    used: int
    limit: int
    def __init__(self, used: _Optional[int] = ..., limit: _Optional[int] = ...) -> None: ...

class Route(_message.Message):
    __slots__ = ("open_ended", "passed", "required", "frontier", "monitor_only_lanes", "deferred", "gaps", "blockers", "vision_budget", "wait", "keeps_open", "basis")
    OPEN_ENDED_FIELD_NUMBER: _ClassVar[int]
    PASSED_FIELD_NUMBER: _ClassVar[int]
    REQUIRED_FIELD_NUMBER: _ClassVar[int]
    FRONTIER_FIELD_NUMBER: _ClassVar[int]
    MONITOR_ONLY_LANES_FIELD_NUMBER: _ClassVar[int]
    DEFERRED_FIELD_NUMBER: _ClassVar[int]
    GAPS_FIELD_NUMBER: _ClassVar[int]
    BLOCKERS_FIELD_NUMBER: _ClassVar[int]
    VISION_BUDGET_FIELD_NUMBER: _ClassVar[int]
    WAIT_FIELD_NUMBER: _ClassVar[int]
    KEEPS_OPEN_FIELD_NUMBER: _ClassVar[int]
    BASIS_FIELD_NUMBER: _ClassVar[int]
    open_ended: bool
    passed: int
    required: int
    frontier: Sample
    monitor_only_lanes: Sample
    deferred: Sample
    gaps: _containers.RepeatedScalarFieldContainer[str]
    blockers: Sample
    vision_budget: VisionBudget
    wait: ExactWait
    keeps_open: _containers.RepeatedScalarFieldContainer[str]
    basis: _intent_pb2.Basis
    def __init__(self, open_ended: bool = ..., passed: _Optional[int] = ..., required: _Optional[int] = ..., frontier: _Optional[_Union[Sample, _Mapping]] = ..., monitor_only_lanes: _Optional[_Union[Sample, _Mapping]] = ..., deferred: _Optional[_Union[Sample, _Mapping]] = ..., gaps: _Optional[_Iterable[str]] = ..., blockers: _Optional[_Union[Sample, _Mapping]] = ..., vision_budget: _Optional[_Union[VisionBudget, _Mapping]] = ..., wait: _Optional[_Union[ExactWait, _Mapping]] = ..., keeps_open: _Optional[_Iterable[str]] = ..., basis: _Optional[_Union[_intent_pb2.Basis, _Mapping]] = ...) -> None: ...

class GetVisionRequest(_message.Message):
    __slots__ = ("goal", "agent")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    goal: str
    agent: str
    def __init__(self, goal: _Optional[str] = ..., agent: _Optional[str] = ...) -> None: ...

class GetVisionResponse(_message.Message):
    __slots__ = ("agent", "vision", "stage", "budget", "checkpoint", "checkpoint_missing", "dream", "watching")
    AGENT_FIELD_NUMBER: _ClassVar[int]
    VISION_FIELD_NUMBER: _ClassVar[int]
    STAGE_FIELD_NUMBER: _ClassVar[int]
    BUDGET_FIELD_NUMBER: _ClassVar[int]
    CHECKPOINT_FIELD_NUMBER: _ClassVar[int]
    CHECKPOINT_MISSING_FIELD_NUMBER: _ClassVar[int]
    DREAM_FIELD_NUMBER: _ClassVar[int]
    WATCHING_FIELD_NUMBER: _ClassVar[int]
    agent: str
    vision: Vision
    stage: VisionStage
    budget: VisionBudget
    checkpoint: Checkpoint
    checkpoint_missing: bool
    dream: Dream
    watching: str
    def __init__(self, agent: _Optional[str] = ..., vision: _Optional[_Union[Vision, _Mapping]] = ..., stage: _Optional[_Union[VisionStage, str]] = ..., budget: _Optional[_Union[VisionBudget, _Mapping]] = ..., checkpoint: _Optional[_Union[Checkpoint, _Mapping]] = ..., checkpoint_missing: bool = ..., dream: _Optional[_Union[Dream, _Mapping]] = ..., watching: _Optional[str] = ...) -> None: ...

class SetVisionRequest(_message.Message):
    __slots__ = ("goal", "operation_id", "agent", "patch", "unchanged_reason")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    OPERATION_ID_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    PATCH_FIELD_NUMBER: _ClassVar[int]
    UNCHANGED_REASON_FIELD_NUMBER: _ClassVar[int]
    goal: str
    operation_id: str
    agent: str
    patch: Vision
    unchanged_reason: str
    def __init__(self, goal: _Optional[str] = ..., operation_id: _Optional[str] = ..., agent: _Optional[str] = ..., patch: _Optional[_Union[Vision, _Mapping]] = ..., unchanged_reason: _Optional[str] = ...) -> None: ...

class SetVisionResponse(_message.Message):
    __slots__ = ("receipt", "vision")
    RECEIPT_FIELD_NUMBER: _ClassVar[int]
    VISION_FIELD_NUMBER: _ClassVar[int]
    receipt: _common_pb2.Receipt
    vision: GetVisionResponse
    def __init__(self, receipt: _Optional[_Union[_common_pb2.Receipt, _Mapping]] = ..., vision: _Optional[_Union[GetVisionResponse, _Mapping]] = ...) -> None: ...

class ProposeDreamRequest(_message.Message):
    __slots__ = ("goal", "operation_id", "agent", "for_agent", "summary", "patch")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    OPERATION_ID_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    FOR_AGENT_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    PATCH_FIELD_NUMBER: _ClassVar[int]
    goal: str
    operation_id: str
    agent: str
    for_agent: str
    summary: str
    patch: Vision
    def __init__(self, goal: _Optional[str] = ..., operation_id: _Optional[str] = ..., agent: _Optional[str] = ..., for_agent: _Optional[str] = ..., summary: _Optional[str] = ..., patch: _Optional[_Union[Vision, _Mapping]] = ...) -> None: ...

class ProposeDreamResponse(_message.Message):
    __slots__ = ("receipt", "dream")
    RECEIPT_FIELD_NUMBER: _ClassVar[int]
    DREAM_FIELD_NUMBER: _ClassVar[int]
    receipt: _common_pb2.Receipt
    dream: Dream
    def __init__(self, receipt: _Optional[_Union[_common_pb2.Receipt, _Mapping]] = ..., dream: _Optional[_Union[Dream, _Mapping]] = ...) -> None: ...

class AnswerDreamRequest(_message.Message):
    __slots__ = ("goal", "operation_id", "agent", "dream", "approve")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    OPERATION_ID_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    DREAM_FIELD_NUMBER: _ClassVar[int]
    APPROVE_FIELD_NUMBER: _ClassVar[int]
    goal: str
    operation_id: str
    agent: str
    dream: str
    approve: bool
    def __init__(self, goal: _Optional[str] = ..., operation_id: _Optional[str] = ..., agent: _Optional[str] = ..., dream: _Optional[str] = ..., approve: bool = ...) -> None: ...

class AnswerDreamResponse(_message.Message):
    __slots__ = ("receipt",)
    RECEIPT_FIELD_NUMBER: _ClassVar[int]
    receipt: _common_pb2.Receipt
    def __init__(self, receipt: _Optional[_Union[_common_pb2.Receipt, _Mapping]] = ...) -> None: ...

class ReadEvidenceRequest(_message.Message):
    __slots__ = ("goal", "agent")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    goal: str
    agent: str
    def __init__(self, goal: _Optional[str] = ..., agent: _Optional[str] = ...) -> None: ...

class EvidenceEntry(_message.Message):
    __slots__ = ("turn", "work", "kind", "summary", "evidence", "verified", "time")
    TURN_FIELD_NUMBER: _ClassVar[int]
    WORK_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    EVIDENCE_FIELD_NUMBER: _ClassVar[int]
    VERIFIED_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    turn: str
    work: str
    kind: _work_pb2.ResultKind
    summary: str
    evidence: _containers.RepeatedCompositeFieldContainer[_evidence_pb2.Evidence]
    verified: bool
    time: _timestamp_pb2.Timestamp
    def __init__(self, turn: _Optional[str] = ..., work: _Optional[str] = ..., kind: _Optional[_Union[_work_pb2.ResultKind, str]] = ..., summary: _Optional[str] = ..., evidence: _Optional[_Iterable[_Union[_evidence_pb2.Evidence, _Mapping]]] = ..., verified: bool = ..., time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class ReadEvidenceResponse(_message.Message):
    __slots__ = ("entries", "reading")
    ENTRIES_FIELD_NUMBER: _ClassVar[int]
    READING_FIELD_NUMBER: _ClassVar[int]
    entries: _containers.RepeatedCompositeFieldContainer[EvidenceEntry]
    reading: _containers.RepeatedCompositeFieldContainer[_intent_pb2.Reading]
    def __init__(self, entries: _Optional[_Iterable[_Union[EvidenceEntry, _Mapping]]] = ..., reading: _Optional[_Iterable[_Union[_intent_pb2.Reading, _Mapping]]] = ...) -> None: ...

class GetRouteRequest(_message.Message):
    __slots__ = ("goal", "agent")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    goal: str
    agent: str
    def __init__(self, goal: _Optional[str] = ..., agent: _Optional[str] = ...) -> None: ...

class GetRouteResponse(_message.Message):
    __slots__ = ("route", "requirements", "checks", "work_revision", "cursor")
    ROUTE_FIELD_NUMBER: _ClassVar[int]
    REQUIREMENTS_FIELD_NUMBER: _ClassVar[int]
    CHECKS_FIELD_NUMBER: _ClassVar[int]
    WORK_REVISION_FIELD_NUMBER: _ClassVar[int]
    CURSOR_FIELD_NUMBER: _ClassVar[int]
    route: Route
    requirements: _containers.RepeatedCompositeFieldContainer[_intent_pb2.Requirement]
    checks: _containers.RepeatedCompositeFieldContainer[_evidence_pb2.Check]
    work_revision: int
    cursor: _common_pb2.Cursor
    def __init__(self, route: _Optional[_Union[Route, _Mapping]] = ..., requirements: _Optional[_Iterable[_Union[_intent_pb2.Requirement, _Mapping]]] = ..., checks: _Optional[_Iterable[_Union[_evidence_pb2.Check, _Mapping]]] = ..., work_revision: _Optional[int] = ..., cursor: _Optional[_Union[_common_pb2.Cursor, _Mapping]] = ...) -> None: ...

class VerifyAcceptanceRequest(_message.Message):
    __slots__ = ("goal", "operation_id", "work_revision", "checks", "citations", "no_followup")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    OPERATION_ID_FIELD_NUMBER: _ClassVar[int]
    WORK_REVISION_FIELD_NUMBER: _ClassVar[int]
    CHECKS_FIELD_NUMBER: _ClassVar[int]
    CITATIONS_FIELD_NUMBER: _ClassVar[int]
    NO_FOLLOWUP_FIELD_NUMBER: _ClassVar[int]
    goal: str
    operation_id: str
    work_revision: int
    checks: _containers.RepeatedCompositeFieldContainer[_evidence_pb2.CheckReceipt]
    citations: _containers.RepeatedCompositeFieldContainer[_intent_pb2.Citation]
    no_followup: str
    def __init__(self, goal: _Optional[str] = ..., operation_id: _Optional[str] = ..., work_revision: _Optional[int] = ..., checks: _Optional[_Iterable[_Union[_evidence_pb2.CheckReceipt, _Mapping]]] = ..., citations: _Optional[_Iterable[_Union[_intent_pb2.Citation, _Mapping]]] = ..., no_followup: _Optional[str] = ...) -> None: ...

class VerifyAcceptanceResponse(_message.Message):
    __slots__ = ("receipt", "route")
    RECEIPT_FIELD_NUMBER: _ClassVar[int]
    ROUTE_FIELD_NUMBER: _ClassVar[int]
    receipt: _common_pb2.Receipt
    route: Route
    def __init__(self, receipt: _Optional[_Union[_common_pb2.Receipt, _Mapping]] = ..., route: _Optional[_Union[Route, _Mapping]] = ...) -> None: ...

class DismissObligationRequest(_message.Message):
    __slots__ = ("goal", "operation_id", "obligation")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    OPERATION_ID_FIELD_NUMBER: _ClassVar[int]
    OBLIGATION_FIELD_NUMBER: _ClassVar[int]
    goal: str
    operation_id: str
    obligation: str
    def __init__(self, goal: _Optional[str] = ..., operation_id: _Optional[str] = ..., obligation: _Optional[str] = ...) -> None: ...

class DismissObligationResponse(_message.Message):
    __slots__ = ("receipt", "waived")
    RECEIPT_FIELD_NUMBER: _ClassVar[int]
    WAIVED_FIELD_NUMBER: _ClassVar[int]
    receipt: _common_pb2.Receipt
    waived: bool
    def __init__(self, receipt: _Optional[_Union[_common_pb2.Receipt, _Mapping]] = ..., waived: bool = ...) -> None: ...
