import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

import rota
from harness import DONE, WORKER, apply_plan, events, eventually, is_complete
from rota import v1

USAGE = v1.Usage(tokens=1000, cost_usd=2)


def turns(client, **options):
    return client.turns(agent="alice", host=WORKER, until=is_complete, **options)


def leases(client):
    return list(client.list(v1.ListLeasesRequest(goal="g")))


def spent(client):
    return client.call(v1.GetStatusRequest(goal="g")).spend.lifetime


def test_a_lease_is_renewed_while_the_caller_blocks(owner):
    apply_plan(owner)
    for turn in turns(owner, ttl=timedelta(seconds=3)):
        first = leases(owner)[0].expires_at.ToMilliseconds()
        eventually(lambda first=first: leases(owner)[0].expires_at.ToMilliseconds() > first + 1500)
        assert turn.proven
        assert turn.settle(DONE).state == v1.TURN_STATE_SETTLED
        assert not turn.lost
    assert events(owner, v1.EVENT_KIND_TURN_BEGUN) == ["one"]


def test_a_lost_lease_is_signalled_and_the_loop_goes_on(owner):
    apply_plan(owner)
    loop, lost = turns(owner, ttl=timedelta(seconds=3)), threading.Event()
    turn = next(loop)
    turn.on_lost(lost.set)
    owner.call(v1.RevokeLeaseRequest(goal="g", todo="one"))
    assert lost.wait(60)
    assert (turn.lost.reason, turn.proven) == (v1.REASON_STALE_EPOCH, False)
    again = next(loop)
    with pytest.raises(rota.Error, match="STALE_EPOCH"):
        turn.settle(DONE)
    assert again.settle(DONE).state == v1.TURN_STATE_SETTLED
    assert list(loop) == []


def test_a_result_that_comes_too_late_is_charged_once(owner):
    apply_plan(owner)
    loop = turns(owner)
    turn = next(loop)
    owner.call(v1.RevokeLeaseRequest(goal="g", todo="one"))
    with pytest.raises(rota.Error, match="STALE_EPOCH"):
        turn.settle(v1.TurnResult(kind=v1.RESULT_KIND_FAILED, summary="Too late.", usage=USAGE))
    assert spent(owner) == v1.Tally(attempts=1, tokens=1000, cost_usd=2)
    turn.release(USAGE)
    assert spent(owner) == v1.Tally(attempts=1, tokens=1000, cost_usd=2)
    loop.close()


def test_releasing_a_lost_turn_reports_its_usage(owner):
    apply_plan(owner)
    loop = turns(owner)
    turn = next(loop)
    owner.call(v1.RevokeLeaseRequest(goal="g", todo="one"))
    turn.release(USAGE)
    assert spent(owner) == v1.Tally(attempts=1, tokens=1000, cost_usd=2)


def test_a_result_that_outlives_its_loop_is_charged(owner):
    apply_plan(owner)
    loop = turns(owner)
    turn = next(loop)
    loop.close()
    with pytest.raises(RuntimeError, match="closed"):
        turn.settle(v1.TurnResult(kind=v1.RESULT_KIND_FAILED, summary="Too late.", usage=USAGE))
    assert spent(owner) == v1.Tally(attempts=1, tokens=1000, cost_usd=2)


def test_releasing_a_settled_turn_charges_nothing_more(owner):
    apply_plan(owner)
    for turn in turns(owner):
        turn.settle(DONE)
        turn.release(USAGE)
    assert spent(owner) == v1.Tally(attempts=1, turns=1)


@pytest.mark.parametrize(("role", "runs"), [(v1.ROLE_HOST, 1), (v1.ROLE_AGENT, 2)])
def test_only_a_host_gives_back_an_unseen_turn_for_free(daemon, owner, role, runs):
    apply_plan(owner, ["one", "two"])
    token = owner.call(v1.IssueTokenRequest(role=role, goal="g", agents=["alice"])).secret
    with rota.Client(daemon.address, token=token) as client:
        loop = turns(client)
        next(loop).settle(DONE)
        assert len(leases(owner)) == 1
        loop.close()
    assert leases(owner) == []
    assert spent(owner) == v1.Tally(attempts=runs, turns=1)


def test_a_lease_is_not_proven_while_the_daemon_is_out_of_reach(daemon, owner, new_proxy):
    apply_plan(owner)
    proxy = new_proxy()
    with rota.Client(proxy.address, token=daemon.token) as client:
        loop = turns(client, ttl=timedelta(seconds=1))
        turn = next(loop)
        proxy.refuse()
        eventually(lambda: not turn.proven and not leases(owner))
        proxy.refuse(False)
        assert eventually(lambda: turn.lost).reason == v1.REASON_STALE_EPOCH


@pytest.mark.parametrize("last", [False, True])
def test_a_settlement_whose_reply_was_lost_counts_once(daemon, owner, new_proxy, last):
    apply_plan(owner, ["one", "two"])
    first, second = new_proxy(), new_proxy()
    with rota.Client([first.address, second.address], token=daemon.token) as client, ThreadPoolExecutor() as pool:
        loop = turns(client)
        turn = next(loop)
        first.deaf = True
        settlement = pool.submit(turn.settle, DONE, last=last)
        eventually(lambda: events(owner, v1.EVENT_KIND_TURN_SETTLED))
        first.refuse()
        assert settlement.result().state == v1.TURN_STATE_SETTLED
        assert len([turn.settle(DONE) for turn in loop]) == (0 if last else 1)
    expected = ["one"] if last else ["one", "two"]
    assert events(owner, v1.EVENT_KIND_TURN_BEGUN) == events(owner, v1.EVENT_KIND_TURN_SETTLED) == expected


def test_a_refused_result_can_be_repaired(owner):
    apply_plan(owner)
    for turn in turns(owner):
        with pytest.raises(rota.Error, match="EVIDENCE_REQUIRED"):
            turn.settle(v1.TurnResult(kind=v1.RESULT_KIND_COMPLETED, summary="Trust me."))
        with pytest.raises(rota.Error, match="LIMIT_EXCEEDED"):
            turn.settle(v1.TurnResult(summary="x" * (16 << 20)))
        assert not turn.lost
        turn.settle(DONE)
    assert events(owner, v1.EVENT_KIND_TURN_BEGUN) == events(owner, v1.EVENT_KIND_TURN_SETTLED) == ["one"]


def test_moving_on_or_leaving_the_loop_gives_leases_back(owner):
    apply_plan(owner, ["one", "two"])
    loop = turns(owner)
    next(loop)
    next(loop).settle(DONE)
    assert len(leases(owner)) == 1
    loop.close()
    assert leases(owner) == []
    assert len(events(owner, v1.EVENT_KIND_TURN_ABANDONED)) == 2


def test_a_waiting_loop_outlasts_a_restart_and_ends_with_its_client(daemon, owner):
    apply_plan(owner, [v1.TodoSpec(id="other", title="Bob's", claim="bob")], ["alice", "bob"])

    async def serve(client, idle, settled):
        async for turn in client.turns(agent="alice", host=WORKER, until=lambda _: idle.set()):
            settled.set_result(await turn.settle(DONE))

    async def main():
        idle, settled = asyncio.Event(), asyncio.get_running_loop().create_future()
        async with rota.AsyncClient() as client:
            serving = asyncio.create_task(serve(client, idle, settled))
            await idle.wait()
            daemon.restart()
            await client.call(v1.AddTodosRequest(goal="g", todos=[v1.TodoSpec(title="New")]))
            assert (await settled).state == v1.TURN_STATE_SETTLED
        await serving

    asyncio.run(main())


def test_a_refused_loop_raises(owner):
    apply_plan(owner)
    with pytest.raises(rota.Error, match="nobody"):
        next(owner.turns(agent="nobody"))
