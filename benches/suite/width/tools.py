"""A tour of the MCP tools, over one `rota mcp`."""

import contextlib
import json
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any

from suite import install
from suite.processes import PATIENCE_S, output, require
from suite.width.stage import Stage

HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "tour", "version": "1"}}


@contextlib.contextmanager
def _server(stage: Stage, agent: str) -> Iterator[Callable[[str, object], Any]]:
    """Gives a function that makes one request."""
    command = [str(install.rota()), "mcp", "--unconfined", "--agent", agent]
    pipe, began = subprocess.PIPE, time.perf_counter()
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env=stage.env, cwd=stage.directory) as server:

        def ask(method: str, params: object) -> Any:
            assert server.stdout
            message = {"jsonrpc": "2.0", "id": stage.new_id(), "method": method, "params": params}
            print(json.dumps(message), file=server.stdin, flush=True)
            answer = json.loads(server.stdout.readline() or "{}")
            require("result" in answer, f"rota mcp answered {method} with {answer}")
            return answer["result"]

        watchdog = threading.Timer(PATIENCE_S, server.kill)
        watchdog.start()
        try:
            ask("initialize", HELLO)
            print('{"jsonrpc": "2.0", "method": "notifications/initialized"}', file=server.stdin, flush=True)
            stage.record("cli mcp", time.perf_counter() - began, 0)
            yield ask
        finally:
            watchdog.cancel()


def names(stage: Stage) -> list[str]:
    with _server(stage, "alice") as ask:
        return [tool["name"] for tool in ask("tools/list", {})["tools"]]


def tour(stage: Stage) -> None:
    agent, added, gate = stage.new_agent(), stage.new_id(), stage.new_id()
    stage.new_todo()
    with _server(stage, agent) as ask:

        def use(tool: str, **arguments: object) -> None:
            params = {"name": tool, "arguments": arguments}
            result = stage.timed(f"mcp {tool}", lambda: ask("tools/call", params), lambda result: len(str(result)))
            # `wait` only hands over another call's answer, and says so if there is none.
            require(not result.get("isError") or tool == "wait", f"the tool {tool} failed: {result}")

        use("bearings")
        use("peers")
        use("next_turn")
        hook = [install.rota(), "mcp", "hook", "--agent", agent]
        event = json.dumps({"hook_event_name": "SessionStart"})
        stage.timed("cli mcp hook", lambda: output(hook, input=event, env=stage.env), len)
        use("add_todo", id=added, title=added, capabilities=["tour"])
        use("ask_user", title=f"{gate}?", gate={"scope": f"tour:action:{gate}"}, id=gate)
        use("settle", kind="completed", summary="Fixed.", evidence=[{"ref": "seen"}], no_followup="Finished.")
        use("wait")
        use("vision", summary="Fix it.")
        use("request", to="bob", text="Look.")
        use("propose", changed=["More."], evidence=[{"ref": "seen"}], todos=[{"title": stage.new_id()}])
    stage.prepare("AnswerGate", gate=gate, verdict="VERDICT_APPROVE")
    for proposal in stage.prepare("GetAlignment").pending:
        stage.prepare("AbortAmendment", proposal=proposal.id)
    stage.prepare("RemoveAgent", agent=agent)
