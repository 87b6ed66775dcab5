"""A Rota daemon with its defaults, and its own load generator."""

import contextlib
import json
import os
import resource
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from suite import install
from suite.processes import LOOPBACK, Background, output, scratch

AGENTS = 64
LONGEST_LOAD_S = 3600


@dataclass(frozen=True)
class Load:
    turns: int
    turns_per_s: float
    p50_ms: float
    p99_ms: float
    daemon_cpu_us: float
    """For each turn, like the client's. Both include the set-up and the adding of todos."""
    client_cpu_us: float


class Daemon:
    def __init__(self, server: Background, data: Path) -> None:
        self.server, self.data = server, data
        self.address = (data / "address").read_text().strip()
        self.token = (data / "owner.token").read_text().strip()
        self.env = _environment(data)

    def rota(self, *arguments: object) -> str:
        return output([install.rota(), *arguments], env=self.env)

    def load(self, *also: "Daemon", **flags: object) -> Load:
        """Runs `rota bench`, which fails unless the goals were charged for every turn that it counts."""
        given = [f"--{name}" if value is True else f"--{name}={value}" for name, value in flags.items()]
        env = self.env | {"ROTA_ADDR": ",".join(each.address for each in (self, *also)), "ROTA_TOKEN": self.token}
        before = self.server.cpu_seconds(), _ended_children_cpu_seconds()
        result = json.loads(output([install.rota(), "bench", "--json", *given], LONGEST_LOAD_S + 60, env=env))
        after = self.server.cpu_seconds(), _ended_children_cpu_seconds()
        cpu_us = [(end - start) / result["turns"] * 1e6 for start, end in zip(before, after, strict=True)]
        return Load(result["turns"], result["turns_per_second"], result["p50_ms"], result["p99_ms"], *cpu_us)

    def disk_bytes(self) -> int:
        return int(output(["du", "--summarize", "--block-size=1", self.data]).split()[0])


@contextlib.contextmanager
def serving(data: Path, *flags: object) -> Iterator[Daemon]:
    """It ends by SIGKILL. Should this program be killed first, it ends once it is idle."""
    (data / "address").unlink(missing_ok=True)
    command = [install.rota(), "serve", "--listen", f"{LOOPBACK}:0", "--idle-exit", "30m", *flags]
    with Background(command, env=_environment(data)) as server:
        server.wait_for((data / "address").exists)
        yield Daemon(server, data)


@contextlib.contextmanager
def new_daemon(*flags: object) -> Iterator[Daemon]:
    with scratch() as directory, serving(directory / "data", *flags) as daemon:
        yield daemon


def _environment(data: Path) -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("ROTA_")}
    return inherited | {"ROTA_DATA": str(data), "ROTA_LOG": "warn"}


def _ended_children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
