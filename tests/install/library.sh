#!/usr/bin/env bash
# The library builds and installs by itself, and all of it builds as a Meson subproject.
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"

meson setup build "$root" --prefix "$scratch/prefix" -Dtools=disabled -Dllvm=disabled \
    -Dcuda=disabled -Dtests=disabled -Dwerror=true -Doptimization=0 >log
meson install -C build >log
test ! -e prefix/bin
check_symbols prefix
check_subproject "$root"
