#!/usr/bin/env bash
# tracer.sh TRACER SD3_REPLAY: the trace that the example writes replays to the verdicts it prints.
set -euo pipefail
expected=$(dirname "$0")/tracer.expected
trace=$(mktemp)
trap 'rm -f "$trace"' EXIT

"$1" "$trace" | diff -u "$expected" -
"$2" --format json "$trace" | jq -r '.loops[] | "\(.verdict) \(.name)"' | diff -ub "$expected" -
