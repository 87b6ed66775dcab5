#!/bin/sh
# Checks a worker's output by another method than the one that made it: trial division, or a known count.
set -eu
is_prime='function is_prime(n, d) { for (d = 2; d * d <= n; d++) if (n % d == 0) return 0; return n > 1 }'

case $1 in
primes)
    test -s "$2"
    awk "$is_prime"' !is_prime($1) { print $1 " is not a prime"; exit 1 }' "$2"
    ;;
lines)
    awk -v known="$3" 'END { if (NR != known) { print NR " lines, and the known count is " known; exit 1 } }' "$2"
    ;;
gap)
    test -s "$2"
    awk "$is_prime"' {
        for (n = $1; n <= $2; n++) if (is_prime(n) != (n == $1 || n == $2)) { print "wrong about " n; exit 1 }
    }' "$2"
    ;;
*)
    exit 2
    ;;
esac
