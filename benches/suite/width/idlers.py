"""Holds a stream open for each agent named on the command line, and says when all have been told to wait."""

import asyncio
import os
import sys

import rota
from rota import v1

AGENTS_PER_CONNECTION = 100


async def main(agents: list[str]) -> None:
    waiting = set[str]()

    async def wait(client: rota.AsyncClient, agent: str) -> None:
        def note(_: v1.Decision) -> bool:
            if agent not in waiting and len(waiting) + 1 == len(agents):
                print("All are waiting.", flush=True)
            waiting.add(agent)
            return False

        async for turn in client.turns(agent=agent, until=note):
            print(f"{agent} was given {turn.contract.todo}: {turn.contract.title}", flush=True)
            os._exit(1)

    clients = [rota.AsyncClient() for _ in agents[::AGENTS_PER_CONNECTION]]
    await asyncio.gather(*(wait(clients[place % len(clients)], agent) for place, agent in enumerate(agents)))


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1:]))
