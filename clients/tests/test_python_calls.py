import asyncio
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

import rota
from harness import apply_plan, events, eventually
from rota import v1

GET_DAEMON = v1.GetDaemonRequest()


def add(todo, **fields):
    return v1.AddTodosRequest(goal="g", todos=[v1.TodoSpec(id=todo, title="A todo")], **fields)


def refusal(action):
    with pytest.raises(rota.Error) as caught:
        action()
    return caught.value


def test_the_data_directory_is_read_again_after_a_restart(daemon, monkeypatch, tmp_path):
    monkeypatch.delenv("ROTA_DATA")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    with rota.Client() as client:
        assert client.call(GET_DAEMON).pid == daemon.process.pid
        daemon.restart()
        assert client.call(GET_DAEMON).pid == daemon.process.pid


def test_with_no_daemon_a_call_says_how_to_start_one():
    with rota.Client() as client:
        error = refusal(lambda: client.call(add("one")))
    assert error.reason == v1.REASON_UNAVAILABLE
    assert "rota serve" in str(error)
    assert uuid.UUID(error.metadata["operation_id"]).version == 7


def test_the_owner_token_goes_to_no_other_address_and_into_no_turn(daemon, new_proxy, monkeypatch):
    with rota.Client(f"http://{daemon.address}") as client:
        assert client.call(GET_DAEMON).token.role == v1.ROLE_OWNER
    assert refusal(lambda: rota.Client([daemon.address, new_proxy().address])).reason == v1.REASON_UNAUTHENTICATED
    monkeypatch.setenv("ROTA_TURN", "t1")
    assert refusal(rota.Client).reason == v1.REASON_UNAUTHENTICATED


def test_bad_settings_and_requests_are_named(owner):
    assert "HOST:PORT" in refusal(lambda: rota.Client("no-port", token="t")).message
    with rota.Client(token="wrong") as client:
        assert refusal(lambda: client.call(GET_DAEMON)).reason == v1.REASON_UNAUTHENTICATED
    assert refusal(lambda: owner.call(add("x" * (16 << 20)))).reason == v1.REASON_LIMIT_EXCEEDED
    assert refusal(owner.goal).reason == v1.REASON_NOT_FOUND
    with pytest.raises(TypeError, match="WatchLogRequest"):
        owner.call(v1.WatchLogRequest())


def test_a_refusal_has_its_reason_metadata_and_bad_fields(owner):
    apply_plan(owner, agents=["alice", "bob"])
    owner.call(v1.AcquireLeaseRequest(goal="g", agent="alice", todo="one"))
    held = refusal(lambda: owner.call(v1.AcquireLeaseRequest(goal="g", agent="bob", todo="one")))
    assert (held.reason, held.metadata["holder"]) == (v1.REASON_LEASE_HELD, "alice")
    bad = refusal(lambda: owner.call(v1.AddTodosRequest(goal="g", todos=[v1.TodoSpec(id="a b")])))
    assert {violation.field for violation in bad.violations} == {"todos[0].id", "todos[0].title"}


def test_each_call_is_a_new_operation_unless_it_names_one(owner):
    apply_plan(owner)
    request = v1.RaiseSignalRequest(goal="g", signal="merged")
    assert owner.call(request).receipt.operation_id != owner.call(request).receipt.operation_id
    assert owner.call(add("two", operation_id="mine")) == owner.call(add("two", operation_id="mine"))


def test_a_call_whose_reply_was_lost_runs_once(daemon, owner, new_proxy):
    apply_plan(owner, todos=[])
    proxy = new_proxy()
    with rota.Client(proxy.address, token=daemon.token) as client, ThreadPoolExecutor() as pool:
        client.call(GET_DAEMON)
        proxy.deaf = True
        response = pool.submit(client.call, add("new"))
        eventually(lambda: events(owner, v1.EVENT_KIND_TODO_ADDED))
        proxy.cut()
        assert response.result().receipt.position > 0
    assert (events(owner, v1.EVENT_KIND_TODO_ADDED), proxy.connections) == (["new"], 2)


def test_calls_fail_over_to_the_next_address(daemon, new_proxy, monkeypatch):
    down, first, second = new_proxy(), new_proxy(), new_proxy()
    down.refuse()
    monkeypatch.setenv("ROTA_ADDR", f"{down.address}, {first.address},{second.address}")
    with rota.Client(token=daemon.token) as client:
        client.call(GET_DAEMON)
        assert (first.connections, second.connections) == (1, 0)
        first.refuse()
        client.call(GET_DAEMON)
        assert second.connections == 1


def test_lists_go_through_every_page(owner):
    todos = [f"t{n}" for n in range(7)]
    apply_plan(owner, todos)
    request = v1.ListTodosRequest(goal="g", page=v1.Page(size=3))

    async def with_asyncio():
        async with rota.AsyncClient() as client:
            return [todo async for todo in client.list(request)]

    assert [todo.id for todo in owner.list(request)] == todos
    assert [todo.id for todo in asyncio.run(with_asyncio())] == todos


def test_the_log_resumes_with_no_gap_or_repeat(daemon, owner):
    apply_plan(owner, ["t0"])
    seen = []
    for response in owner.watch(v1.WatchLogRequest(goal="g")):
        seen += response.entries
        if len(seen) >= 3:
            break
        daemon.restart()
        owner.call(add(f"t{len(seen)}"))
    assert seen == list(owner.call(v1.ReadLogRequest(goal="g")).entries)


def test_hints_start_over_after_a_restart_and_a_cancelled_wait_loses_none(daemon, owner):
    apply_plan(owner)

    async def watch():
        async with rota.AsyncClient() as client:
            hints = client.watch(v1.WatchHintsRequest(goal="g"))
            assert [hint.agent for hint in (await hints.next()).hints] == ["alice"]
            with pytest.raises(asyncio.TimeoutError):
                await asyncio.wait_for(hints.next(), 0.01)
            await client.call(v1.AddAgentRequest(goal="g", agent=v1.Agent(id="bob")))
            assert "bob" in [hint.agent for hint in (await hints.next()).hints]
            assert not hints.started_over
            daemon.restart()
            assert len((await hints.next()).hints) == 2
            assert hints.started_over

    asyncio.run(watch())


def test_a_refused_stream_raises(owner):
    assert refusal(owner.watch(v1.WatchLogRequest(goal="missing")).next).reason == v1.REASON_NOT_FOUND
