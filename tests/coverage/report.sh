#!/usr/bin/env bash
# Usage: report.sh SOURCE BUILD
# Prints the line coverage of each library and its folders, and fails if a library has under 90%.
# BUILD/coverage.txt gets the lines that did not run.
set -euo pipefail

cd "$2"
# Workers race on the counters of code built without -pthread, and gcovr balks at a negative count.
gcovr --root "$1" --filter "$1/src/" --exclude "$1/src/(static|tools|tracers)/" -j "$(nproc)" \
    --gcov-ignore-parse-errors --txt coverage.txt --csv coverage.csv src
awk -F, '
    function add(name) { total[name] += $2; covered[name] += $3 }
    NR > 1 {
        library = $1 ~ /^src\/(report|writing)\// ? "libsd3-report" : "libsd3"
        sub(/\/[^\/]*$/, "", $1)
        add(library)
        add(library " " $1)
    }
    END {
        for (name in total)
            printf "%-36s %6d of %6d lines %6.1f%%\n", name, covered[name], total[name],
                100 * covered[name] / total[name] | "LC_ALL=C sort"
        exit !(covered["libsd3"] > 0 && covered["libsd3"] >= 0.9 * total["libsd3"] &&
            covered["libsd3-report"] > 0 && covered["libsd3-report"] >= 0.9 * total["libsd3-report"])
    }' coverage.csv
