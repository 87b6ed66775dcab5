"""Everything that must have a row, as the product itself lists it."""

import re
from collections.abc import Iterable, Iterator

from suite import install
from suite.processes import output
from suite.width import tools
from suite.width.stage import Stage


def _rpcs() -> list[str]:
    protos = (install.ROOT / "proto/rota/v1").glob("*.proto")
    return [name for proto in protos for name in re.findall(r"^\s*rpc (\w+)", proto.read_text(), re.MULTILINE)]


def _commands(path: tuple[str, ...] = ()) -> Iterator[str]:
    help_text = output([install.rota(), *path, "--help"])
    if "<COMMAND>" not in help_text.partition("Usage:")[2].splitlines()[0] or path == ("run",):
        yield " ".join(path)
    listed = help_text.partition("\nCommands:\n")[2].partition("\n\n")[0]
    for name in re.findall(r"^  (\S+)", listed, re.MULTILINE):
        if name != "help":
            yield from _commands((*path, name))


def wanted(stage: Stage) -> set[str]:
    kinds = {"rpc": _rpcs(), "cli": list(_commands()), "mcp": tools.names(stage)}
    return {f"{kind} {name}" for kind, names in kinds.items() for name in names}


def missing(wanted: set[str], rows: Iterable[str]) -> list[str]:
    """A row may name a variant, after its call."""
    return sorted(wanted - {re.split(r" \(| --", row)[0] for row in rows})
