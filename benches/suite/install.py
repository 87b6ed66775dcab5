"""Builds Rota and installs the peers, each on first use."""

import functools
import os
import shutil
import subprocess
import sys
from pathlib import Path

from suite.processes import output, require

ROOT = Path(__file__).resolve().parents[2]
TOOLS = ROOT / "target/tools"
LOOPX_VERSION = "2.1.1"
NODE_MAJOR = 24


def _step(*command: object) -> None:
    words = [str(word) for word in command]
    require(subprocess.run(words, cwd=ROOT, stdout=sys.stderr).returncode == 0, f"{' '.join(words)} failed")


@functools.cache
def rota() -> Path:
    if named := os.environ.get("ROTA"):
        return Path(shutil.which(named) or named).absolute()
    _step("cargo", "build", "--release", "--locked")
    return ROOT / "target/release/rota"


def debian(package: str, program: str, directory: str = "usr/bin") -> Path:
    """The newest of the programs that match, since PostgreSQL's directories are named for its versions."""
    pattern = f"{directory}/{program}"
    if not any(Path("/").glob(pattern)):
        apt = [*(["sudo"] if os.geteuid() else []), "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
        _step(*apt, "update")
        _step(*apt, "install", "-y", "--no-install-recommends", package)
    return max(Path("/").glob(pattern))


@functools.cache
def loopx() -> Path:
    venv = TOOLS / f"loopx-{LOOPX_VERSION}"
    if not (venv / "bin/loopx").exists():
        _step(sys.executable, "-m", "venv", "--clear", venv)
        _step(venv / "bin/pip", "install", "--quiet", "--disable-pip-version-check", f"loopx=={LOOPX_VERSION}")
    return venv / "bin/loopx"


@functools.cache
def node_directory() -> Path:
    """Of a Node that is new enough for LoopX, which Debian's is not."""
    own = TOOLS / f"node-{NODE_MAJOR}"
    for node in filter(None, [shutil.which("node"), shutil.which(own / "bin/node")]):
        if int(output([node, "--version"]).lstrip("v").split(".")[0]) >= NODE_MAJOR:
            return Path(node).parent
    conda = next(filter(shutil.which, ["micromamba", "mamba", "conda"]), None)
    require(conda, f"LoopX needs Node {NODE_MAJOR}: put it on PATH, or else micromamba, which will install it")
    _step(conda, "create", "--yes", "--quiet", "--prefix", own, "--channel", "conda-forge", f"nodejs={NODE_MAJOR}")
    return own / "bin"


@functools.cache
def typescript_tour() -> Path:
    _step("npm", "run", "--silent", "--prefix", "clients/typescript", "build")
    return ROOT / "clients/typescript/build/width.js"


@functools.cache
def dashboard_tour() -> Path:
    _step("dashboard/setup")
    if not os.environ.get("CHROMIUM") and not any(map(shutil.which, ["chromium-browser", "google-chrome"])):
        debian("chromium", "chromium")
    return ROOT / "dashboard/test/width.js"
