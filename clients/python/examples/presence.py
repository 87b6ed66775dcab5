"""A presence subscriber: prints each agent's state and work as they change, across restarts of the daemon.

python presence.py
"""

import asyncio
import contextlib

import rota
from rota import v1


def describe(peer: v1.Peer) -> str:
    state = v1.PresenceState.Name(peer.presence.state).removeprefix("PRESENCE_STATE_").lower()
    return f"{state} on {peer.lease.fence.todo}" if peer.HasField("lease") else state


async def main() -> None:
    shown: dict[str, str] = {}
    async with rota.AsyncClient() as client:
        async for change in client.watch(v1.WatchPeersRequest(goal=await client.goal())):
            if change.reset:
                shown.clear()
            for agent in change.removed:
                shown.pop(agent, None)
                print(agent, "was removed", flush=True)
            for peer in change.peers:
                if shown.get(peer.agent) != describe(peer):
                    shown[peer.agent] = describe(peer)
                    print(peer.agent, "is", describe(peer), flush=True)


if __name__ == "__main__":
    with contextlib.suppress(KeyboardInterrupt):
        asyncio.run(main())
