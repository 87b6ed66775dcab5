"""The client for Rota. It makes operation ids, retries, pages, renews leases and resumes streams.

`Client` blocks and `AsyncClient` is for asyncio. The messages are in `rota.v1`.
"""

from rota import v1
from rota._asyncio import AsyncClient
from rota._blocking import Client, Reporter, Turn, Watcher
from rota._error import Error, Violation
from rota._presence import AsyncReporter
from rota._turn import AsyncTurn
from rota._watch import AsyncWatcher

__all__ = [
    "AsyncClient",
    "AsyncReporter",
    "AsyncTurn",
    "AsyncWatcher",
    "Client",
    "Error",
    "Reporter",
    "Turn",
    "Violation",
    "Watcher",
    "v1",
]
