"""A harness: does an agent's turns with a command, until the goal is complete.

ROTA_AGENT=alice python harness.py ./worker.sh
"""

import subprocess
import sys

import rota
from rota import v1


def run(turn: rota.Turn, command: list[str], text: str = "") -> tuple[bool, str]:
    """Whether the command succeeded, and the end of its output. It is killed if the lease is lost."""
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT) as child:
        turn.on_lost(child.kill)
        output, _ = child.communicate(text.encode())
    return child.returncode == 0, output.decode(errors="replace").strip()[-1000:]


def take(turn: rota.Turn, command: list[str]) -> v1.Settlement:
    contract = turn.contract
    succeeded, output = run(turn, command, f"{contract.title}\n{contract.body}\n")
    if not succeeded:
        return turn.settle(v1.TurnResult(kind=v1.RESULT_KIND_FAILED, summary=output or "The command failed."))

    attestation = None
    if contract.HasField("check"):
        # A check runs code that an agent wrote, so it gets no token.
        passed, printed = run(turn, ["env", "-u", "ROTA_TOKEN", "sh", "-c", contract.check.command])
        attestation = v1.Attestation(check=v1.CheckReceipt(check=contract.check, passed=passed, output=printed))
    evidence = [v1.Evidence(kind=v1.EVIDENCE_KIND_OUTPUT, ref=f"{command[0]} exited with 0")]
    result = v1.TurnResult(kind=v1.RESULT_KIND_COMPLETED, summary=output or "Done.", evidence=evidence)
    return turn.settle(result, attestation)


def main(command: list[str]) -> None:
    with rota.Client() as client:
        for turn in client.turns(host=v1.Host(worker=True), until=lambda idle: idle.outlook == v1.OUTLOOK_COMPLETE):
            try:
                print(turn.contract.todo, v1.TurnState.Name(take(turn, command).state), flush=True)
            except rota.Error as error:
                if not turn.lost:
                    raise
                print(turn.contract.todo, error, flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or sys.exit(__doc__))
