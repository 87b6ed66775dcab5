"""Redis with `appendfsync always`: one Lua script a commit, from redis-benchmark, with no snapshots or log rewrites."""

from suite import install
from suite.peers import commits
from suite.processes import LOOPBACK, Background, free_port, output, scratch

# The stream's entry is the event, and its id is the position.
SCRIPT = """
local position = redis.call('XADD', 'events', '*', 'body', ARGV[2])
redis.call('HSET', KEYS[1], 'position', position, 'state', ARGV[1])
redis.call('SET', 'receipt:' .. position, ARGV[3])
"""
SETTINGS = {
    "bind": LOOPBACK,
    "appendonly": "yes",
    "appendfsync": "always",
    "auto-aof-rewrite-percentage": 0,
    "save": "",
}


def turns_per_s(clients: int, seconds: float) -> float:
    port = free_port()
    settings = [word for name, value in SETTINGS.items() for word in (f"--{name}", value)]
    program, address = install.debian("redis-server", "redis-server"), ["-h", LOOPBACK, "-p", port]

    def ask(*words: str) -> str:
        return output([program.with_name("redis-cli"), *address, *words]).strip()

    with scratch() as directory, Background([program, "--port", port, "--dir", directory, *settings]) as server:
        server.wait_for(lambda: ask("PING") == "PONG")
        commit = ["EVALSHA", ask("SCRIPT", "LOAD", SCRIPT), 1, "head:__rand_int__"]
        generator = [program.with_name("redis-benchmark"), *address, "-q", "-c", clients, "-r", clients, "-n", 10**9]
        generator += [*commit, commits.HEAD, commits.EVENT, commits.RECEIPT]
        return commits.turns_per_s(generator, lambda: int(ask("XLEN", "events")), seconds)
