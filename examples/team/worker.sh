#!/bin/sh
# One turn: does the todo named by $ROTA_TODO, and writes a typed result to $ROTA_RESULT.
set -eu
mkdir -p out
file="out/$ROTA_TODO.txt"

lines() { awk 'END { print NR }' "$1"; }

case $ROTA_TODO in
sieve-*)
    awk -v part="${ROTA_TODO#sieve-}" 'BEGIN {
        end = part * 50000
        for (i = 2; i * i < end; i++) if (!(i in out)) for (j = i * i; j < end; j += i) out[j]
        for (n = end - 50000; n < end; n++) if (n > 1 && !(n in out)) print n
    }' >"$file"
    summary="Found $(lines "$file") primes."
    ;;
merge)
    sort -n out/sieve-*.txt >"$file"
    summary="There are $(lines "$file") primes in all."
    ;;
twins)
    awk 'NR > 1 && $1 - last == 2 { print last, $1 } { last = $1 }' out/merge.txt >"$file"
    summary="Found $(lines "$file") pairs."
    ;;
gap)
    awk '$1 - last > widest { widest = $1 - last; from = last } { last = $1 } END { print from, from + widest }' \
        out/merge.txt >"$file"
    read -r from to <"$file"
    summary="There is no prime between $from and $to."
    ;;
report)
    file=out/report.md
    read -r from to <out/gap.txt
    cat >"$file" <<END
# Primes below 200,000

There are $(lines out/merge.txt) primes, among them $(lines out/twins.txt) pairs of twins.
The widest gap is $((to - from)), from $from to $to.
END
    summary="The report is written."
    ;;
*)
    echo "this worker cannot do $ROTA_TODO" >&2
    exit 1
    ;;
esac

cat >"$ROTA_RESULT" <<END
{"kind": "completed", "summary": "$summary", "evidence": [{"kind": "file", "ref": "$file"}]}
END
