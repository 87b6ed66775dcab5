"""LoopX on SQLite with hard leases and a warm helper process: five commands a turn, with the todo named in advance."""

import contextlib
import json
import os
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from suite import install
from suite.processes import output, require, scratch

GOAL = {"goal_id": "bench"}
AGENT = {**GOAL, "agent_id": "alice"}
ASKING = {**AGENT, "runtime_profile": "generic_cli"}
# The least that `refresh-state` accepts as a checkpoint.
VISION = {
    "schema_version": "goal_vision_replan_contract_v0",
    "state": "vision_patch_proposed",
    "vision_patch": {"acceptance_summary": "The parser takes trailing commas."},
    "path_delta": {
        "outcome": "continue",
        "prior_assumption": "The modules are independent.",
        "observed_reality": "They are.",
        "retained": ["The order of the modules"],
        "evidence_refs": ["evidence:notes"],
    },
}


@dataclass(frozen=True)
class Turn:
    milliseconds: float
    bytes_read: int


class Project:
    def __init__(self, home: Path) -> None:
        self.directory = home / "project"
        self.directory.mkdir()
        self._bytes_read = 0
        self._env = {
            "PATH": f"{install.node_directory()}:{os.environ['PATH']}",
            "HOME": str(home),
            "TMPDIR": str(home),
            "LOOPX_USAGE_PING": "0",
        }

    def run(self, *command: object) -> str:
        return output(command, cwd=self.directory, env=self._env)

    def loopx(self, command: str, **flags: object) -> Any:
        given = [
            f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}") for name, value in flags.items()
        ]
        printed = self.run(install.loopx(), "--format=json", *command.split(), *given)
        self._bytes_read += len(printed.encode())
        return json.loads(printed)

    def add_todo(self, title: str) -> str:
        return str(self.loopx("todo add", **GOAL, role="agent", task_class="advancement_task", text=title)["todo_id"])

    def compact_packet_bytes(self) -> int:
        self._bytes_read = 0
        self.loopx("quota should-run", **ASKING, turn_envelope=True)
        return self._bytes_read

    def turn(self, todo: str) -> Turn:
        turn, lease_key = {"todo_id": todo, "turn_instance_id": f"turn-{todo}"}, {"task_lease_idempotency_key": todo}
        checkpoint = {
            "agent_vision_json": self.directory.with_name("vision.json"),
            "classification": "validated_progress",
        }
        delivery = {"delivery_batch_scale": "implementation", "delivery_outcome": "outcome_progress"}
        self._bytes_read, began = 0, time.perf_counter()
        require(self.loopx("quota should-run", **ASKING, **turn)["should_run"], "LoopX admitted no turn")
        lease = self.loopx("todo claim", **AGENT, **lease_key, todo_id=todo, claimed_by="alice")["lease"]
        (self.directory / todo).write_text("Done.\n")
        fence = {**lease_key, "task_lease_expected_version": lease["version"]}
        self.loopx("todo complete", **AGENT, **turn, **fence, evidence=f"file {todo}")
        self.loopx("refresh-state", **AGENT, **turn, **checkpoint, **delivery)
        spent = self.loopx("quota spend-slot", **AGENT, **turn, slots=1, source="heartbeat", execute=True)
        require(spent["settlement_progress"]["state"] == "settled", "LoopX did not settle its turn")
        return Turn((time.perf_counter() - began) * 1000, self._bytes_read)


@contextlib.contextmanager
def project() -> Iterator[Project]:
    """A new goal. It is good for six turns, after which LoopX demands a replan."""
    with scratch() as home:
        made = Project(home)
        (home / "vision.json").write_text(json.dumps(VISION))
        (made.directory / ".gitignore").write_text(".loopx\n")
        made.run("git", "init")
        made.run("git", "add", ".gitignore")
        made.run("git", "-c", "user.name=Bench", "-c", "user.email=bench@localhost", "commit", "--message=Begin")
        try:
            made.loopx("bootstrap", **GOAL, project=".", objective="Ship version 2 of the parser.")
            made.loopx("register-agent", **AGENT, execute=True)
            yield made
        finally:
            # Despite its name, it only stops the helper, which the next command would start again.
            stop = "from loopx.control_plane.effect_runtime import *; restart_effect_runtime(wait_for_exit=True)"
            made.run(install.loopx().with_name("python"), "-c", stop)
