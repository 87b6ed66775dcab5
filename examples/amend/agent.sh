#!/bin/sh
# One turn of a scripted agent. It reads the contract where a model would, and writes its result to $ROTA_RESULT.
set -eu
contract=$(cat)
mkdir -p out

report() { printf '%s\n' "$1" >"$ROTA_RESULT"; }

# completed SUMMARY [MORE JSON]
completed() {
    report '{"kind": "completed", "summary": "'"$1"'",
        "evidence": [{"kind": "file", "ref": "out/'"$ROTA_TODO"'.txt"}]'"${2:+, $2}"'}'
}

# The two waits only stage the story, so that carol's lease always spans the commit. Each lasts a minute at most.
await() {
    for _ in 1 2 3 4 5 6; do
        for _ in 1 2 3 4 5 6 7 8 9 10; do
            if "$@"; then return; fi
            sleep 1
        done
    done
    return 1
}
carol_is_at_work() { rota lease list | grep -q glossary; }
has_committed() { rota amend list | grep -q committed; }

case $contract in
'{"action":"ACTION_VERIFY"'*)
    repeats=$(sort out/export.txt | uniq -d | awk 'END { print NR }')
    if [ "$repeats" -gt 0 ]; then approve=true; else approve=false; fi
    report '{"kind": "answered", "summary": "Counted the repeated orders.",
        "review": {"approve": '$approve', "reason": "Orders that the export repeats: '"$repeats"'."}}'
    exit
    ;;
'{"action":"ACTION_REBASE"'*)
    report '{"kind": "answered", "summary": "Read the new objective."}'
    exit
    ;;
esac

case $ROTA_TODO in
export)
    await carol_is_at_work
    printf '%s\n' 'A-1 10' 'A-2 20' 'A-2 20' 'A-3 30' >out/export.txt
    completed "Exported 4 rows, of which one is a repeat." '"amendment": {
        "retained": ["The report is still what the shop sold."],
        "changed": ["An order that was exported twice counts once."],
        "evidence": [{"kind": "file", "ref": "out/export.txt"}],
        "objective": "Add up the distinct orders of the export.",
        "todos": [{"id": "distinct", "title": "Drop the repeated orders", "uses": ["export"],
            "writes": ["out/distinct.txt"], "check": "distinct"}],
        "dependencies": [{"todo": "total", "after": "distinct"}]
    }'
    ;;
glossary)
    await has_committed
    echo "Each row is an order's id and its price." >out/glossary.txt
    completed "Explained both columns."
    ;;
distinct)
    sort -u out/export.txt >out/distinct.txt
    completed "Kept each order once."
    ;;
total)
    awk '{ sum += $2 } END { print sum }' out/distinct.txt >out/total.txt
    completed "The shop sold $(cat out/total.txt)."
    ;;
*)
    echo "this agent cannot do $ROTA_TODO" >&2
    exit 1
    ;;
esac
