#!/usr/bin/env bash
# The last commit installs from its `meson dist` archive and from a git URL, as a user who is not
# root, and works once the checkout is gone. It builds everything twice.
if ((EUID == 0)); then
    home=$(mktemp -d)
    trap 'rm -rf "$home"' EXIT
    git clone --quiet --no-hardlinks "$(dirname "$0")/../.." "$home/libsd3"
    chown -R nobody "$home"
    setpriv --reuid nobody --regid nogroup --clear-groups \
        env -i HOME="$home" PATH=/usr/local/bin:/usr/bin:/bin "$home/libsd3/tests/install/release.sh"
    exit
fi
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"

git clone --quiet "file://$root" from-git
meson setup dist from-git >log
meson dist -C dist --no-tests >log
mkdir from-archive
tar -x -f dist/meson-dist/libsd3-*.tar.xz --strip-components 1 -C from-archive
rm -rf dist

for origin in archive git; do
    mkdir "$scratch/$origin"
    cd "$scratch/$origin"
    ln -s ../log log
    source=$scratch/from-$origin
    check_subproject "$source"
    meson setup "$source/build" "$source" --prefix "$PWD/prefix" -Dtests=disabled >log
    meson install -C "$source/build" >log
    rm -rf "$source" by-meson
    check_symbols prefix
    check_pkg_config "$PWD/prefix"
    check_cmake "$PWD/prefix"
    check_commands "$PWD/prefix"
    echo "from the $origin: installed and checked as $(id -un)"
done
