import datetime

from google.protobuf import timestamp_pb2 as _timestamp_pb2
from rota.v1 import common_pb2 as _common_pb2
from rota.v1 import evidence_pb2 as _evidence_pb2
from rota.v1 import intent_pb2 as _intent_pb2
from rota.v1 import lease_pb2 as _lease_pb2
from rota.v1 import vision_pb2 as _vision_pb2
from rota.v1 import work_pb2 as _work_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ProposalState(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    PROPOSAL_STATE_UNSPECIFIED: _ClassVar[ProposalState]
    PROPOSAL_STATE_VERIFYING: _ClassVar[ProposalState]
    PROPOSAL_STATE_APPROVED: _ClassVar[ProposalState]
    PROPOSAL_STATE_ESCALATED: _ClassVar[ProposalState]
    PROPOSAL_STATE_BLOCKED: _ClassVar[ProposalState]
    PROPOSAL_STATE_COMMITTED: _ClassVar[ProposalState]
    PROPOSAL_STATE_REJECTED: _ClassVar[ProposalState]
    PROPOSAL_STATE_NEEDS_REBASE: _ClassVar[ProposalState]
    PROPOSAL_STATE_ABORTED: _ClassVar[ProposalState]
PROPOSAL_STATE_UNSPECIFIED: ProposalState
PROPOSAL_STATE_VERIFYING: ProposalState
PROPOSAL_STATE_APPROVED: ProposalState
PROPOSAL_STATE_ESCALATED: ProposalState
PROPOSAL_STATE_BLOCKED: ProposalState
PROPOSAL_STATE_COMMITTED: ProposalState
PROPOSAL_STATE_REJECTED: ProposalState
PROPOSAL_STATE_NEEDS_REBASE: ProposalState
PROPOSAL_STATE_ABORTED: ProposalState

class Dependency(_message.Message):
    __slots__ = ("todo", "after")
    TODO_FIELD_NUMBER: _ClassVar[int]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    todo: str
    after: str
    def __init__(self, todo: _Optional[str] = ..., after: _Optional[str] = ...) -> None: ...

class Reorder(_message.Message):
    __slots__ = ("todo", "priority")
    TODO_FIELD_NUMBER: _ClassVar[int]
    PRIORITY_FIELD_NUMBER: _ClassVar[int]
    todo: str
    priority: _work_pb2.Priority
    def __init__(self, todo: _Optional[str] = ..., priority: _Optional[_Union[_work_pb2.Priority, str]] = ...) -> None: ...

class Amendment(_message.Message):
    __slots__ = ("basis", "retained", "changed", "stopped", "evidence", "affected_todos", "obligation", "request", "request_revision", "reorder", "template", "todos", "dependencies", "objective", "acceptance", "drop_acceptance", "add_non_goals", "drop_non_goals", "add_permissions", "drop_stop_conditions")
    CLASS_FIELD_NUMBER: _ClassVar[int]
    BASIS_FIELD_NUMBER: _ClassVar[int]
    RETAINED_FIELD_NUMBER: _ClassVar[int]
    CHANGED_FIELD_NUMBER: _ClassVar[int]
    STOPPED_FIELD_NUMBER: _ClassVar[int]
    EVIDENCE_FIELD_NUMBER: _ClassVar[int]
    AFFECTED_TODOS_FIELD_NUMBER: _ClassVar[int]
    OBLIGATION_FIELD_NUMBER: _ClassVar[int]
    REQUEST_FIELD_NUMBER: _ClassVar[int]
    REQUEST_REVISION_FIELD_NUMBER: _ClassVar[int]
    REORDER_FIELD_NUMBER: _ClassVar[int]
    TEMPLATE_FIELD_NUMBER: _ClassVar[int]
    TODOS_FIELD_NUMBER: _ClassVar[int]
    DEPENDENCIES_FIELD_NUMBER: _ClassVar[int]
    OBJECTIVE_FIELD_NUMBER: _ClassVar[int]
    ACCEPTANCE_FIELD_NUMBER: _ClassVar[int]
    DROP_ACCEPTANCE_FIELD_NUMBER: _ClassVar[int]
    ADD_NON_GOALS_FIELD_NUMBER: _ClassVar[int]
    DROP_NON_GOALS_FIELD_NUMBER: _ClassVar[int]
    ADD_PERMISSIONS_FIELD_NUMBER: _ClassVar[int]
    DROP_STOP_CONDITIONS_FIELD_NUMBER: _ClassVar[int]
    basis: _intent_pb2.Basis
    retained: _containers.RepeatedScalarFieldContainer[str]
    changed: _containers.RepeatedScalarFieldContainer[str]
    stopped: _containers.RepeatedScalarFieldContainer[str]
    evidence: _containers.RepeatedCompositeFieldContainer[_evidence_pb2.Evidence]
    affected_todos: _containers.RepeatedScalarFieldContainer[str]
    obligation: str
    request: str
    request_revision: int
    reorder: _containers.RepeatedCompositeFieldContainer[Reorder]
    template: str
    todos: _containers.RepeatedCompositeFieldContainer[_work_pb2.TodoSpec]
    dependencies: _containers.RepeatedCompositeFieldContainer[Dependency]
    objective: str
    acceptance: _containers.RepeatedCompositeFieldContainer[_intent_pb2.Condition]
    drop_acceptance: _containers.RepeatedScalarFieldContainer[str]
    add_non_goals: _containers.RepeatedScalarFieldContainer[str]
    drop_non_goals: _containers.RepeatedScalarFieldContainer[str]
    add_permissions: _containers.RepeatedScalarFieldContainer[str]
    drop_stop_conditions: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, basis: _Optional[_Union[_intent_pb2.Basis, _Mapping]] = ..., retained: _Optional[_Iterable[str]] = ..., changed: _Optional[_Iterable[str]] = ..., stopped: _Optional[_Iterable[str]] = ..., evidence: _Optional[_Iterable[_Union[_evidence_pb2.Evidence, _Mapping]]] = ..., affected_todos: _Optional[_Iterable[str]] = ..., obligation: _Optional[str] = ..., request: _Optional[str] = ..., request_revision: _Optional[int] = ..., reorder: _Optional[_Iterable[_Union[Reorder, _Mapping]]] = ..., template: _Optional[str] = ..., todos: _Optional[_Iterable[_Union[_work_pb2.TodoSpec, _Mapping]]] = ..., dependencies: _Optional[_Iterable[_Union[Dependency, _Mapping]]] = ..., objective: _Optional[str] = ..., acceptance: _Optional[_Iterable[_Union[_intent_pb2.Condition, _Mapping]]] = ..., drop_acceptance: _Optional[_Iterable[str]] = ..., add_non_goals: _Optional[_Iterable[str]] = ..., drop_non_goals: _Optional[_Iterable[str]] = ..., add_permissions: _Optional[_Iterable[str]] = ..., drop_stop_conditions: _Optional[_Iterable[str]] = ..., **kwargs) -> None: ...

class Review(_message.Message):
    __slots__ = ("approve", "reason", "digest", "evidence", "verifier")
    APPROVE_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    DIGEST_FIELD_NUMBER: _ClassVar[int]
    EVIDENCE_FIELD_NUMBER: _ClassVar[int]
    VERIFIER_FIELD_NUMBER: _ClassVar[int]
    approve: bool
    reason: str
    digest: str
    evidence: _containers.RepeatedCompositeFieldContainer[_evidence_pb2.Evidence]
    verifier: str
    def __init__(self, approve: bool = ..., reason: _Optional[str] = ..., digest: _Optional[str] = ..., evidence: _Optional[_Iterable[_Union[_evidence_pb2.Evidence, _Mapping]]] = ..., verifier: _Optional[str] = ...) -> None: ...

class LeaseDisposition(_message.Message):
    __slots__ = ("fence", "agent", "impact", "new_epoch")
    FENCE_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    IMPACT_FIELD_NUMBER: _ClassVar[int]
    NEW_EPOCH_FIELD_NUMBER: _ClassVar[int]
    fence: _lease_pb2.Fence
    agent: str
    impact: _intent_pb2.LeaseImpact
    new_epoch: int
    def __init__(self, fence: _Optional[_Union[_lease_pb2.Fence, _Mapping]] = ..., agent: _Optional[str] = ..., impact: _Optional[_Union[_intent_pb2.LeaseImpact, str]] = ..., new_epoch: _Optional[int] = ...) -> None: ...

class AmendmentReceipt(_message.Message):
    __slots__ = ("before", "after", "authority", "actor", "created", "leases", "settled_obligation", "position")
    BEFORE_FIELD_NUMBER: _ClassVar[int]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    AUTHORITY_FIELD_NUMBER: _ClassVar[int]
    ACTOR_FIELD_NUMBER: _ClassVar[int]
    CREATED_FIELD_NUMBER: _ClassVar[int]
    LEASES_FIELD_NUMBER: _ClassVar[int]
    SETTLED_OBLIGATION_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    before: _intent_pb2.Basis
    after: _intent_pb2.Basis
    authority: str
    actor: str
    created: _containers.RepeatedScalarFieldContainer[str]
    leases: _containers.RepeatedCompositeFieldContainer[LeaseDisposition]
    settled_obligation: str
    position: int
    def __init__(self, before: _Optional[_Union[_intent_pb2.Basis, _Mapping]] = ..., after: _Optional[_Union[_intent_pb2.Basis, _Mapping]] = ..., authority: _Optional[str] = ..., actor: _Optional[str] = ..., created: _Optional[_Iterable[str]] = ..., leases: _Optional[_Iterable[_Union[LeaseDisposition, _Mapping]]] = ..., settled_obligation: _Optional[str] = ..., position: _Optional[int] = ...) -> None: ...

class Proposal(_message.Message):
    __slots__ = ("id", "proposer", "amendment", "digest", "state", "reason", "review", "receipt", "automatic", "reserved", "abort_at", "proposed_at", "ended_at")
    ID_FIELD_NUMBER: _ClassVar[int]
    PROPOSER_FIELD_NUMBER: _ClassVar[int]
    AMENDMENT_FIELD_NUMBER: _ClassVar[int]
    DIGEST_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    REVIEW_FIELD_NUMBER: _ClassVar[int]
    RECEIPT_FIELD_NUMBER: _ClassVar[int]
    AUTOMATIC_FIELD_NUMBER: _ClassVar[int]
    RESERVED_FIELD_NUMBER: _ClassVar[int]
    ABORT_AT_FIELD_NUMBER: _ClassVar[int]
    PROPOSED_AT_FIELD_NUMBER: _ClassVar[int]
    ENDED_AT_FIELD_NUMBER: _ClassVar[int]
    id: str
    proposer: str
    amendment: Amendment
    digest: str
    state: ProposalState
    reason: str
    review: Review
    receipt: AmendmentReceipt
    automatic: bool
    reserved: bool
    abort_at: _timestamp_pb2.Timestamp
    proposed_at: _timestamp_pb2.Timestamp
    ended_at: _timestamp_pb2.Timestamp
    def __init__(self, id: _Optional[str] = ..., proposer: _Optional[str] = ..., amendment: _Optional[_Union[Amendment, _Mapping]] = ..., digest: _Optional[str] = ..., state: _Optional[_Union[ProposalState, str]] = ..., reason: _Optional[str] = ..., review: _Optional[_Union[Review, _Mapping]] = ..., receipt: _Optional[_Union[AmendmentReceipt, _Mapping]] = ..., automatic: bool = ..., reserved: bool = ..., abort_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., proposed_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., ended_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class Alignment(_message.Message):
    __slots__ = ("agent", "adopted_revision", "stale", "claims", "leases", "eligible", "obligations", "drift", "conflicts")
    AGENT_FIELD_NUMBER: _ClassVar[int]
    ADOPTED_REVISION_FIELD_NUMBER: _ClassVar[int]
    STALE_FIELD_NUMBER: _ClassVar[int]
    CLAIMS_FIELD_NUMBER: _ClassVar[int]
    LEASES_FIELD_NUMBER: _ClassVar[int]
    ELIGIBLE_FIELD_NUMBER: _ClassVar[int]
    OBLIGATIONS_FIELD_NUMBER: _ClassVar[int]
    DRIFT_FIELD_NUMBER: _ClassVar[int]
    CONFLICTS_FIELD_NUMBER: _ClassVar[int]
    agent: str
    adopted_revision: int
    stale: bool
    claims: _vision_pb2.Sample
    leases: _containers.RepeatedCompositeFieldContainer[_lease_pb2.Lease]
    eligible: _containers.RepeatedScalarFieldContainer[str]
    obligations: _containers.RepeatedCompositeFieldContainer[_work_pb2.Obligation]
    drift: _containers.RepeatedScalarFieldContainer[str]
    conflicts: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, agent: _Optional[str] = ..., adopted_revision: _Optional[int] = ..., stale: bool = ..., claims: _Optional[_Union[_vision_pb2.Sample, _Mapping]] = ..., leases: _Optional[_Iterable[_Union[_lease_pb2.Lease, _Mapping]]] = ..., eligible: _Optional[_Iterable[str]] = ..., obligations: _Optional[_Iterable[_Union[_work_pb2.Obligation, _Mapping]]] = ..., drift: _Optional[_Iterable[str]] = ..., conflicts: _Optional[_Iterable[str]] = ...) -> None: ...

class FreezeIntentRequest(_message.Message):
    __slots__ = ("goal", "operation_id", "basis", "intent")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    OPERATION_ID_FIELD_NUMBER: _ClassVar[int]
    BASIS_FIELD_NUMBER: _ClassVar[int]
    INTENT_FIELD_NUMBER: _ClassVar[int]
    goal: str
    operation_id: str
    basis: _intent_pb2.Basis
    intent: _intent_pb2.Intent
    def __init__(self, goal: _Optional[str] = ..., operation_id: _Optional[str] = ..., basis: _Optional[_Union[_intent_pb2.Basis, _Mapping]] = ..., intent: _Optional[_Union[_intent_pb2.Intent, _Mapping]] = ...) -> None: ...

class FreezeIntentResponse(_message.Message):
    __slots__ = ("receipt", "basis")
    RECEIPT_FIELD_NUMBER: _ClassVar[int]
    BASIS_FIELD_NUMBER: _ClassVar[int]
    receipt: _common_pb2.Receipt
    basis: _intent_pb2.Basis
    def __init__(self, receipt: _Optional[_Union[_common_pb2.Receipt, _Mapping]] = ..., basis: _Optional[_Union[_intent_pb2.Basis, _Mapping]] = ...) -> None: ...

class GetAlignmentRequest(_message.Message):
    __slots__ = ("goal", "agent")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    goal: str
    agent: str
    def __init__(self, goal: _Optional[str] = ..., agent: _Optional[str] = ...) -> None: ...

class GetAlignmentResponse(_message.Message):
    __slots__ = ("basis", "objective", "acceptance", "intent", "pending", "alignment")
    BASIS_FIELD_NUMBER: _ClassVar[int]
    OBJECTIVE_FIELD_NUMBER: _ClassVar[int]
    ACCEPTANCE_FIELD_NUMBER: _ClassVar[int]
    INTENT_FIELD_NUMBER: _ClassVar[int]
    PENDING_FIELD_NUMBER: _ClassVar[int]
    ALIGNMENT_FIELD_NUMBER: _ClassVar[int]
    basis: _intent_pb2.Basis
    objective: str
    acceptance: _containers.RepeatedCompositeFieldContainer[_intent_pb2.Condition]
    intent: _intent_pb2.Intent
    pending: _containers.RepeatedCompositeFieldContainer[Proposal]
    alignment: Alignment
    def __init__(self, basis: _Optional[_Union[_intent_pb2.Basis, _Mapping]] = ..., objective: _Optional[str] = ..., acceptance: _Optional[_Iterable[_Union[_intent_pb2.Condition, _Mapping]]] = ..., intent: _Optional[_Union[_intent_pb2.Intent, _Mapping]] = ..., pending: _Optional[_Iterable[_Union[Proposal, _Mapping]]] = ..., alignment: _Optional[_Union[Alignment, _Mapping]] = ...) -> None: ...

class ProposeAmendmentRequest(_message.Message):
    __slots__ = ("goal", "operation_id", "agent", "amendment", "commit")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    OPERATION_ID_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    AMENDMENT_FIELD_NUMBER: _ClassVar[int]
    COMMIT_FIELD_NUMBER: _ClassVar[int]
    goal: str
    operation_id: str
    agent: str
    amendment: Amendment
    commit: bool
    def __init__(self, goal: _Optional[str] = ..., operation_id: _Optional[str] = ..., agent: _Optional[str] = ..., amendment: _Optional[_Union[Amendment, _Mapping]] = ..., commit: bool = ...) -> None: ...

class ProposeAmendmentResponse(_message.Message):
    __slots__ = ("receipt", "proposal")
    RECEIPT_FIELD_NUMBER: _ClassVar[int]
    PROPOSAL_FIELD_NUMBER: _ClassVar[int]
    receipt: _common_pb2.Receipt
    proposal: Proposal
    def __init__(self, receipt: _Optional[_Union[_common_pb2.Receipt, _Mapping]] = ..., proposal: _Optional[_Union[Proposal, _Mapping]] = ...) -> None: ...

class VerifyAmendmentRequest(_message.Message):
    __slots__ = ("goal", "operation_id", "agent", "proposal", "review")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    OPERATION_ID_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    PROPOSAL_FIELD_NUMBER: _ClassVar[int]
    REVIEW_FIELD_NUMBER: _ClassVar[int]
    goal: str
    operation_id: str
    agent: str
    proposal: str
    review: Review
    def __init__(self, goal: _Optional[str] = ..., operation_id: _Optional[str] = ..., agent: _Optional[str] = ..., proposal: _Optional[str] = ..., review: _Optional[_Union[Review, _Mapping]] = ...) -> None: ...

class VerifyAmendmentResponse(_message.Message):
    __slots__ = ("receipt", "proposal")
    RECEIPT_FIELD_NUMBER: _ClassVar[int]
    PROPOSAL_FIELD_NUMBER: _ClassVar[int]
    receipt: _common_pb2.Receipt
    proposal: Proposal
    def __init__(self, receipt: _Optional[_Union[_common_pb2.Receipt, _Mapping]] = ..., proposal: _Optional[_Union[Proposal, _Mapping]] = ...) -> None: ...

class ReserveAmendmentRequest(_message.Message):
    __slots__ = ("goal", "operation_id", "proposal", "digest")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    OPERATION_ID_FIELD_NUMBER: _ClassVar[int]
    PROPOSAL_FIELD_NUMBER: _ClassVar[int]
    DIGEST_FIELD_NUMBER: _ClassVar[int]
    goal: str
    operation_id: str
    proposal: str
    digest: str
    def __init__(self, goal: _Optional[str] = ..., operation_id: _Optional[str] = ..., proposal: _Optional[str] = ..., digest: _Optional[str] = ...) -> None: ...

class ReserveAmendmentResponse(_message.Message):
    __slots__ = ("receipt", "proposal")
    RECEIPT_FIELD_NUMBER: _ClassVar[int]
    PROPOSAL_FIELD_NUMBER: _ClassVar[int]
    receipt: _common_pb2.Receipt
    proposal: Proposal
    def __init__(self, receipt: _Optional[_Union[_common_pb2.Receipt, _Mapping]] = ..., proposal: _Optional[_Union[Proposal, _Mapping]] = ...) -> None: ...

class CommitAmendmentRequest(_message.Message):
    __slots__ = ("goal", "operation_id", "proposal", "digest")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    OPERATION_ID_FIELD_NUMBER: _ClassVar[int]
    PROPOSAL_FIELD_NUMBER: _ClassVar[int]
    DIGEST_FIELD_NUMBER: _ClassVar[int]
    goal: str
    operation_id: str
    proposal: str
    digest: str
    def __init__(self, goal: _Optional[str] = ..., operation_id: _Optional[str] = ..., proposal: _Optional[str] = ..., digest: _Optional[str] = ...) -> None: ...

class CommitAmendmentResponse(_message.Message):
    __slots__ = ("receipt", "proposal")
    RECEIPT_FIELD_NUMBER: _ClassVar[int]
    PROPOSAL_FIELD_NUMBER: _ClassVar[int]
    receipt: _common_pb2.Receipt
    proposal: Proposal
    def __init__(self, receipt: _Optional[_Union[_common_pb2.Receipt, _Mapping]] = ..., proposal: _Optional[_Union[Proposal, _Mapping]] = ...) -> None: ...

class AbortAmendmentRequest(_message.Message):
    __slots__ = ("goal", "operation_id", "proposal")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    OPERATION_ID_FIELD_NUMBER: _ClassVar[int]
    PROPOSAL_FIELD_NUMBER: _ClassVar[int]
    goal: str
    operation_id: str
    proposal: str
    def __init__(self, goal: _Optional[str] = ..., operation_id: _Optional[str] = ..., proposal: _Optional[str] = ...) -> None: ...

class AbortAmendmentResponse(_message.Message):
    __slots__ = ("receipt", "proposal")
    RECEIPT_FIELD_NUMBER: _ClassVar[int]
    PROPOSAL_FIELD_NUMBER: _ClassVar[int]
    receipt: _common_pb2.Receipt
    proposal: Proposal
    def __init__(self, receipt: _Optional[_Union[_common_pb2.Receipt, _Mapping]] = ..., proposal: _Optional[_Union[Proposal, _Mapping]] = ...) -> None: ...

class AdoptIntentRequest(_message.Message):
    __slots__ = ("goal", "operation_id", "agent", "basis")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    OPERATION_ID_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    BASIS_FIELD_NUMBER: _ClassVar[int]
    goal: str
    operation_id: str
    agent: str
    basis: _intent_pb2.Basis
    def __init__(self, goal: _Optional[str] = ..., operation_id: _Optional[str] = ..., agent: _Optional[str] = ..., basis: _Optional[_Union[_intent_pb2.Basis, _Mapping]] = ...) -> None: ...

class AdoptIntentResponse(_message.Message):
    __slots__ = ("receipt",)
    RECEIPT_FIELD_NUMBER: _ClassVar[int]
    receipt: _common_pb2.Receipt
    def __init__(self, receipt: _Optional[_Union[_common_pb2.Receipt, _Mapping]] = ...) -> None: ...

class GetAmendmentRequest(_message.Message):
    __slots__ = ("goal", "proposal")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    PROPOSAL_FIELD_NUMBER: _ClassVar[int]
    goal: str
    proposal: str
    def __init__(self, goal: _Optional[str] = ..., proposal: _Optional[str] = ...) -> None: ...

class AmendmentStatus(_message.Message):
    __slots__ = ("proposal", "adopted", "not_adopted")
    PROPOSAL_FIELD_NUMBER: _ClassVar[int]
    ADOPTED_FIELD_NUMBER: _ClassVar[int]
    NOT_ADOPTED_FIELD_NUMBER: _ClassVar[int]
    proposal: Proposal
    adopted: _vision_pb2.Sample
    not_adopted: _vision_pb2.Sample
    def __init__(self, proposal: _Optional[_Union[Proposal, _Mapping]] = ..., adopted: _Optional[_Union[_vision_pb2.Sample, _Mapping]] = ..., not_adopted: _Optional[_Union[_vision_pb2.Sample, _Mapping]] = ...) -> None: ...

class GetAmendmentResponse(_message.Message):
    __slots__ = ("amendment",)
    AMENDMENT_FIELD_NUMBER: _ClassVar[int]
    amendment: AmendmentStatus
    def __init__(self, amendment: _Optional[_Union[AmendmentStatus, _Mapping]] = ...) -> None: ...

class ListAmendmentsRequest(_message.Message):
    __slots__ = ("goal", "page")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    PAGE_FIELD_NUMBER: _ClassVar[int]
    goal: str
    page: _common_pb2.Page
    def __init__(self, goal: _Optional[str] = ..., page: _Optional[_Union[_common_pb2.Page, _Mapping]] = ...) -> None: ...

class ListAmendmentsResponse(_message.Message):
    __slots__ = ("amendments", "next_page_token", "cursor")
    AMENDMENTS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    CURSOR_FIELD_NUMBER: _ClassVar[int]
    amendments: _containers.RepeatedCompositeFieldContainer[AmendmentStatus]
    next_page_token: str
    cursor: _common_pb2.Cursor
    def __init__(self, amendments: _Optional[_Iterable[_Union[AmendmentStatus, _Mapping]]] = ..., next_page_token: _Optional[str] = ..., cursor: _Optional[_Union[_common_pb2.Cursor, _Mapping]] = ...) -> None: ...

class BindSessionRequest(_message.Message):
    __slots__ = ("goal", "operation_id", "agent", "link")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    OPERATION_ID_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    LINK_FIELD_NUMBER: _ClassVar[int]
    goal: str
    operation_id: str
    agent: str
    link: str
    def __init__(self, goal: _Optional[str] = ..., operation_id: _Optional[str] = ..., agent: _Optional[str] = ..., link: _Optional[str] = ...) -> None: ...

class BindSessionResponse(_message.Message):
    __slots__ = ("receipt", "scope")
    RECEIPT_FIELD_NUMBER: _ClassVar[int]
    SCOPE_FIELD_NUMBER: _ClassVar[int]
    receipt: _common_pb2.Receipt
    scope: str
    def __init__(self, receipt: _Optional[_Union[_common_pb2.Receipt, _Mapping]] = ..., scope: _Optional[str] = ...) -> None: ...

class ResolveSessionRequest(_message.Message):
    __slots__ = ("goal", "link")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    LINK_FIELD_NUMBER: _ClassVar[int]
    goal: str
    link: str
    def __init__(self, goal: _Optional[str] = ..., link: _Optional[str] = ...) -> None: ...

class ResolveSessionResponse(_message.Message):
    __slots__ = ("scope", "agent", "provider", "context")
    SCOPE_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    PROVIDER_FIELD_NUMBER: _ClassVar[int]
    CONTEXT_FIELD_NUMBER: _ClassVar[int]
    scope: str
    agent: str
    provider: _evidence_pb2.Check
    context: str
    def __init__(self, scope: _Optional[str] = ..., agent: _Optional[str] = ..., provider: _Optional[_Union[_evidence_pb2.Check, _Mapping]] = ..., context: _Optional[str] = ...) -> None: ...
