"""What the descriptors say about each RPC, so that a new one needs no code here."""

from dataclasses import dataclass
from typing import Any

from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from rota import v1
from rota._error import Error

MAX_REQUEST_BYTES = 16 << 20


@dataclass(frozen=True)
class Rpc:
    path: str
    request: type[Message]
    response: type[Message]
    verb: str
    """The client's method that makes it."""
    items: str | None
    """The field that a page's items are in."""


def _describe(method: MethodDescriptor) -> Rpc:
    response = method.output_type
    is_paged = "next_page_token" in response.fields_by_name
    return Rpc(
        path=f"/{method.containing_service.full_name}/{method.name}",
        request=GetMessageClass(method.input_type),
        response=GetMessageClass(response),
        verb="converse" if method.client_streaming else "watch" if method.server_streaming else "call",
        items=next(field.name for field in response.fields if field.default_value == []) if is_paged else None,
    )


_BY_REQUEST = {rpc.request: rpc for service in v1.SERVICES for rpc in map(_describe, service.methods)}


def rpc_of(request: type[Message], verb: str) -> Rpc:
    rpc = _BY_REQUEST.get(request)
    if rpc is None or not (rpc.items if verb == "list" else rpc.verb == verb):
        raise TypeError(f"{request.__name__} is not a request that `{verb}` takes")
    return rpc


def copy_of(message: Message) -> Any:
    copy = type(message)()
    copy.CopyFrom(message)
    return copy


def check_size(request: Message) -> None:
    """The daemon would refuse it too, but by breaking off the call."""
    if (size := request.ByteSize()) > MAX_REQUEST_BYTES:
        raise Error(v1.REASON_LIMIT_EXCEEDED, f"the request has {size} bytes, and the limit is {MAX_REQUEST_BYTES}")
