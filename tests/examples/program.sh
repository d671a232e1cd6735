#!/usr/bin/env bash
# program.sh SD3_CC SD3_RUN: each loop of examples/program.c gets the verdict that its comment gives.
set -euo pipefail
here=$(dirname "$0")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

"$1" -O2 "$here/../../examples/program.c" -o "$scratch/program"
{
    "$2" --format json -o "$scratch/profile.json" -- "$scratch/program"
    jq -r '.loops | sort_by(.line)[] | ["line \(.line):", .verdict] + .clauses | join(" ")' "$scratch/profile.json"
} | diff -u "$here/program.expected" -
