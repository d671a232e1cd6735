#!/usr/bin/env bash
# run.sh BUILD TARGET OPTION...: runs a libFuzzer target, with seeds made from the project's tests.
# What it learns stays in BUILD/corpus/TARGET, and an input that fails is saved beside that folder.
set -euo pipefail
tests=$(readlink -f "$(dirname "$0")/..")
build=$(readlink -f "$1")
target=$2
seeds=$build/seeds/$target
replay=$build/src/tools/sd3-replay
mkdir -p "$seeds" "$build/corpus/$target"

while read -r trace; do
    seed=$seeds/$(basename "$trace" .trace)
    # Some of the traces are cut short on purpose, and give 1.
    case $target in
    text_trace) cp "$trace" "$seed" ;;
    binary_trace)
        "$replay" --record "$seed.zst" -o /dev/null "$trace" 2>/dev/null || (($? == 1))
        zstd -q -d -f "$seed.zst"
        ;;
    profile)
        "$replay" --format json -o "$seed" "$trace" 2>/dev/null || (($? == 1))
        "$replay" --format json --nests --states -o "$seed.nests" "$trace" 2>/dev/null || (($? == 1))
        ;;
    esac
done < <(find "$tests"/{conformance,traces,fuzz} -name '*.trace' -size -16k)

options=(-timeout=20 -rss_limit_mb=2048 -max_len=16384)
case $target in
engines) options+=(-max_len=256 -len_control=0) ;;
profile)
    cp "$tests"/profiles/*.json "$seeds"
    cat "$seeds"/* | grep -a -o '"[a-z_-]\{1,24\}"' | sort -u >"$seeds.words"
    options+=(-dict="$seeds.words")
    ;;
text_trace)
    grep -h -o '"[a-z_-]\{2,24\}"' "$tests"/../src/{trace/*.c,base/words.c} | sort -u >"$seeds.words"
    options+=(-dict="$seeds.words")
    ;;
esac

# Reports look for the source files that an input names, so they run where there are none.
cd "$seeds"
exec "$build/tests/fuzz/$target" "${options[@]}" -artifact_prefix="$build/corpus/$target-" "${@:3}" \
    "$build/corpus/$target" "$seeds"
