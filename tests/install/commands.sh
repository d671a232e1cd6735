#!/usr/bin/env bash
# commands.sh BUILD: once installed, wherever that is, other projects link the libraries and the
# commands work.
build=$(readlink -f "$1")
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"

meson install -C "$build" --no-rebuild --quiet --destdir "$scratch/installed"
mv "$(dirname "$(find installed -type d -name bin)")" moved
check_headers moved
check_symbols moved
check_pkg_config "$scratch/moved"
check_cmake "$scratch/moved"
# LD_PRELOAD cannot hold this name.
mv moved 'moved here'
check_commands "$scratch/moved here"
