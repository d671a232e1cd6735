#!/usr/bin/env bash
# prints.sh EXPECTED COMMAND...: the command succeeds, and prints exactly that file.
set -euo pipefail
"${@:2}" | diff -u "$1" -
