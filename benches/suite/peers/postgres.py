"""PostgreSQL with `synchronous_commit`: one prepared statement a commit, from pgbench, with a row for each client."""

import contextlib
import os
import secrets
import shutil
import signal
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from suite import install
from suite.peers import commits
from suite.processes import LOOPBACK, Background, free_port, output, scratch

SETTINGS = {
    "listen_addresses": LOOPBACK,
    "unix_socket_directories": "",
    "shared_buffers": "512MB",
    "max_wal_size": "8GB",
}
TABLES = """
create table heads (id integer primary key, position bigint not null, state text not null) with (fillfactor = 10);
create table events (id integer, position bigint, body text not null, primary key (id, position));
create table receipts (id integer, operation bigint, body text not null, primary key (id, operation));
insert into heads select id, 0, '' from generate_series(0, 999) as id;
"""
COMMIT = f"""
with head as (
  update heads set position = position + 1, state = '{commits.HEAD}' where id = :client_id returning id, position
), event as (insert into events select id, position, '{commits.EVENT}' from head)
insert into receipts select id, position, '{commits.RECEIPT}' from head;
"""


def _program(name: str) -> Path:
    return install.debian("postgresql", "initdb", "usr/lib/postgresql/*/bin").with_name(name)


def _ask(url: str, sql: str) -> str:
    return output([_program("psql"), "--no-psqlrc", "--tuples-only", "--command", sql, url])


@contextlib.contextmanager
def database() -> Iterator[str]:
    """The URL of a new server."""
    port, password = free_port(), secrets.token_hex()
    with scratch() as directory:
        how: dict[str, Any] = {"cwd": directory}
        if os.geteuid() == 0:
            # PostgreSQL refuses to run as root.
            shutil.chown(directory, "nobody")
            how["user"] = "nobody"
        (directory / "password").write_text(password)
        access = ["--username=rota", "--pwfile=password", "--auth=scram-sha-256"]
        output([_program("initdb"), "--pgdata=data", "--no-locale", *access], **how)
        settings = [f"--{name}={value}" for name, value in SETTINGS.items()]
        with Background([_program("postgres"), "-D", "data", "-p", port, *settings], signal.SIGQUIT, **how) as server:
            url = f"postgres://rota:{password}@{LOOPBACK}:{port}/postgres"
            server.wait_for(lambda: _ask(url, "select 1"))
            yield url


def turns_per_s(clients: int, seconds: float) -> float:
    with database() as url, scratch() as directory:
        _ask(url, TABLES)
        (directory / "commit.sql").write_text(COMMIT)
        generator = [_program("pgbench"), "--no-vacuum", "--protocol=prepared", "--file", directory / "commit.sql"]
        load = [f"--client={clients}", f"--time={seconds + 60:.0f}", url]
        return commits.turns_per_s(
            [*generator, *load], lambda: int(_ask(url, "select sum(position) from heads")), seconds
        )
