import datetime

from google.protobuf import duration_pb2 as _duration_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from rota.v1 import admin_pb2 as _admin_pb2
from rota.v1 import budget_pb2 as _budget_pb2
from rota.v1 import common_pb2 as _common_pb2
from rota.v1 import directory_pb2 as _directory_pb2
from rota.v1 import goal_pb2 as _goal_pb2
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

class LinkKind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    LINK_KIND_UNSPECIFIED: _ClassVar[LinkKind]
    LINK_KIND_AFTER: _ClassVar[LinkKind]
    LINK_KIND_HANDOFF: _ClassVar[LinkKind]
    LINK_KIND_GATE: _ClassVar[LinkKind]
    LINK_KIND_SUCCESSOR: _ClassVar[LinkKind]
LINK_KIND_UNSPECIFIED: LinkKind
LINK_KIND_AFTER: LinkKind
LINK_KIND_HANDOFF: LinkKind
LINK_KIND_GATE: LinkKind
LINK_KIND_SUCCESSOR: LinkKind

class CreateSignInRequest(_message.Message):
    __slots__ = ("operation_id", "read_only")
    OPERATION_ID_FIELD_NUMBER: _ClassVar[int]
    READ_ONLY_FIELD_NUMBER: _ClassVar[int]
    operation_id: str
    read_only: bool
    def __init__(self, operation_id: _Optional[str] = ..., read_only: bool = ...) -> None: ...

class CreateSignInResponse(_message.Message):
    __slots__ = ("receipt", "code", "expires_at")
    RECEIPT_FIELD_NUMBER: _ClassVar[int]
    CODE_FIELD_NUMBER: _ClassVar[int]
    EXPIRES_AT_FIELD_NUMBER: _ClassVar[int]
    receipt: _common_pb2.Receipt
    code: str
    expires_at: _timestamp_pb2.Timestamp
    def __init__(self, receipt: _Optional[_Union[_common_pb2.Receipt, _Mapping]] = ..., code: _Optional[str] = ..., expires_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class SignInRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class SignInResponse(_message.Message):
    __slots__ = ("token", "secret")
    TOKEN_FIELD_NUMBER: _ClassVar[int]
    SECRET_FIELD_NUMBER: _ClassVar[int]
    token: _admin_pb2.Token
    secret: str
    def __init__(self, token: _Optional[_Union[_admin_pb2.Token, _Mapping]] = ..., secret: _Optional[str] = ...) -> None: ...

class SignOutRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class SignOutResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class GetPulseRequest(_message.Message):
    __slots__ = ("goal",)
    GOAL_FIELD_NUMBER: _ClassVar[int]
    goal: str
    def __init__(self, goal: _Optional[str] = ...) -> None: ...

class GetPulseResponse(_message.Message):
    __slots__ = ("cursor", "now", "daemon_commits")
    CURSOR_FIELD_NUMBER: _ClassVar[int]
    NOW_FIELD_NUMBER: _ClassVar[int]
    DAEMON_COMMITS_FIELD_NUMBER: _ClassVar[int]
    cursor: _common_pb2.Cursor
    now: _timestamp_pb2.Timestamp
    daemon_commits: int
    def __init__(self, cursor: _Optional[_Union[_common_pb2.Cursor, _Mapping]] = ..., now: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., daemon_commits: _Optional[int] = ...) -> None: ...

class GoalSummary(_message.Message):
    __slots__ = ("goal", "objective", "state", "outlook", "progress", "spent", "agent_count", "attention_count")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    OBJECTIVE_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    OUTLOOK_FIELD_NUMBER: _ClassVar[int]
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    SPENT_FIELD_NUMBER: _ClassVar[int]
    AGENT_COUNT_FIELD_NUMBER: _ClassVar[int]
    ATTENTION_COUNT_FIELD_NUMBER: _ClassVar[int]
    goal: str
    objective: str
    state: _goal_pb2.GoalState
    outlook: _turn_pb2.Outlook
    progress: _goal_pb2.Progress
    spent: _budget_pb2.Tally
    agent_count: int
    attention_count: int
    def __init__(self, goal: _Optional[str] = ..., objective: _Optional[str] = ..., state: _Optional[_Union[_goal_pb2.GoalState, str]] = ..., outlook: _Optional[_Union[_turn_pb2.Outlook, str]] = ..., progress: _Optional[_Union[_goal_pb2.Progress, _Mapping]] = ..., spent: _Optional[_Union[_budget_pb2.Tally, _Mapping]] = ..., agent_count: _Optional[int] = ..., attention_count: _Optional[int] = ...) -> None: ...

class ListGoalSummariesRequest(_message.Message):
    __slots__ = ("page",)
    PAGE_FIELD_NUMBER: _ClassVar[int]
    page: _common_pb2.Page
    def __init__(self, page: _Optional[_Union[_common_pb2.Page, _Mapping]] = ...) -> None: ...

class ListGoalSummariesResponse(_message.Message):
    __slots__ = ("goals", "next_page_token")
    GOALS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    goals: _containers.RepeatedCompositeFieldContainer[GoalSummary]
    next_page_token: str
    def __init__(self, goals: _Optional[_Iterable[_Union[GoalSummary, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class Card(_message.Message):
    __slots__ = ("todo", "title", "priority", "standing", "why", "agent", "outcome", "verified", "spent", "left_branch", "flaky")
    TODO_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    CLASS_FIELD_NUMBER: _ClassVar[int]
    PRIORITY_FIELD_NUMBER: _ClassVar[int]
    STANDING_FIELD_NUMBER: _ClassVar[int]
    WHY_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    OUTCOME_FIELD_NUMBER: _ClassVar[int]
    VERIFIED_FIELD_NUMBER: _ClassVar[int]
    SPENT_FIELD_NUMBER: _ClassVar[int]
    LEFT_BRANCH_FIELD_NUMBER: _ClassVar[int]
    FLAKY_FIELD_NUMBER: _ClassVar[int]
    todo: str
    title: str
    priority: _work_pb2.Priority
    standing: _work_pb2.Standing
    why: str
    agent: str
    outcome: _work_pb2.Outcome
    verified: bool
    spent: _budget_pb2.Tally
    left_branch: bool
    flaky: bool
    def __init__(self, todo: _Optional[str] = ..., title: _Optional[str] = ..., priority: _Optional[_Union[_work_pb2.Priority, str]] = ..., standing: _Optional[_Union[_work_pb2.Standing, str]] = ..., why: _Optional[str] = ..., agent: _Optional[str] = ..., outcome: _Optional[_Union[_work_pb2.Outcome, str]] = ..., verified: bool = ..., spent: _Optional[_Union[_budget_pb2.Tally, _Mapping]] = ..., left_branch: bool = ..., flaky: bool = ..., **kwargs) -> None: ...

class GetBoardRequest(_message.Message):
    __slots__ = ("goal",)
    GOAL_FIELD_NUMBER: _ClassVar[int]
    goal: str
    def __init__(self, goal: _Optional[str] = ...) -> None: ...

class GetBoardResponse(_message.Message):
    __slots__ = ("columns",)
    class Column(_message.Message):
        __slots__ = ("standing", "count", "cards")
        STANDING_FIELD_NUMBER: _ClassVar[int]
        COUNT_FIELD_NUMBER: _ClassVar[int]
        CARDS_FIELD_NUMBER: _ClassVar[int]
        standing: _work_pb2.Standing
        count: int
        cards: _containers.RepeatedCompositeFieldContainer[Card]
        def __init__(self, standing: _Optional[_Union[_work_pb2.Standing, str]] = ..., count: _Optional[int] = ..., cards: _Optional[_Iterable[_Union[Card, _Mapping]]] = ...) -> None: ...
    COLUMNS_FIELD_NUMBER: _ClassVar[int]
    columns: _containers.RepeatedCompositeFieldContainer[GetBoardResponse.Column]
    def __init__(self, columns: _Optional[_Iterable[_Union[GetBoardResponse.Column, _Mapping]]] = ...) -> None: ...

class GetGraphRequest(_message.Message):
    __slots__ = ("goal", "around")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    AROUND_FIELD_NUMBER: _ClassVar[int]
    goal: str
    around: str
    def __init__(self, goal: _Optional[str] = ..., around: _Optional[str] = ...) -> None: ...

class Link(_message.Message):
    __slots__ = ("first", "then", "kind")
    FIRST_FIELD_NUMBER: _ClassVar[int]
    THEN_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    first: str
    then: str
    kind: LinkKind
    def __init__(self, first: _Optional[str] = ..., then: _Optional[str] = ..., kind: _Optional[_Union[LinkKind, str]] = ...) -> None: ...

class GetGraphResponse(_message.Message):
    __slots__ = ("cards", "links", "more")
    CARDS_FIELD_NUMBER: _ClassVar[int]
    LINKS_FIELD_NUMBER: _ClassVar[int]
    MORE_FIELD_NUMBER: _ClassVar[int]
    cards: _containers.RepeatedCompositeFieldContainer[Card]
    links: _containers.RepeatedCompositeFieldContainer[Link]
    more: int
    def __init__(self, cards: _Optional[_Iterable[_Union[Card, _Mapping]]] = ..., links: _Optional[_Iterable[_Union[Link, _Mapping]]] = ..., more: _Optional[int] = ...) -> None: ...

class ExplainTodoRequest(_message.Message):
    __slots__ = ("goal", "todo")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    TODO_FIELD_NUMBER: _ClassVar[int]
    goal: str
    todo: str
    def __init__(self, goal: _Optional[str] = ..., todo: _Optional[str] = ...) -> None: ...

class ExplainTodoResponse(_message.Message):
    __slots__ = ("why", "hindrances", "dependants")
    class Hindrance(_message.Message):
        __slots__ = ("why", "agents")
        WHY_FIELD_NUMBER: _ClassVar[int]
        AGENTS_FIELD_NUMBER: _ClassVar[int]
        why: str
        agents: _vision_pb2.Sample
        def __init__(self, why: _Optional[str] = ..., agents: _Optional[_Union[_vision_pb2.Sample, _Mapping]] = ...) -> None: ...
    WHY_FIELD_NUMBER: _ClassVar[int]
    HINDRANCES_FIELD_NUMBER: _ClassVar[int]
    DEPENDANTS_FIELD_NUMBER: _ClassVar[int]
    why: str
    hindrances: _containers.RepeatedCompositeFieldContainer[ExplainTodoResponse.Hindrance]
    dependants: _vision_pb2.Sample
    def __init__(self, why: _Optional[str] = ..., hindrances: _Optional[_Iterable[_Union[ExplainTodoResponse.Hindrance, _Mapping]]] = ..., dependants: _Optional[_Union[_vision_pb2.Sample, _Mapping]] = ...) -> None: ...

class Member(_message.Message):
    __slots__ = ("peer", "status", "vision", "turn")
    PEER_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    VISION_FIELD_NUMBER: _ClassVar[int]
    TURN_FIELD_NUMBER: _ClassVar[int]
    peer: _directory_pb2.Peer
    status: _goal_pb2.AgentStatus
    vision: _vision_pb2.GetVisionResponse
    turn: _turn_pb2.Turn
    def __init__(self, peer: _Optional[_Union[_directory_pb2.Peer, _Mapping]] = ..., status: _Optional[_Union[_goal_pb2.AgentStatus, _Mapping]] = ..., vision: _Optional[_Union[_vision_pb2.GetVisionResponse, _Mapping]] = ..., turn: _Optional[_Union[_turn_pb2.Turn, _Mapping]] = ...) -> None: ...

class ListTeamRequest(_message.Message):
    __slots__ = ("goal", "page", "working")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    PAGE_FIELD_NUMBER: _ClassVar[int]
    WORKING_FIELD_NUMBER: _ClassVar[int]
    goal: str
    page: _common_pb2.Page
    working: bool
    def __init__(self, goal: _Optional[str] = ..., page: _Optional[_Union[_common_pb2.Page, _Mapping]] = ..., working: bool = ...) -> None: ...

class ListTeamResponse(_message.Message):
    __slots__ = ("members", "next_page_token", "count")
    MEMBERS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    members: _containers.RepeatedCompositeFieldContainer[Member]
    next_page_token: str
    count: int
    def __init__(self, members: _Optional[_Iterable[_Union[Member, _Mapping]]] = ..., next_page_token: _Optional[str] = ..., count: _Optional[int] = ...) -> None: ...

class ListTurnsRequest(_message.Message):
    __slots__ = ("goal", "page")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    PAGE_FIELD_NUMBER: _ClassVar[int]
    goal: str
    page: _common_pb2.Page
    def __init__(self, goal: _Optional[str] = ..., page: _Optional[_Union[_common_pb2.Page, _Mapping]] = ...) -> None: ...

class ListTurnsResponse(_message.Message):
    __slots__ = ("turns", "next_page_token")
    class Row(_message.Message):
        __slots__ = ("turn", "title")
        TURN_FIELD_NUMBER: _ClassVar[int]
        TITLE_FIELD_NUMBER: _ClassVar[int]
        turn: _turn_pb2.Turn
        title: str
        def __init__(self, turn: _Optional[_Union[_turn_pb2.Turn, _Mapping]] = ..., title: _Optional[str] = ...) -> None: ...
    TURNS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    turns: _containers.RepeatedCompositeFieldContainer[ListTurnsResponse.Row]
    next_page_token: str
    def __init__(self, turns: _Optional[_Iterable[_Union[ListTurnsResponse.Row, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class GetSpendingRequest(_message.Message):
    __slots__ = ("goal", "agent")
    GOAL_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    goal: str
    agent: str
    def __init__(self, goal: _Optional[str] = ..., agent: _Optional[str] = ...) -> None: ...

class GetSpendingResponse(_message.Message):
    __slots__ = ("spend", "periods", "period", "agents", "todos")
    class Period(_message.Message):
        __slots__ = ("ends_at", "tally")
        ENDS_AT_FIELD_NUMBER: _ClassVar[int]
        TALLY_FIELD_NUMBER: _ClassVar[int]
        ends_at: _timestamp_pb2.Timestamp
        tally: _budget_pb2.Tally
        def __init__(self, ends_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., tally: _Optional[_Union[_budget_pb2.Tally, _Mapping]] = ...) -> None: ...
    class Share(_message.Message):
        __slots__ = ("agent", "spend")
        AGENT_FIELD_NUMBER: _ClassVar[int]
        SPEND_FIELD_NUMBER: _ClassVar[int]
        agent: str
        spend: _budget_pb2.Spend
        def __init__(self, agent: _Optional[str] = ..., spend: _Optional[_Union[_budget_pb2.Spend, _Mapping]] = ...) -> None: ...
    SPEND_FIELD_NUMBER: _ClassVar[int]
    PERIODS_FIELD_NUMBER: _ClassVar[int]
    PERIOD_FIELD_NUMBER: _ClassVar[int]
    AGENTS_FIELD_NUMBER: _ClassVar[int]
    TODOS_FIELD_NUMBER: _ClassVar[int]
    spend: _budget_pb2.Spend
    periods: _containers.RepeatedCompositeFieldContainer[GetSpendingResponse.Period]
    period: _duration_pb2.Duration
    agents: _containers.RepeatedCompositeFieldContainer[GetSpendingResponse.Share]
    todos: _containers.RepeatedCompositeFieldContainer[Card]
    def __init__(self, spend: _Optional[_Union[_budget_pb2.Spend, _Mapping]] = ..., periods: _Optional[_Iterable[_Union[GetSpendingResponse.Period, _Mapping]]] = ..., period: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., agents: _Optional[_Iterable[_Union[GetSpendingResponse.Share, _Mapping]]] = ..., todos: _Optional[_Iterable[_Union[Card, _Mapping]]] = ...) -> None: ...
