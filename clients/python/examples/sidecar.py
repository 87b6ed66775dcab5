"""A scheduler sidecar: keeps a timer for each agent in line with its hint. Here a timer is a file that holds an RRULE.

python sidecar.py DIRECTORY
"""

import contextlib
import math
import sys
from pathlib import Path

import rota
from rota import v1


def apply(timer: Path, hint: v1.Hint) -> None:
    """Changes the timer and reads it back, since only what was read back may be acknowledged."""
    if hint.action == v1.HINT_ACTION_STOP:
        timer.unlink(missing_ok=True)
    else:
        timer.write_text(hint.rrule)
    if (timer.read_text() if timer.exists() else "") != hint.rrule:
        raise OSError(f"{timer.name} does not show the new schedule")


def main(timers: Path) -> None:
    timers.mkdir(parents=True, exist_ok=True)
    with rota.Client(patience=math.inf) as client:
        goal = client.goal()
        for change in client.watch(v1.WatchHintsRequest(goal=goal)):
            for agent in change.removed:
                (timers / f"{agent}.rrule").unlink(missing_ok=True)
            for hint in change.hints:
                if hint.delivery != v1.HINT_DELIVERY_PENDING:
                    continue
                try:
                    apply(timers / f"{hint.agent}.rrule", hint)
                except OSError as error:
                    client.call(v1.FailHintRequest(goal=goal, agent=hint.agent, hint=hint.id, error=str(error)))
                else:
                    client.call(v1.AcknowledgeHintRequest(goal=goal, agent=hint.agent, hint=hint.id))
                    print(hint.agent, hint.rrule or "stopped", flush=True)


if __name__ == "__main__":
    with contextlib.suppress(KeyboardInterrupt):
        main(Path(sys.argv[1]) if len(sys.argv) == 2 else sys.exit(__doc__))
