"""Times a turn through each client against the same calls on bare stubs, on a daemon of its own.

python bench.py PATH_TO_ROTA [TURNS]
"""

import asyncio
import queue
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable
from pathlib import Path

import grpc

import rota
from rota import v1
from rota.v1.turn_pb2_grpc import TurnServiceStub

ROUNDS = 11
HOST = v1.Host(worker=True)
LOOP = asyncio.new_event_loop()
Request = v1.ServeTurnsRequest


def result() -> v1.TurnResult:
    return v1.TurnResult(kind=v1.RESULT_KIND_COMPLETED, summary="Done.", evidence=[v1.Evidence(ref="bench")])


def is_complete(idle: v1.Decision) -> bool:
    return idle.outlook == v1.OUTLOOK_COMPLETE


def opening(goal: str) -> Request:
    return Request(open=Request.Open(goal=goal, agent="a", host=HOST, session=goal))


def settling(contract: v1.Contract) -> Request:
    return Request(settle=Request.Settle(turn=contract.turn, epoch=contract.fence.epoch, result=result()))


def blocking_stubs(address: str, token: str, goal: str) -> None:
    requests: queue.SimpleQueue[Request | None] = queue.SimpleQueue()
    requests.put(opening(goal))
    with grpc.insecure_channel(address) as channel:
        stub = TurnServiceStub(channel)
        for response in stub.ServeTurns(iter(requests.get, None), metadata=[("authorization", f"Bearer {token}")]):
            requests.put(settling(response.contract) if response.HasField("contract") else None)


def blocking_client(address: str, token: str, goal: str) -> None:
    with rota.Client(address, token=token) as client:
        for turn in client.turns(goal, "a", host=HOST, until=is_complete):
            turn.settle(result())


async def asyncio_stubs(address: str, token: str, goal: str) -> None:
    async with grpc.aio.insecure_channel(address) as channel:
        call = TurnServiceStub(channel).ServeTurns(metadata=[("authorization", f"Bearer {token}")])
        await call.write(opening(goal))
        while (response := await call.read()).HasField("contract"):
            await call.write(settling(response.contract))
        await call.done_writing()
        await call.code()


async def asyncio_client(address: str, token: str, goal: str) -> None:
    async with rota.AsyncClient(address, token=token) as client:
        async for turn in client.turns(goal, "a", host=HOST, until=is_complete):
            await turn.settle(result())


WAYS: dict[str, Callable[[str, str, str], None]] = {
    "blocking stubs": blocking_stubs,
    "blocking client": blocking_client,
    "asyncio stubs": lambda *args: LOOP.run_until_complete(asyncio_stubs(*args)),
    "asyncio client": lambda *args: LOOP.run_until_complete(asyncio_client(*args)),
}


def measure(owner: rota.Client, data: Path, way: str, turns: int) -> float:
    """Microseconds for each turn of a new goal."""
    goal = v1.Goal(id=uuid.uuid4().hex, objective="Be timed.", budget=v1.Budget(turns=turns))
    todos = [v1.TodoSpec(id=f"t{n}", title=f"Todo {n}") for n in range(turns)]
    owner.call(v1.ApplyPlanRequest(plan=v1.Plan(goal=goal, agents=[v1.Agent(id="a")], todos=todos)))
    address, token = ((data / name).read_text().strip() for name in ("address", "owner.token"))
    start = time.perf_counter()
    WAYS[way](address, token, goal.id)
    seconds = time.perf_counter() - start
    assert owner.call(v1.GetStatusRequest(goal=goal.id)).outlook == v1.OUTLOOK_COMPLETE
    return seconds / turns * 1e6


def main(program: str, turns: str = "300") -> None:
    with tempfile.TemporaryDirectory() as data:
        daemon = subprocess.Popen([program, "serve", "--data", data, "--listen", "127.0.0.1:0"])
        try:
            while not Path(data, "address").exists() and daemon.poll() is None:
                time.sleep(0.01)
            address, token = (Path(data, name).read_text().strip() for name in ("address", "owner.token"))
            with rota.Client(address, token=token) as owner:
                rounds = [{way: measure(owner, Path(data), way, int(turns)) for way in WAYS} for _ in range(ROUNDS)]
        finally:
            daemon.terminate()
            daemon.wait()
    for style in ("blocking", "asyncio"):
        stubs, client = (statistics.median(each[f"{style} {way}"] for each in rounds) for way in ("stubs", "client"))
        print(f"{style}: {client:.0f} µs a turn, {stubs:.0f} µs on bare stubs, ratio {client / stubs:.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:] or sys.exit(__doc__))
