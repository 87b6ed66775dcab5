"""Programs and directories that do not outlive the benchmark."""

import contextlib
import os
import shlex
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

PATIENCE_S = 120
LOOPBACK = "127.0.0.1"

Command = Sequence[object]


class BenchError(Exception):
    """A measurement could not be made, or did not do the work that it claims."""


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise BenchError(otherwise)


@contextlib.contextmanager
def scratch() -> Iterator[Path]:
    """Not under /tmp, which is often memory, where an fsync is free."""
    with tempfile.TemporaryDirectory(prefix="rota-bench-", dir=os.environ.get("TMPDIR", "/var/tmp")) as path:
        yield Path(path)


def output(command: Command, timeout: float = PATIENCE_S, **how: Any) -> str:
    """The standard output of a command that must succeed."""
    words = [str(word) for word in command]
    try:
        ended = subprocess.run(
            words, input=how.pop("input", ""), capture_output=True, text=True, timeout=timeout, **how
        )
    except (subprocess.TimeoutExpired, OSError) as error:
        raise BenchError(str(error)) from error
    require(ended.returncode == 0, f"{shlex.join(words)} failed: {(ended.stderr or ended.stdout)[-2000:]}")
    return str(ended.stdout)


class Background:
    """A program that runs until its `with` block is left."""

    def __init__(self, command: Command, stop_signal: int = 9, **how: Any) -> None:
        self._stop_signal = stop_signal
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        words = [str(word) for word in command]
        self._name = shlex.join(words)[:200]
        self.process = subprocess.Popen(words, stdin=subprocess.DEVNULL, stdout=self._log, stderr=self._log, **how)

    def __enter__(self) -> "Background":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.send_signal(self._stop_signal)
        self.process.wait(PATIENCE_S)
        self._log.close()

    def printed(self) -> str:
        log = self._log.fileno()
        return os.pread(log, os.fstat(log).st_size, 0).decode(errors="replace")

    def require_alive(self) -> None:
        if self.process.poll() is not None:
            raise BenchError(f"{self._name} ended: {self.printed()[-2000:]}")

    def wait_for(self, condition: Callable[[], object]) -> None:
        """Until the condition holds, and does not fail."""
        deadline = time.monotonic() + PATIENCE_S
        while time.monotonic() < deadline:
            had_ended = self.process.poll() is not None
            with contextlib.suppress(BenchError, OSError):
                if condition():
                    return
            if had_ended:
                self.require_alive()
            time.sleep(0.002)
        raise BenchError(f"{self._name} was not ready in {PATIENCE_S} s: {self.printed()[-2000:]}")

    def cpu_seconds(self) -> float:
        user, system = Path(f"/proc/{self.process.pid}/stat").read_text().rsplit(")", 1)[1].split()[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

    def memory_mb(self, counter: str) -> float:
        lines = Path(f"/proc/{self.process.pid}/status").read_text().splitlines()
        return next(int(line.split()[1]) for line in lines if line.startswith(counter)) * 1024 / 1e6


def free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as listener:
        return int(listener.getsockname()[1])
