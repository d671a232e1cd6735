/* page_test.c - the HTML report: its text, and the page in a browser, used by mouse and by keys. */
#include "behaviour/shell.h"
#include "browser.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

/* Markup, quotes, an entity, control characters, a stray byte, and U+202E, which turns text. */
#define HOSTILE "</script><!--<script><img src=x>'\"&lt;\\\x1b\xff\xe2\x80\xae" // NOLINT
#define HOSTILE_IN_TRACE \
    "</script><!--<script><img\\x20src=x>'\\x22&lt;\\x5c\\x1b\\xff\\xe2\\x80\\xae"
#define HOSTILE_SHOWN "</script><!--<script><img src=x>'\"&lt;\\\\x1b\\xff\\xe2\\x80\\xae"

static void write_inputs(void)
{
    enter_scratch_directory();
    expect_success("cp \"$TESTS\"/html/grid.* .");
    write_file("hostile.c", "for (;;)\n\t" HOSTILE "\n");
    write_file("hostile.trace",
               "loop l file=hostile.c line=1 function=e\"" HOSTILE_IN_TRACE "\\x0a\"\n"
               "site w file=hostile.c line=2 variable=e\"" HOSTILE_IN_TRACE "\"\n"
               "site r name=e\"" HOSTILE_IN_TRACE "\" file=e\"" HOSTILE_IN_TRACE "\" line=1\n"
               "strided l 9\n read r 0 8\n write w 0 8\nend\n");
}

TestSuite(text, .init = write_inputs, .fini = leave_scratch_directory);

Test(text, names_add_no_markup_and_no_stray_byte)
{
    expect_success("sd3-replay --nests --format html -o plain.html grid.trace && "
                   "sd3-replay --nests --format html -o hostile.html hostile.trace && "
                   "iconv -f UTF-8 -t UTF-8 hostile.html >/dev/null");
    expect_success("for page in plain hostile; do tr -cd '<\\033' <$page.html >$page; done; "
                   "cmp plain hostile");
}

Test(text, a_filter_keeps_other_loops_source_out)
{
    expect_part(expect_success("sd3-replay --format html grid.trace"), "int last =");
    cr_expect(!strstr(expect_success("sd3-replay --format html --function shift grid.trace"),
                      "int last ="));
}

Test(text, a_saved_profile_gives_the_same_page)
{
    expect_success("sd3-replay --nests --format html -o direct.html grid.trace && "
                   "sd3-replay --nests --format json -o grid.json grid.trace && "
                   "sd3-report --format html grid.json | cmp - direct.html");
}

static void visit(const char *page)
{
    char directory[PATH_MAX], path[2 * PATH_MAX];
    cr_assert(getcwd(directory, sizeof directory) != NULL);
    snprintf(path, sizeof path, "%s/%s", directory, page);
    open_page(path);
}

/* The command writes a profile's report, given its options. */
static void open_report(const char *command)
{
    char whole[1024];
    snprintf(whole, sizeof whole,
             "rm -f page.html; %s --format html -o page.html; test -s page.html", command);
    cr_assert(shell(whole).status == 0, "%s", command);
    visit("page.html");
}

static void expect_value(const char *expression, const char *expected)
{
    const char *value = evaluate(expression);
    cr_expect(strcmp(value, expected) == 0, "%s\nis %s\nnot %s", expression, value, expected);
}

/* Of all that match, between bars. */
static const char *text_of(const char *selector)
{
    char script[512];
    snprintf(script, sizeof script,
             "[...document.querySelectorAll(`%s`)].map(each => each.textContent).join('|')",
             selector);
    return evaluate(script);
}

static void expect_text(const char *selector, const char *expected)
{
    const char *text = text_of(selector);
    cr_expect(strcmp(text, expected) == 0, "%s\nhas %s\nnot %s", selector, text, expected);
}

static void expect_loops(const char *expected)
{
    expect_text("#loop-table td button", expected);
}

static void expect_at_line(const char *text)
{
    expect_text("#listing .line[aria-current]:focus code", text);
    expect_value("{ const {x, y} = document.activeElement.getBoundingClientRect();"
                 "  document.activeElement.contains(document.elementFromPoint(x + 50, y + 5)) }",
                 "true");
}

static void opens_on_the_most_worthwhile_loop(void)
{
    expect_text("#verdict-counts li", "✓ 2 parallel|↻ 1 renamable|✕ 1 serial");
    expect_text("#loop-title", "grid.txt:9:9 (columns) in relax");
    expect_text("#verdict pre", "#pragma omp parallel for");
    expect_text("#listing .heading code", "        for (int j = 0; j < 19; j++) {");
    expect_text("#icicle [aria-level='2']", "relax|fill|shift");
    expect_part(text_of("#vectors"), "--nests");
    click("#verdict .snippet button");
    expect_value("new Promise(done => (function wait() {"
                 "    const text = document.getElementById('announcement').textContent;"
                 "    text ? done(text) : setTimeout(wait); })())",
                 "Copied");
}

static void selects_a_loop_and_follows_a_dependence(void)
{
    click("#icicle .serial");
    expect_text("#loop-title", "grid.txt:8:5 (rows) in relax");
    expect_text("#loop-table tr[aria-current=true] button", "grid.txt:8");
    expect_text("#graph .edge text", "RAW 1");
    expect_text("#listing .tag", "RAW sink: cells|RAW source: cells");
    expect_text("#listing mark", "cells|cells");
    click("#dependences .source");
    expect_at_line("            cells[i][j] = last / 2;");
    click("#graph .edge text");
    expect_at_line("            int last = cells[i - 1][j + 1];");
    expect_value("location.hash", "#loop=1&dependence=0");

    click("#loop-table .renamable");
    expect_part(text_of("#verdict"), "Remedy: ");
    expect_text("#source .banner", "gone.c is missing.");
    evaluate("new Promise(done => { addEventListener('hashchange', () =>"
             "    location.hash.includes('loop=1') && done()); history.back(); })");
    expect_text("#loop-title", "grid.txt:8:5 (rows) in relax");

    visit("page.html#loop=1&dependence=0");
    expect_text("#listing .line[aria-current] .gutter", "10");
    visit("page.html#loop=99");
    expect_text("#loop-title", "grid.txt:9:9 (columns) in relax");
}

static void sorts_and_searches(void)
{
    expect_loops("grid.txt:8|grid.txt:9|grid.txt:3|gone.c:4");
    click("#loop-table th:first-child button");
    expect_loops("gone.c:4|grid.txt:3|grid.txt:8|grid.txt:9");
    press("Enter");
    expect_loops("grid.txt:9|grid.txt:8|grid.txt:3|gone.c:4");
    expect_text("#loop-table th[aria-sort=descending]", "Loop");
    press("/");
    type("RELAX");
    expect_loops("grid.txt:9|grid.txt:8");
    type(" cells");
    expect_loops("grid.txt:8");
    press("Enter");
    expect_text("#loop-title", "grid.txt:8:5 (rows) in relax");
    type("?");
    expect_text("#loop-table [role=status]", "Nothing matches.");
}

static void tab_to(const char *selector)
{
    char script[256];
    snprintf(script, sizeof script, "document.activeElement.matches(`%s`)", selector);
    for (int tabs = 0; strcmp(evaluate(script), "true") != 0; tabs++) {
        cr_assert(tabs < 50, "Tab does not reach %s", selector);
        press("Tab");
    }
}

static void works_by_keys_alone(void)
{
    visit("page.html");
    tab_to(".cell");
    press("ArrowDown");
    press("ArrowRight");
    expect_text(":focus-visible", "fill");
    press("ArrowLeft");
    press("ArrowDown");
    press("Enter");
    expect_text("#loop-title", "grid.txt:8:5 (rows) in relax");
    press("+");
    expect_text("#icicle [aria-level='2']", "relax");
    expect_value("document.activeElement.style.width", "100%");
    press("Escape");
    expect_text("#icicle [aria-level='2']", "relax|fill|shift");

    tab_to("#loop-table td button");
    press("ArrowDown");
    expect_text(":focus-visible", "grid.txt:9");
    tab_to(".edge");
    press("Enter");
    expect_at_line("            int last = cells[i - 1][j + 1];");
}

static void suits_the_theme_and_the_window(void)
{
    const char *is_dark = "getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0] < 64";
    prefer_scheme("dark");
    expect_value(is_dark, "true");
    prefer_scheme("light");
    expect_value(is_dark, "false");
    set_window(360, 700);
    expect_value("document.documentElement.scrollWidth <= innerWidth", "true");
    set_window(1440, 900);
}

static void draws_vectors(void)
{
    open_report("sd3-replay --nests grid.trace");
    click("#icicle .serial");
    expect_text("#vectors .vector title", "RAW (1, -1)");
    expect_value("{ const [arrow, origin] = ['.vector .head', '.origin']"
                 "      .map(part => document.querySelector(part).getBoundingClientRect());"
                 "  arrow.right < origin.left && arrow.top > origin.bottom }",
                 "true");
    expect_part(text_of("#sections"), "interchange with columns: no");
}

static void keeps_hostile_text_as_text(void)
{
    open_report("sd3-replay --nests hostile.trace");
    expect_text("#loop-title", "hostile.c:1 (l) in " HOSTILE_SHOWN "\\x0a");
    expect_text("#listing code", "for (;;)|\t" HOSTILE_SHOWN);
    expect_part(text_of("#verdict b"), "RAW on " HOSTILE_SHOWN);
    click("#dependences .sink");
    expect_text("#source .banner", HOSTILE_SHOWN " is missing.");
    expect_value("document.images.length + ' ' + document.scripts.length", "0 5");
}

static void pages_through_long_lists_and_files(void)
{
    expect_success("seq 1000 >long.c; for i in $(seq 40); do "
                   "echo \"loop l$i file=long.c line=$i\nsite r$i file=long.c line=$((900 + i))\";"
                   "echo \"strided l$i 2\n write w 0 8\"; seq -f ' read r%g 0 8' 40; echo end;"
                   "done >long.trace");
    open_report("sd3-replay long.trace");
    expect_text("#loop-table [role=status]", "1–15 of 40");
    click("#loop-table .pager button:last-child");
    click("#loop-table td button");
    expect_text("#loop-title", "long.c:16 (l16)");
    expect_part(text_of("#graph p"), "12 of 81 dependences");
    for (int page = 0; page < 7; page++)
        click("#dependences .pager button:last-child");
    expect_text("#dependences [role=status]", "73–81 of 81");
    click("#dependences tbody tr:last-child .sink");
    expect_at_line("940");
    click("#listing > button");
    expect_at_line("789");
}

static void zooms_into_loops_too_small_to_draw(void)
{
    open_report("{ echo 'strided large 2 work=100000\nend';"
                "  seq -f 'strided small%g 2 work=100@end' 100 | tr @ '\\n'; } | sd3-replay -");
    expect_text("#icicle [aria-level='2']", "✓ large · 90.9%|100 smaller");
    click("#icicle .group");
    click("#icicle .cell:last-child");
    expect_text("#loop-title", "small100");
}

static void names_the_input_that_blocks_a_loop(void)
{
    expect_success("sed 's/above 0x10008/above 0x90008/' grid.trace >apart.trace && "
                   "sd3-replay --format json -o apart.json apart.trace && "
                   "sd3-replay --format json -o chained.json grid.trace");
    open_report("sd3-report apart.json chained.json");
    click("#icicle .serial");
    expect_part(text_of("#verdict"), "Blocked by input chained.json");
    expect_text("#runs td:not(.number)", "apart.json|✓ parallel|chained.json|✕ serial");
    expect_text("#dependences td:last-child", "chained.json");
    expect_text("#inputs p b", "50.0% similar");
}

static void opens_on_a_refuted_pragma(void)
{
    write_file("more.trace",
               "openmp id=0 kind=pragma name=\"#pragma omp parallel for\" file=grid.txt line=7"
               " flags=threads\n"
               "openmp id=0 kind=loop file=grid.txt line=8 column=5 end-line=12 end-column=9\n");
    open_report("cat grid.trace more.trace | sd3-replay -");
    expect_text("#pragmas td .badge", "✕ refuted");
    expect_text("#loop-title", "grid.txt:8:5 (rows) in relax");
}

static void marks_code_that_never_ran(void)
{
    write_file("more.trace", "site rare file=grid.txt line=12 function=relax variable=cells\n"
                             "code site=rare loop=columns routine=1\n");
    open_report("cat grid.trace more.trace | sd3-replay -");
    expect_text("#listing .unexecuted .gutter", "12");
    expect_part(text_of("#verdict"), "never ran");
}

static void shows_no_changed_source(void)
{
    expect_success(
        "{ cat grid.trace; echo source file=grid.txt md5=$(md5sum <grid.txt | head -c 32);"
        "} >digest.trace");
    open_report("sd3-replay digest.trace");
    expect_text("#source h3", "Source grid.txt:9:9 (columns)");
    open_report("sed -i 's/last/previous/' grid.txt; sd3-replay digest.trace");
    click("#icicle .serial");
    expect_part(text_of("#source .banner"), "grid.txt has changed");
    expect_text("#listing, #verdict code", "");
}

static void says_what_it_lacks(void)
{
    open_report("sd3-replay --verdict renamable grid.trace");
    expect_part(text_of("#banners"), "1 of 4 loops");
    expect_loops("gone.c:4");
    expect_text("#loop-title", "gone.c:4 (shift) in shift");

    open_report("printf 'begin open\\niter\\nwrite w 0 8\\n' | sd3-replay -");
    expect_text("#banners b", "INCOMPLETE: ");
    expect_text("#loop-title", "open");
    expect_part(text_of("#source"), "no source line");

    open_report("sd3-replay --shard 0/2 --format json -o shard.json grid.trace && "
                "sd3-report shard.json");
    expect_text("#banners b", "PARTIAL: ");
    expect_text(".parallel", "");

    open_report("echo 'work 1' | sd3-replay -");
    expect_text("#banners b", "NO LOOPS: ");
}

static void start(void)
{
    write_inputs();
    start_browser("../browser");
}

static void stop(void)
{
    stop_browser();
    leave_scratch_directory();
}

/* One test, since starting the browser takes longer than any step. */
Test(browser, a_reader_uses_the_page, .init = start, .fini = stop)
{
    open_report("sd3-replay grid.trace");
    opens_on_the_most_worthwhile_loop();
    selects_a_loop_and_follows_a_dependence();
    sorts_and_searches();
    works_by_keys_alone();
    suits_the_theme_and_the_window();
    draws_vectors();
    keeps_hostile_text_as_text();
    pages_through_long_lists_and_files();
    zooms_into_loops_too_small_to_draw();
    names_the_input_that_blocks_a_loop();
    opens_on_a_refuted_pragma();
    marks_code_that_never_ran();
    shows_no_changed_source();
    says_what_it_lacks();
    cr_expect(!*complaints(), "%s", complaints());
}
