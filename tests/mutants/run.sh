#!/usr/bin/env bash
# Usage: run.sh TREE BUILD [PATTERN]
# Plants each fault of faults.txt whose title matches in TREE, a copy of the source that is built in
# BUILD, and fails unless a test catches it.
set -euo pipefail

tree=$1 build=$2 pattern=${3:-}
log=$build/mutants.log
planted=0 caught=0
declare -A catchers=()

# Ninja goes by times, so the file is always written anew.
restore() {
    [[ -z ${original:-} ]] || printf '%s\n' "$original" >"$source"
    original=
}
trap restore EXIT

passes() {
    meson test -C "$build" --timeout-multiplier 3 "$1" >>"$log" 2>&1 </dev/null
}

# Prints the first test that fails. Meson would give the same status for one that it cannot build.
find_catcher() {
    local name
    while read -r name; do
        if ! passes "$name"; then
            grep -qE '"result": "(FAIL|TIMEOUT)"' "$build/meson-logs/testlog.json" && echo "$name"
            return
        fi
    done < <(printf '%s\n' "$1" "${tests[@]}" | awk '!seen[$0]++')
    return 1
}

# try TITLE FILE TEST OLD NEW
try() {
    local catcher
    source=$tree/src/$2
    original=$(<"$source")
    planted=$((planted + 1))
    if [[ $original != *"$4"* || $original == *"$4"*"$4"* ]]; then
        echo "STALE     $1: '$4' must occur once in $2"
        return
    fi
    printf '%s\n' "${original/"$4"/"$5"}" >"$source"
    rm -f "$build/meson-logs/testlog.json"
    if ! ninja -C "$build" src/libsd3-internal.a >>"$log"; then
        echo "BROKEN    $1: it does not compile; see $log"
    elif catcher=$(find_catcher "$3"); then
        echo "caught    $1 ($catcher)"
        catchers[$catcher]=1
        caught=$((caught + 1))
    else
        echo "SURVIVED  $1"
    fi
}

: >"$log"
mapfile -t tests < <(meson test -C "$build" --list --no-rebuild | sed -n 's|.* / ||p')
while read -r title && read -r file first_test && read -r old && read -r new; do
    if [[ $title =~ $pattern ]]; then
        try "$title" "$file" "$first_test" "$old" "$new"
        restore
    fi
done < <(grep -vE '^(#|$)' "$(dirname "$0")/faults.txt")

for name in "${!catchers[@]}"; do
    if ! passes "$name"; then
        echo "'$name' also fails with no fault planted; see $log"
        exit 1
    fi
done
echo "$caught of $planted faults were caught"
((planted > 0 && caught == planted))
