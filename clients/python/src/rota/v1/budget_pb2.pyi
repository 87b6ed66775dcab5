import datetime

from google.protobuf import duration_pb2 as _duration_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Budget(_message.Message):
    __slots__ = ("turns", "tokens", "cost_usd", "window", "lifetime_turns", "lifetime_tokens", "lifetime_cost_usd", "turn_tokens", "turn_cost_usd", "concurrent_turns", "usd_per_million_tokens")
    TURNS_FIELD_NUMBER: _ClassVar[int]
    TOKENS_FIELD_NUMBER: _ClassVar[int]
    COST_USD_FIELD_NUMBER: _ClassVar[int]
    WINDOW_FIELD_NUMBER: _ClassVar[int]
    LIFETIME_TURNS_FIELD_NUMBER: _ClassVar[int]
    LIFETIME_TOKENS_FIELD_NUMBER: _ClassVar[int]
    LIFETIME_COST_USD_FIELD_NUMBER: _ClassVar[int]
    TURN_TOKENS_FIELD_NUMBER: _ClassVar[int]
    TURN_COST_USD_FIELD_NUMBER: _ClassVar[int]
    CONCURRENT_TURNS_FIELD_NUMBER: _ClassVar[int]
    USD_PER_MILLION_TOKENS_FIELD_NUMBER: _ClassVar[int]
    turns: int
    tokens: int
    cost_usd: float
    window: _duration_pb2.Duration
    lifetime_turns: int
    lifetime_tokens: int
    lifetime_cost_usd: float
    turn_tokens: int
    turn_cost_usd: float
    concurrent_turns: int
    usd_per_million_tokens: float
    def __init__(self, turns: _Optional[int] = ..., tokens: _Optional[int] = ..., cost_usd: _Optional[float] = ..., window: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., lifetime_turns: _Optional[int] = ..., lifetime_tokens: _Optional[int] = ..., lifetime_cost_usd: _Optional[float] = ..., turn_tokens: _Optional[int] = ..., turn_cost_usd: _Optional[float] = ..., concurrent_turns: _Optional[int] = ..., usd_per_million_tokens: _Optional[float] = ...) -> None: ...

class Usage(_message.Message):
    __slots__ = ("tokens", "cost_usd")
    TOKENS_FIELD_NUMBER: _ClassVar[int]
    COST_USD_FIELD_NUMBER: _ClassVar[int]
    tokens: int
    cost_usd: float
    def __init__(self, tokens: _Optional[int] = ..., cost_usd: _Optional[float] = ...) -> None: ...

class Tally(_message.Message):
    __slots__ = ("turns", "tokens", "cost_usd", "attempts")
    TURNS_FIELD_NUMBER: _ClassVar[int]
    TOKENS_FIELD_NUMBER: _ClassVar[int]
    COST_USD_FIELD_NUMBER: _ClassVar[int]
    ATTEMPTS_FIELD_NUMBER: _ClassVar[int]
    turns: int
    tokens: int
    cost_usd: float
    attempts: int
    def __init__(self, turns: _Optional[int] = ..., tokens: _Optional[int] = ..., cost_usd: _Optional[float] = ..., attempts: _Optional[int] = ...) -> None: ...

class Spend(_message.Message):
    __slots__ = ("window", "reserved", "lifetime", "budget", "frees_at")
    WINDOW_FIELD_NUMBER: _ClassVar[int]
    RESERVED_FIELD_NUMBER: _ClassVar[int]
    LIFETIME_FIELD_NUMBER: _ClassVar[int]
    BUDGET_FIELD_NUMBER: _ClassVar[int]
    FREES_AT_FIELD_NUMBER: _ClassVar[int]
    window: Tally
    reserved: Tally
    lifetime: Tally
    budget: Budget
    frees_at: _timestamp_pb2.Timestamp
    def __init__(self, window: _Optional[_Union[Tally, _Mapping]] = ..., reserved: _Optional[_Union[Tally, _Mapping]] = ..., lifetime: _Optional[_Union[Tally, _Mapping]] = ..., budget: _Optional[_Union[Budget, _Mapping]] = ..., frees_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...
