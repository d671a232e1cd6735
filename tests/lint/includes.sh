#!/bin/sh
# Checks the includes of src/ against the table in docs/architecture.md, and that it goes one way.
set -eu
cd "$(dirname "$0")/../../src"

find . -type f \( -name '*.[ch]' -o -name '*.cpp' -o -name '*.cu' \) -exec grep -Hn '^ *# *include "' {} + |
    awk -F '"' '
    function fail(text) { print text; failed = 1 }
    function folder_of(path) { sub(/[^\/]*$/, "", path); return path }
    function folders_in(cell, list) { gsub(/[`,]/, "", cell); return split(cell, list, " ") }

    FILENAME != "-" {
        if (/^#/)
            in_table = $0 == "## The order of includes"
        if (!in_table || !/^\| `/)
            next
        split($0, cells, "|")
        count = folders_in(cells[3], earlier)
        for (i = 1; i <= count; i++)
            if (!(earlier[i] in listed))
                fail("docs/architecture.md:" FNR ": " earlier[i] " is in no earlier row")
        for (row = folders_in(cells[2], folders); row; row--) {
            if (listed[folders[row]]++)
                fail("docs/architecture.md:" FNR ": " folders[row] " has two rows")
            allowed[folders[row], folders[row]] = allowed[folders[row], "base/"] = 1
            for (i = 1; i <= count; i++)
                allowed[folders[row], earlier[i]] = 1
        }
        next
    }
    {
        split(substr($1, 3), place, ":")
        from = folder_of(place[1])
        to = folder_of($2)
        # The pass plugin and its Fortran part are one unit, with relative includes.
        if (from ~ /^tracers\/llvm\//) {
            from = "tracers/llvm/"
            if (to == "../" || to == "fortran/")
                to = from
        }
        if (!((from, to ? to : from) in allowed))
            fail("src/" place[1] ":" place[2] ": " from " may not include " $2)
    }
    END { exit failed }' ../docs/architecture.md - >&2
