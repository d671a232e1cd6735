#!/usr/bin/env bash
# commands.sh BUILD: once installed, wherever that is, the commands profile a program.
set -euo pipefail
root=$(readlink -f "$(dirname "$0")/../..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

meson install -C "$1" --no-rebuild --quiet --destdir "$scratch/installed"
bin=$(find "$scratch/installed" -type d -name bin)
"$bin/sd3-cc" -fsyntax-only -x c - <<<'#include <sd3/pool.h>'
"$bin/sd3-ir" - <<<'define i8 @f(ptr %p) { %v = load i8, ptr %p ret i8 %v }' | grep ' 1 flow, ' >/dev/null
"$root/tests/examples/program.sh" "$bin/sd3-cc" "$bin/sd3-run"

# The binary tracer, from a folder whose name LD_PRELOAD cannot hold.
mv "$(dirname "$bin")" "$scratch/moved here"
gcc -O1 -g "$root/examples/program.c" -o "$scratch/plain"
"$scratch/moved here/bin/sd3-run" -o "$scratch/report" "$scratch/plain" >/dev/null 2>"$scratch/errors"
grep -q 'serial .* in smooth' "$scratch/report"
[[ $(wc -l <"$scratch/errors") == 1 ]]
