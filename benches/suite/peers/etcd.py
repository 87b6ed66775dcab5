"""etcd, one member: one `Txn` a commit over gRPC, from h2load. Its revisions keep the history, so the keys repeat."""

import http.client
import json

from google.protobuf.wrappers_pb2 import BytesValue

from suite import install
from suite.peers import commits
from suite.processes import LOOPBACK, Background, free_port, scratch


def _field(number: int, content: bytes) -> bytes:
    """A protobuf field of bytes or of a message: the wrapper's only field, under another number."""
    return bytes([number << 3 | 2]) + BytesValue(value=content).SerializeToString()[1:]


def _transaction() -> bytes:
    """A `TxnRequest` whose `success` holds three puts, in a gRPC frame."""
    puts = {"head": commits.HEAD, "event": commits.EVENT, "receipt": commits.RECEIPT}
    requests = [_field(1, key.encode()) + _field(2, value.encode()) for key, value in puts.items()]
    message = b"".join(_field(2, _field(2, request)) for request in requests)
    return len(message).to_bytes(5, "big") + message


def _revision(port: int) -> int:
    connection = http.client.HTTPConnection(LOOPBACK, port, timeout=10)
    try:
        connection.request("POST", "/v3/maintenance/status", "{}")
        return int(json.load(connection.getresponse()).get("header", {}).get("revision", 0))
    finally:
        connection.close()


def turns_per_s(clients: int, seconds: float) -> float:
    port = free_port()
    url, peer_url = f"http://{LOOPBACK}:{port}", f"http://{LOOPBACK}:{free_port()}"
    command = [install.debian("etcd-server", "etcd"), "--listen-client-urls", url, "--advertise-client-urls", url]
    command += ["--listen-peer-urls", peer_url, "--initial-advertise-peer-urls", peer_url]
    command += ["--initial-cluster", f"default={peer_url}"]
    generator = [install.debian("nghttp2-client", "h2load"), f"--duration={seconds + 60:.0f}", "--data=request"]
    generator += ["--header=content-type: application/grpc", "--header=te: trailers"]
    # The clients are streams of one connection, as Rota's agents are.
    generator += [f"--max-concurrent-streams={clients}", f"{url}/etcdserverpb.KV/Txn"]
    with scratch() as directory, Background(command, cwd=directory) as server:
        (directory / "request").write_bytes(_transaction())
        server.wait_for(lambda: _revision(port))
        return commits.turns_per_s(generator, lambda: _revision(port), seconds, cwd=directory)
