"""A tour of landing, with made-up commits, since the daemon runs no git."""

from rota import v1
from suite.processes import require
from suite.width.rpcs import DONE
from suite.width.stage import GOAL, PLAN, Stage

CHECKOUT = v1.Checkout(repository="tour", path="/tour", default_branch=f"rota/{GOAL}", current_branch="main")


def _land(stage: Stage, todo: str, parent: str) -> str:
    """Gives the commit."""
    contract = stage.prepare("BeginTurn", agent="worker", todo=todo).contract
    turn = contract.turn
    epoch = contract.fence.epoch
    commit = stage.new_id()
    change = v1.Change(repository=CHECKOUT.repository, commit=commit, parent=parent, paths=[f"assets/{todo}"])
    stage.rpc("SubmitChange", turn=turn, epoch=epoch, result=DONE, change=change)
    effect = stage.rpc("PrepareLanding", turn=turn, epoch=epoch, commit=commit).effect
    stage.rpc("ResolveEffect", "(a landing)", ref=effect.ref, state="EFFECT_STATE_COMMITTED", epoch=epoch)
    require(stage.prepare("GetTodo", todo=todo).todo.status == v1.TODO_STATUS_DONE, f"{todo} did not land")
    return commit


def _give_up_branch(stage: Stage) -> None:
    """The other tours complete todos without landing them, which a goal with a branch refuses."""
    plan = stage.directory / "no-branch.toml"
    plan.write_text(f"goal.worktree = false\n{PLAN}")
    stage.daemon.rota("apply", plan)
    stage.daemon.rota("apply", stage.directory / "plan.toml")


def tour(stage: Stage) -> None:
    base = stage.new_id()
    stage.rpc("ReportBranch", checkout=CHECKOUT, comparison={"head": base})
    stage.rpc("GetBranch")
    todo = stage.new_todo()
    commit = _land(stage, todo, base)
    reset = {"known_head": commit, "head": base, "missing": [todo]}
    stage.rpc("ReportBranch", "(work has left)", checkout=CHECKOUT, comparison=reset)
    restored = {"known_head": base, "head": commit, "found": [{"todo": todo, "commit": commit}]}
    stage.rpc("ReportBranch", "(work is back)", checkout=CHECKOUT, comparison=restored)
    _give_up_branch(stage)
