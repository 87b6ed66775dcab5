#!/bin/sh
# One turn of an agent that plans. Like a model, it remembers nothing: all it knows is the contract on standard input.
set -eu
contract=$(cat)
mkdir -p out

count_runs() { uniq -c | awk '{ print $1, $2 }'; }

completed() {
    cat >"$ROTA_RESULT" <<END
{
  "kind": "completed",
  "summary": "Packed into $(($(wc -c <out/packed.txt))) bytes.",
  "evidence": [{"kind": "file", "ref": "out/packed.txt"}],
  "no_followup": "The acceptance checks will tell whether it is enough."
}
END
}

case $ROTA_TODO:$contract in
runs:*)
    sh readings.sh | count_runs >out/packed.txt
    cat >out/unpack.sh <<'END'
awk '{ for (i = 0; i < $1; i++) print $2 }'
END
    completed
    ;;
steps:*)
    sh readings.sh | awk '{ print $1 - last; last = $1 }' | count_runs >out/packed.txt
    cat >out/unpack.sh <<'END'
awk '{ for (i = 0; i < $1; i++) print total += $2 }'
END
    completed
    ;;
*'the goal has no todos yet'*)
    cat >"$ROTA_RESULT" <<'END'
{
  "kind": "replanned",
  "summary": "Start with the simplest packing.",
  "todos": [{"id": "runs", "title": "Count runs of equal readings", "covers": ["lossless", "small"]}],
  "vision": {"summary": "Store each run of equal readings once."}
}
END
    ;;
*REQUIREMENT_STATUS_FAILED*)
    cat >"$ROTA_RESULT" <<'END'
{
  "kind": "replanned",
  "summary": "No reading repeats, so runs are a dead end. The steps between readings do repeat.",
  "todos": [{"id": "steps", "title": "Count runs of equal steps", "covers": ["lossless", "small"]}],
  "vision": {
    "summary": "Store each run of equal steps between readings once.",
    "path": {
      "outcome": "replan",
      "prior_assumption": "Readings repeat.",
      "observed_reality": "They only rise, and the packed file failed the size check.",
      "retained": ["Counting runs."],
      "changed": ["Count steps instead of readings."],
      "evidence": ["todo:runs"]
    }
  }
}
END
    ;;
*)
    # Rota accepts this only if it is true.
    echo '{"kind": "replanned", "summary": "Both conditions hold.", "no_followup": "The goal is met."}' >"$ROTA_RESULT"
    ;;
esac
