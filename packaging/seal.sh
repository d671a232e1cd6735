#!/bin/sh
# seal.sh OUTPUT PREFIX ARCHIVE [HELPERS]: one object from ARCHIVE and what it needs of HELPERS, in
# which only the names that start with PREFIX are global. So a static library clashes with nothing.
set -eu
output=$1 prefix=$2 archive=$3
shift 3
# shellcheck disable=SC2086 # It may have arguments.
$CC -r -nostdlib -o "$output" -Wl,--force-group-allocation \
    -Wl,--whole-archive "$archive" -Wl,--no-whole-archive "$@"
"$OBJCOPY" --wildcard --keep-global-symbol="$prefix*" "$output"
