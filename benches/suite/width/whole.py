"""The last tour, of what has to go through the whole goal, and so may grow with it. It ends the daemon."""

import time

import grpc

from rota import v1
from rota.v1.admin_pb2_grpc import AdminServiceStub
from suite.daemon import serving
from suite.processes import PATIENCE_S
from suite.width.stage import Stage


def _backups(stage: Stage) -> None:
    """Each of the two ways exports the goal, deletes it and imports it."""
    how = {"metadata": [("authorization", f"Bearer {stage.daemon.token}")], "timeout": PATIENCE_S}
    with grpc.insecure_channel(stage.daemon.address) as channel:
        admin = AdminServiceStub(channel)
        parts = stage.timed(
            "rpc ExportStore", lambda: list(admin.ExportStore(v1.ExportStoreRequest(), **how)), stage.all
        )
        for lease in list(stage.client.list(stage.request("ListLeases"))):
            stage.prepare("RevokeLease", todo=lease.fence.todo)
        stage.rpc("DeleteGoal", whole=True)
        upload = (v1.ImportStoreRequest(data=part.data) for part in parts)
        stage.timed("rpc ImportStore", lambda: admin.ImportStore(upload, **how), stage.all)
    stage.cli("admin export", "backup", whole=True)
    stage.cli("goal delete", whole=True)
    stage.cli("admin import", "backup", whole=True)


def tour(stage: Stage) -> None:
    stage.prepare("UpdateGoal", state="GOAL_STATE_STOPPED")
    _backups(stage)
    for method, command in (("VerifyStore", "admin verify"), ("CompactStore", "admin compact")):
        stage.rpc(method, whole=True)
        stage.cli(command, whole=True)
    stage.rpc("ApplyPlan", plan=stage.bulk.plan("another"), dry_run=True)
    stage.rpc("StopDaemon", whole=True)
    stage.daemon.server.process.wait(PATIENCE_S)
    began = time.perf_counter()
    with serving(stage.daemon.data) as daemon:
        daemon.rota("goal", "show")
        stage.record("cli serve", time.perf_counter() - began, stage.size)
        stage.cli("up", "plan.toml --detach", whole=True)
        stage.cli("down", whole=True)
