/* What the commands do on a terminal, and how they describe themselves. */
#include "shell.h"

#include <string.h>

TestSuite(terminal, .init = enter_scratch_directory, .fini = leave_scratch_directory);

#define ON_TERMINAL(command) "TERM=xterm script -qec '" command "' /dev/null </dev/null"
#define SLOW_TRACE "(echo begin l; echo iter; sleep 2; echo write s 0 8; echo end) | "

Test(terminal, progress_shows_only_on_a_terminal_and_is_erased)
{
    expect_success(ON_TERMINAL(SLOW_TRACE "sd3-replay -o a -") " >shown & "                //
                   ON_TERMINAL(SLOW_TRACE "sd3-replay -o b --no-progress -") " >hidden & " //
                   SLOW_TRACE "sd3-replay -o c - 2>piped; wait");
    const char *shown = expect_success("cat shown");
    expect_part(shown, " events, ");
    expect_part(shown, "/s, ");
    expect_part(shown, " MB of memory");
    cr_expect_str_eq(strrchr(shown, '\r'), "\r\033[K");
    cr_expect_str_empty(expect_success("cat hidden piped && cmp a b && cmp a c"));
}

Test(terminal, a_quick_replay_shows_no_progress)
{
    write_file("t", "write s 0 8\n");
    cr_expect_str_empty(expect_success(ON_TERMINAL("sd3-replay -o report t")));
}

Test(terminal, every_command_has_help_a_version_and_a_manual_page_with_its_options)
{
    const char *listed = expect_success(
        "cd \"$(dirname \"$(command -v sd3-replay)\")\" && for name in sd3-*; do "
        "  test -f $name -a -x $name || continue; "
        "  $name --help | grep -A 1 ^Examples: | grep -q -F $name && "
        "  $name --version | grep -q \"^$name [0-9]\" && "
        "  mandoc -T lint -W warning $name.1 || exit 1; "
        "  for option in $($name --help | sed -n '/^Usage: sd3/,$p' | grep -o ' --[a-z-]*[a-z]'); "
        "do "
        "    mandoc $name.1 | sed 's/.\\x08//g' | grep -q -e $option && "
        "    grep -q -e $option \"$TESTS\"/../docs/commands.md \"$TESTS\"/../docs/static-*.md || "
        "    { echo $name $option is not documented >&2; exit 1; }; "
        "  done; echo $name; "
        "done");
    expect_part(listed, "sd3-replay\n");
}

Test(terminal, bad_values_of_options_are_named)
{
    expect_failure("sd3-replay --shard 2/2 t", 2, "--shard takes I/N");
    expect_failure("sd3-replay --shard 1 t", 2, "--shard takes I/N");
    expect_failure("sd3-replay --memory-limit 512 t", 2, "at least 1M");
    expect_failure("sd3-replay --memory-limit 1,5G t", 2, "not '1,5G'");
    expect_failure("sd3-replay --min-share 101 t", 2, "from 0 to 100");
    expect_failure("sd3-replay --verdict serial,slow t", 2, "or serial, not 'slow'");
    expect_failure("sd3-replay --source-dir nowhere t", 2, "nowhere: No such file");
    expect_failure("sd3-replay --verdict serial --format json t", 2, "takes no filter");
    expect_failure("sd3-replay --stopped t", 2, "--stopped belongs to sd3-run");
    write_file("t", "write s 0 8\n");
    expect_success("for size in 100M 1.5GiB 2gb '1 G' 100000000; do "
                   "sd3-replay --memory-limit \"$size\" t || exit 1; done");
}
