/* C++ and Fortran programs of several objects, and the terms in which they are reported. */
#include "profiles.h"

#include "support/harness.h"

#include <string.h>

SCRATCH_SUITE(languages);

/* Lines such as "RAW 7 picked", for what the function's one loop carries. */
static const char *carried_by(const char *function)
{
    return succeed(
        "jq -r '.sites as $sites | (.loops[] | select(.function == \"%s\").id) as $loop | "
        ".dependences[] | select(.loop == $loop and .carried) | .type as $type | .sink as $id | "
        "$sites[] | select(.id == $id) | \"\\($type) \\(.line) \\(.variable)\"' profile.json | "
        "sort -u",
        function);
}

Test(languages, an_untraced_copy_of_an_inline_function_hides_nothing)
{
    write_file("shared.h", "inline int next() { static int last; return ++last; }\n"
                           "inline int taken() { static int last; return ++last; }\n"
                           "struct Counter { int n = 0; virtual int step() { return ++n; } };\n");
    write_file("plain.cpp", "#include \"shared.h\"\n"
                            "int use() { return next() + taken() + (new Counter)->step(); }\n");
    write_file("main.cpp", "#include \"shared.h\"\n"
                           "int a[4], (*pointer)() = taken;\n"
                           "void by_name() { for (int &x : a) x = next(); }\n"
                           "void by_pointer() { for (int &x : a) x = pointer() + taken(); }\n"
                           "void by_table(Counter *c) { for (int &x : a) x = c->step(); }\n"
                           "int main() { Counter c; by_name(); by_pointer(); by_table(&c); }\n");
    succeed("clang++-19 -c plain.cpp && sd3-c++ -c main.cpp");
    succeed("sd3-c++ plain.o main.o && " PROFILE "./a.out");
    expect_verdict(read_profile(), "by_name", "serial");
    expect_verdict(read_profile(), "by_pointer", "unknown");
    expect_verdict(read_profile(), "by_table", "unknown");
    succeed("sd3-c++ main.o plain.o && " PROFILE "./a.out");
    expect_verdict(read_profile(), "by_pointer", "serial");
    expect_verdict(read_profile(), "by_table", "serial");
}

Test(languages, a_throw_that_untraced_code_catches_closes_the_loops)
{
    write_file("plain.cpp", "void guard(void f()) { try { f(); } catch (int) {} }\n");
    write_file("main.cpp", "void guard(void f());\n"
                           "void check(int i) { if (i == 3) throw i; }\n"
                           "void inner() { for (int i = 0; i < 9; i++) check(i); }\n"
                           "int main() { for (int i = 0; i < 5; i++) guard(inner); }\n");
    succeed("clang++-19 -c plain.cpp && sd3-c++ -O2 main.cpp plain.o && " PROFILE "./a.out");
    expect_verdict(read_profile(), "inner", "serial");
    expect_verdict(read_profile(), "main", "unknown");
    cr_expect_eq(number_of(loop_in(read_profile(), "main"), "iterations"), 5);
}

Test(languages, a_replaced_operator_new_is_traced_or_refused)
{
    write_file("pool.cpp", "alignas(16) static char pool[1 << 17], *top = pool;\n"
                           "void *operator new(unsigned long size) { return (top += size + 15 & "
                           "-16) - (size + 15 & -16); }\n"
                           "void operator delete(void *) noexcept {}\n");
    write_file("main.cpp", "int main() { for (int i = 0; i < 5; i++) delete new long(i); }\n");
    succeed("sd3-c++ -w main.cpp pool.cpp && " PROFILE "./a.out");
    expect_verdict(read_profile(), "main", "serial");
    succeed("clang++-19 -w -c pool.cpp && sd3-c++ main.cpp pool.o && " PROFILE "./a.out 2>warning");
    expect_verdict(read_profile(), "main", "unknown");
}

Test(languages, coroutines_run_untraced)
{
    write_file("main.cpp",
               "#include <coroutine>\n"
               "struct Task { struct promise_type {\n"
               "    Task get_return_object() { return {Handle::from_promise(*this)}; }\n"
               "    std::suspend_always initial_suspend() { return {}; }\n"
               "    std::suspend_always final_suspend() noexcept { return {}; }\n"
               "    void unhandled_exception() {} };\n"
               "  using Handle = std::coroutine_handle<promise_type>;\n"
               "  Handle handle;\n"
               "  ~Task() { handle.destroy(); } };\n"
               "Task count() { for (;;) co_await std::suspend_always(); }\n"
               "int main() { Task t = count(); for (int i = 0; i < 4; i++) t.handle.resume(); }\n");
    succeed("sd3-c++ -std=c++20 -O2 main.cpp && " PROFILE "./a.out");
    expect_verdict(read_profile(), "main", "unknown");
}

Test(languages, containers_are_reported_in_the_users_terms)
{
    write_file(
        "main.cpp",
        "#include <map>\n"
        "#include <vector>\n"
        "struct Body { int mass; };\n"
        "void shift(std::vector<Body> &bodies) {\n"
        "    for (int i = 1; i < 9; i++) bodies[i].mass = bodies[i - 1].mass; }\n"
        "void count(std::map<int, int> &seen) {\n"
        "    for (int i = 0; i < 9; i++)\n"
        "        seen.emplace(i + 1, 0); }\n"
        "int main() { std::vector<Body> v(9); std::map<int, int> m; shift(v); count(m); }\n");
    succeed("sd3-c++ main.cpp && " PROFILE "./a.out");
    cr_expect_str_eq(carried_by("shift"), "RAW 5 bodies[].mass\n");
    cr_expect_str_eq(carried_by("count"), "RAW 8 seen\nWAW 8 seen\n");
    cr_expect_str_eq(succeed("jq -r '.loops[].file, .sites[].file' profile.json | sort -u"),
                     "main.cpp\n");
}

Test(languages, fortran_modules_in_other_files_keep_their_names)
{
    write_file("state.f90", "module state\n"
                            "  type cell\n"
                            "    integer :: charge = 0, mass = 1\n"
                            "  end type\n"
                            "  integer :: total = 0\n"
                            "end module\n");
    write_file("main.f90", "subroutine shift(cells)\n"
                           "  use state\n"
                           "  type(cell) :: cells(9)\n"
                           "  do i = 2, 9\n"
                           "    cells(i)%mass = cells(i - 1)%mass\n"
                           "  end do\n"
                           "end\n"
                           "use state\n"
                           "type(cell) :: cells(9)\n"
                           "call shift(cells)\n"
                           "do i = 1, 9\n"
                           "  total = total + cells(i)%mass\n"
                           "end do\n"
                           "end\n");
    cr_expect_str_eq(
        succeed("(sd3-fc -c state.f90 && sd3-fc -g0 -c main.f90 && sd3-fc main.o state.o) 2>&1"),
        "");
    succeed(PROFILE "./a.out");
    cr_expect_str_eq(carried_by("shift"), "RAW 5 cells%mass\n");
    cr_expect_str_eq(text_of(loop_in(read_profile(), "main program"), "pragma"),
                     "!$omp parallel do reduction(+:total)");
}
