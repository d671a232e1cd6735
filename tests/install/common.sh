# shellcheck shell=bash
# What the checks of an installation share. They run in a scratch folder, and show `log` on failure.
set -Eeuo pipefail
install_tests=$(readlink -f "$(dirname "${BASH_SOURCE[0]}")")
root=$(readlink -f "$install_tests/../..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'cat "$scratch/log" >&2; echo "${BASH_SOURCE[0]}:$LINENO: failed" >&2' ERR
cd "$scratch"
: >log

finds_the_dependence() {
    "$@" | jq -e '.loops[0].verdict == "serial" and .dependences[0].count == 98' >/dev/null
}

# Of the two programs that `outside` builds in a folder, only one needs the shared library.
check_outside_programs() {
    finds_the_dependence "$1/shared"
    finds_the_dependence "$1/static"
    objdump -p "$1/shared" | grep 'NEEDED *libsd3\.so\.[0-9]*$' >/dev/null
    [[ $(objdump -p "$1/static") != *NEEDED*libsd3* ]]
}

# check_headers PREFIX
check_headers() {
    local header compiler
    for header in "$1"/include/sd3/*.h; do
        for compiler in 'cc -x c -std=c99' 'c++ -x c++ -std=c++11'; do
            echo "#include <sd3/${header##*/}>" |
                $compiler -Wall -Wextra -Wpedantic -Werror -I"$1/include" -fsyntax-only -
        done
    done
}

# check_symbols PREFIX: the libraries give exactly the functions that the headers declare and the
# reference lists.
check_symbols() {
    local folder library name
    folder=$(dirname "$(find "$1" -name libsd3.so)")
    for library in "$folder"/libsd3*.so; do
        nm -j --dynamic --defined-only "$library" | sort >exported
        nm -j --extern-only --defined-only "${library%.so}.a" | sed '/:$/d; /^$/d' | sort |
            diff exported - >log
        while read -r name; do
            [[ $name == sd3_* ]] && grep -q "\b$name(" "$1"/include/sd3/*.h &&
                grep -q "\`${name}[\`(]" "$1/share/doc/libsd3/docs/api-reference.md" ||
                echo "$name is not in the headers and the reference"
        done <exported >log
        test ! -s log
    done
    objdump -p "$folder/libsd3.so" |
        sed -E '/NEEDED/!d; / (lib(c|pthread|zstd|hwloc)\.|ld-linux)/d' >log
    test ! -s log
}

# check_pkg_config PREFIX
check_pkg_config() {
    local -x PKG_CONFIG_PATH
    PKG_CONFIG_PATH=$(find "$1" -name pkgconfig)
    local flags libraries=${PKG_CONFIG_PATH%/*}
    mkdir -p by-pkg-config
    read -ra flags < <(pkg-config --cflags --libs sd3-report)
    cc "$install_tests/outside/main.c" "${flags[@]}" -Wl,-rpath,"$libraries" -o by-pkg-config/shared
    # hwloc's own static libraries need not be there.
    read -ra flags < <(pkg-config --cflags --libs --static sd3-report |
        sed -E 's/-l(sd3[a-z-]*)/-l:lib\1.a/g; s/-ludev//')
    cc "$install_tests/outside/main.c" "${flags[@]}" -o by-pkg-config/static
    check_outside_programs by-pkg-config
    read -ra flags < <(pkg-config --cflags --libs sd3)
    cc "$root/examples/embed.c" "${flags[@]}" -o embed
    LD_LIBRARY_PATH=$libraries ./embed | diff "$root/tests/examples/embed.expected" -
}

# check_cmake PREFIX
check_cmake() {
    cmake -S "$install_tests/outside" -B by-cmake -DCMAKE_PREFIX_PATH="$1" >log
    cmake --build by-cmake >log
    check_outside_programs by-cmake
}

# check_subproject SOURCE
check_subproject() {
    cp -r "$install_tests/outside" outside
    mkdir outside/subprojects
    ln -s "$1" outside/subprojects/libsd3
    meson setup by-meson outside --force-fallback-for=libsd3 >log
    ninja -C by-meson shared static >log
    check_outside_programs by-meson
}

# check_commands PREFIX
check_commands() {
    local bin=$1/bin name
    "$bin/sd3-cc" -fsyntax-only -x c - <<<'#include <sd3/pool.h>'
    "$bin/sd3-ir" - <<<'define i8 @f(ptr %p) { %v = load i8, ptr %p ret i8 %v }' |
        grep ' 1 flow, ' >/dev/null
    "$root/tests/examples/program.sh" "$bin/sd3-cc" "$bin/sd3-run"
    for name in "$bin"/*; do
        test -s "$1/share/man/man1/${name##*/}.1"
    done

    gcc -O1 -g "$root/examples/program.c" -o plain
    "$bin/sd3-run" --format json -o live.json --record run.zst ./plain >/dev/null 2>log
    [[ $(wc -l <log) == 1 ]]
    "$bin/sd3-replay" --format json run.zst | cmp - live.json
    mpiexec.mpich -n 2 "$bin/sd3-replay" --format json run.zst | cmp - live.json
    "$bin/sd3-report" --verdict serial --function smooth live.json | grep 'RAW' >/dev/null
}
