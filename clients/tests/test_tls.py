import json
import subprocess
from pathlib import Path

import pytest

import rota
from harness import CLIENTS, ROTA, apply_plan, events, example
from rota import v1


@pytest.fixture
def secure_address(tmp_path):
    for authority in ("own", "other"):
        subprocess.run([CLIENTS.parent / "deploy/certificates", authority, "localhost"], check=True)
    flags = ["--listen=127.0.0.1:0", "--tls-cert=own/tls.crt", "--tls-key=own/tls.key", "--log-format=json"]
    with subprocess.Popen([ROTA, "serve", *flags], stderr=subprocess.PIPE) as daemon:
        try:
            serving = next(line for line in map(json.loads, daemon.stderr) if line["message"] == "serving")
            yield "https://" + serving["tls"].replace("127.0.0.1", "localhost")
        finally:
            daemon.kill()


@pytest.mark.parametrize("language", ["python", "typescript"])
def test_a_host_works_over_tls_only_if_it_trusts_the_certificate(language, secure_address, tmp_path, monkeypatch):
    with rota.Client(data=tmp_path / "rota") as owner:
        apply_plan(owner, check="true")
        monkeypatch.setenv("ROTA_ADDR", secure_address)
        monkeypatch.setenv("ROTA_TOKEN", Path("rota/owner.token").read_text().strip())
        monkeypatch.setenv("ROTA_AGENT", "alice")
        for authority, settled in [("other", []), ("own", ["one"])]:
            monkeypatch.setenv("ROTA_CA", f"{authority}/ca.crt")
            host = subprocess.run([*example(language, "harness"), "true"], timeout=60, check=False)
            assert (host.returncode == 0, events(owner, v1.EVENT_KIND_TURN_SETTLED)) == (bool(settled), settled)
