"""Each client settles a turn when it is installed as its README says, with the newest dependencies that it allows."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from harness import CLIENTS, apply_plan, events
from rota import v1


def run(*command, cwd=None):
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


@pytest.fixture
def checkout(tmp_path):
    """A new repository with the clients as they are now, committed or not."""
    root = tmp_path / "checkout"
    for name in run("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=CLIENTS).splitlines():
        if (CLIENTS / name).exists():
            (root / "clients" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CLIENTS / name, root / "clients" / name)
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false")
    for command in (["init", "--quiet"], ["add", "."], [*identity, "commit", "--quiet", "--message=Clients"]):
        run("git", *command, cwd=root)
    return root


def follow_readme(language, section, checkout, before=":"):
    """Runs the first commands after the words `section`."""
    readme = (CLIENTS / language / "README.md").read_text()
    commands = re.search(rf"{section}.*?```sh\n(.*?)```", readme, re.DOTALL)[1]
    commands = commands.replace("GIT_URL", checkout.as_uri())
    run("sh", "-ec", f"{before}\n{commands}")


def settles_a_turn(owner, *harness):
    apply_plan(owner)
    run("env", "ROTA_AGENT=alice", *harness, "true")
    return events(owner, v1.EVENT_KIND_TURN_SETTLED) == ["one"]


@pytest.mark.parametrize("source", ["wheel", "git URL"])
def test_the_python_package(owner, checkout, source):
    run(sys.executable, "-m", "venv", "empty")
    if source == "wheel":
        run("empty/bin/pip", "wheel", "--no-deps", "--wheel-dir=wheels", checkout / "clients/python")
        run("empty/bin/pip", "install", *Path("wheels").iterdir())
    else:
        follow_readme("python", source, checkout, before=". empty/bin/activate")
    shutil.rmtree(checkout)
    assert list(Path("empty").glob("lib/*/site-packages/rota/py.typed"))
    assert settles_a_turn(owner, "empty/bin/python", CLIENTS / "python/examples/harness.py")


def test_the_typescript_package_packed_from_a_git_url(owner, checkout):
    Path("package.json").write_text('{"type": "module"}')
    follow_readme(
        "typescript", "git URL", checkout, before="export npm_config_prefer_offline=true npm_config_audit=false"
    )
    shutil.rmtree(checkout)
    assert Path("node_modules/rota/dist/index.d.ts").exists()
    assert settles_a_turn(owner, "node", shutil.copy(CLIENTS / "typescript/build/examples/harness.js", "."))
