/* Clauses for variables whose addresses go to other modules. */
#include "profiles.h"

SCRATCH_SUITE(loans);

#define LOANS SUBJECTS "loans/"

static void expect_pragma(json_object *profile, const char *function, const char *clause)
{
    expect_part(text_of(loop_in(profile, function), "pragma"), clause);
}

Test(loans, a_variable_is_private_only_if_no_module_keeps_its_address)
{
    succeed("sd3-cc -O2 " LOANS
            "*.c && sd3-run --format json -o profile.json --record events.zst ./a.out");
    json_object *profile = read_profile();
    expect_pragma(profile, "borrowed", " private(work)");
    expect_pragma(profile, "global_only_here", " lastprivate(only_here)");
    expect_verdict(profile, "kept_before", "renamable");
    expect_verdict(profile, "kept_inside", "renamable");
    expect_verdict(profile, "comes_back", "renamable");
    expect_verdict(profile, "global_lent_elsewhere", "renamable");
    expect_verdict(profile, "global_in_a_table", "renamable");
    succeed("sd3-replay --format json events.zst | cmp - profile.json");
}

Test(loans, untraced_code_may_keep_any_address)
{
    write_file("main.c", "void hide(int *), set(int *, int);\n"
                         "int *reveal(void), out[9];\n"
                         "void set(int *p, int value) { *p = value; }\n"
                         "int main(void) {\n"
                         "    int t;\n"
                         "    hide(&t);\n"
                         "    int *alias = reveal();\n"
                         "    for (int i = 0; i < 9; i++) { set(&t, i); out[i] = *alias; }\n"
                         "}\n");
    write_file("hidden.c", "static int *hidden;\n"
                           "void hide(int *p) { hidden = p; }\n"
                           "int *reveal(void) { return hidden; }\n");
    succeed("clang-19 -c hidden.c && sd3-cc main.c hidden.o && " PROFILE "./a.out");
    expect_verdict(read_profile(), "main", "renamable");
}
