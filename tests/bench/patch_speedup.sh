#!/usr/bin/env bash
# patch_speedup.sh SD3_CC SD3_RUN: how much faster the patch makes the examples on 2 threads.
# Each is profiled at its default size, and timed at a larger one.
set -euo pipefail
examples=$(readlink -f "$(dirname "$0")/../../examples")
tracing=$(readlink -f "$1")
run=$(readlink -f "$2")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# best_time PROGRAM: the least of five runs, in microseconds. The output goes to PROGRAM.out.
best_time() {
    local best=0 start took
    for _ in 1 2 3 4 5; do
        start=${EPOCHREALTIME//[.,]/}
        OMP_NUM_THREADS=2 OMP_PROC_BIND=true "./$1" "${@:2}" >"$1.out"
        took=$((${EPOCHREALTIME//[.,]/} - start))
        best=$((best == 0 || took < best ? took : best))
    done
    echo "$best"
}

# compare SOURCE COMPILER_OPTION [ARGUMENT]
compare() {
    local before after ratio
    cp "$examples/$1" .
    "$tracing" -O2 "$1" -o traced
    "$run" --format patch -o pragmas.patch -- ./traced >/dev/null
    cc -O2 "$2" "$1" -o serial
    git apply pragmas.patch
    cc -O2 "$2" -fopenmp "$1" -o threaded
    before=$(best_time serial "${@:3}")
    after=$(best_time threaded "${@:3}")
    cmp serial.out threaded.out
    ratio=$((100 * before / after))
    printf '| %s | %d ms | %d ms | %d.%02d× |\n' "$1" $((before / 1000)) $((after / 1000)) \
        $((ratio / 100)) $((ratio % 100))
}

echo '| Example | Before | Patched | Speed-up |'
echo '|---|---|---|---|'
compare fractal.c -O2 1500
compare program.c -DSAMPLES=30000000
