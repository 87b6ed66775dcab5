"""A real daemon in a directory of its own, and a proxy that can lose its replies."""

import contextlib
import os
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

from rota import v1

CLIENTS = Path(__file__).resolve().parent.parent
ROTA = os.environ.get("ROTA_BIN") or str(CLIENTS.parent / "target/debug/rota")
WORKER = v1.Host(worker=True)
DONE = v1.TurnResult(kind=v1.RESULT_KIND_COMPLETED, summary="Done.", evidence=[v1.Evidence(ref="seen")])


def eventually(condition):
    deadline = time.monotonic() + 60
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.01)
    return value


def is_complete(idle):
    return idle.outlook == v1.OUTLOOK_COMPLETE


def apply_plan(client, todos=("one",), agents=("alice",), check=None):
    checks = [v1.Check(name="check", command=check)] if check else []
    plan = v1.Plan(
        goal=v1.Goal(id="g", objective="Test the clients.", checks=checks, check="check" if check else ""),
        agents=[v1.Agent(id=agent) for agent in agents],
        todos=[v1.TodoSpec(id=todo, title=todo) if isinstance(todo, str) else todo for todo in todos],
    )
    client.call(v1.ApplyPlanRequest(plan=plan))


def events(client, kind):
    """The todo of each event of one kind in the log."""
    entries = client.call(v1.ReadLogRequest(goal="g", limit=1000)).entries
    return [event.todo for entry in entries for event in entry.events if event.kind == kind]


def host_token(client, agent):
    return client.call(v1.IssueTokenRequest(role=v1.ROLE_HOST, goal="g", agents=[agent])).secret


def example(language, name):
    """The command that runs it."""
    if language == "python":
        return "env", f"PYTHONPATH={CLIENTS}/python/src", sys.executable, f"{CLIENTS}/python/examples/{name}.py"
    return "node", f"{CLIENTS}/typescript/build/examples/{name}.js"


class Daemon:
    def __init__(self, data):
        self.data = data
        self.start()

    def start(self):
        address = self.data / "address"
        address.unlink(missing_ok=True)
        self.process = subprocess.Popen([ROTA, "serve", "--data", self.data, "--listen", "127.0.0.1:0"])
        eventually(address.exists)
        self.address = address.read_text().strip()
        self.token = (self.data / "owner.token").read_text().strip()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def restart(self):
        """On another port."""
        self.kill()
        self.start()


class Proxy:
    def __init__(self, daemon):
        self.connections = 0
        self.deaf = False
        """Swallows what the daemon says on the present connections."""
        self._refuses = False
        self._daemon = daemon
        self._sockets = []
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self):
        sockets, self._sockets = self._sockets, []
        for each in sockets:
            with contextlib.suppress(OSError), each:
                each.shutdown(socket.SHUT_RDWR)
        self.deaf = False

    def refuse(self, refuses=True):
        """Keeps its port, and drops every connection to it."""
        self._refuses = refuses
        self.cut()

    def stop(self):
        self._sockets.append(self._listener)
        self.cut()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                if self._refuses:
                    client.close()
                    continue
                upstream = socket.create_connection(("127.0.0.1", int(self._daemon.address.split(":")[1])))
                self.connections += 1
                self._sockets += [client, upstream]
                threading.Thread(target=self._copy, args=(client, upstream, False), daemon=True).start()
                threading.Thread(target=self._copy, args=(upstream, client, True), daemon=True).start()

    def _copy(self, source, sink, is_reply):
        with contextlib.suppress(OSError):
            while chunk := source.recv(65536):
                if not (is_reply and self.deaf):
                    sink.sendall(chunk)
            sink.shutdown(socket.SHUT_WR)
