import os
import subprocess

import pytest

import rota
from harness import Daemon, Proxy


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch, tmp_path):
    """Nothing here may find the daemon of whoever runs the tests."""
    for name in [name for name in os.environ if name.startswith("ROTA_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("ROTA_DATA", str(tmp_path / "rota"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def daemon(tmp_path):
    daemon = Daemon(tmp_path / "rota")
    yield daemon
    daemon.kill()


@pytest.fixture
def owner(daemon):
    with rota.Client(data=daemon.data) as client:
        yield client


@pytest.fixture
def new_proxy(daemon):
    proxies = []
    yield lambda: proxies.append(Proxy(daemon)) or proxies[-1]
    for proxy in proxies:
        proxy.stop()


@pytest.fixture
def spawn(daemon):
    """Starts programs that end with the test."""
    children = []

    def start(*command, **variables):
        child = subprocess.Popen(command, env=os.environ | variables, stdout=subprocess.PIPE, text=True)
        children.append(child)
        return child

    yield start
    for child in children:
        child.kill()
        child.wait()
        child.stdout.close()
