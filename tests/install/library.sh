#!/usr/bin/env bash
# The library builds and installs by itself, and a program can use it through pkg-config.
set -euo pipefail
root=$(readlink -f "$(dirname "$0")/../..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'cat log >&2; echo "$0:$LINENO: failed" >&2' ERR
cd "$scratch"

meson setup build "$root" --prefix "$scratch/prefix" --libdir lib \
    -Dtools=disabled -Dllvm=disabled -Dcuda=disabled -Dtests=disabled -Dwerror=true \
    -Doptimization=0 >log
meson install -C build >log
: >log
test ! -e prefix/bin

for header in prefix/include/sd3/*.h; do
    for compiler in 'cc -x c -std=c99' 'c++ -x c++ -std=c++11'; do
        echo "#include <sd3/${header##*/}>" |
            $compiler -Wall -Wextra -Wpedantic -Werror -Iprefix/include -fsyntax-only -
    done
done

# It exports only its API, and needs only these libraries.
nm --dynamic --defined-only prefix/lib/libsd3.so | sed '/ sd3_/d' >log
objdump -p prefix/lib/libsd3.so | sed -E '/NEEDED/!d; / (lib(c|pthread|zstd|hwloc)\.|ld-linux)/d' >>log
test ! -s log

read -ra flags < <(PKG_CONFIG_PATH=prefix/lib/pkgconfig pkg-config --cflags --libs sd3)
cc "$root/examples/embed.c" "${flags[@]}" -o embed
LD_LIBRARY_PATH=prefix/lib ./embed | diff "$root/tests/examples/embed.expected" -
