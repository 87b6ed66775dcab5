#!/bin/sh
set -eu
case $1 in
lossless)
    test "$(sh out/unpack.sh <out/packed.txt)" = "$(sh readings.sh)"
    ;;
small)
    bytes=$(($(wc -c <out/packed.txt)))
    echo "out/packed.txt has $bytes bytes"
    test "$bytes" -le 200
    ;;
*)
    echo "there is no check $1" >&2
    exit 2
    ;;
esac
