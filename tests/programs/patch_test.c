/* patch_test.c - patched programs build with -fopenmp, and print what they did before. */
#include "../behaviour/shell.h"

#include "support/harness.h"

TestSuite(patch, .init = enter_scratch_directory, .fini = leave_scratch_directory);

/* Leaves the patched source, and the patch in `p`. */
static void patch_and_compare(const char *source, const char *tracing, const char *compiler)
{
    REQUIRE(setenv("SOURCE", source, 1) == 0 && setenv("TRACING", tracing, 1) == 0 &&
            setenv("COMPILER", compiler, 1) == 0);
    expect_success("cp \"$TESTS/$SOURCE\" . && name=$(basename $SOURCE) && "
                   "$TRACING -O1 $name -o traced && "
                   "sd3-run --format patch -o p -- ./traced >before && git apply p && "
                   "$COMPILER -O1 -fopenmp $name -o threaded && "
                   "OMP_NUM_THREADS=3 OMP_WAIT_POLICY=passive ./threaded >after && "
                   "test -s before && diff before after >&2");
}

static void expect_marked_loops(const char *source, const char *tracing, const char *compiler)
{
    patch_and_compare(source, tracing, compiler);
    expect_success("grep -c '[*/!] threaded' $(basename $SOURCE) >marked && "
                   "grep -c '^+.*omp parallel' p | diff marked - >&2 && "
                   "grep -A1 '^+.*omp' p | grep -c '[*/!] threaded' | diff marked - >&2 "
                   "|| cat p >&2");
}

Test(patch, the_examples_keep_their_output)
{
    patch_and_compare("../examples/program.c", "sd3-cc", "gcc");
    cr_expect_str_eq(expect_success("grep '^+ ' p"),
                     "+    #pragma omp parallel for\n"
                     "+    #pragma omp parallel for reduction(+:sum)\n");
    patch_and_compare("../examples/fractal.c", "sd3-cc", "gcc");
    cr_expect_str_eq(expect_success("grep -A1 '^+ ' p"),
                     "+    #pragma omp parallel for\n"
                     "     for (long row = 0; row < side; row++)\n--\n"
                     "+    #pragma omp parallel for reduction(+:sum)\n"
                     "     for (long i = 0; i < pixels; i++)\n");
}

Test(patch, a_patched_program_needs_no_second_patch)
{
    patch_and_compare("../examples/fractal.c", "sd3-cc", "gcc");
    expect_part(expect_success("sd3-cc -O1 fractal.c -o traced && "
                               "sd3-run --format patch -o p -- ./traced && cat p"),
                "# No loop gets a pragma");
}

Test(patch, c)
{
    expect_marked_loops("programs/subjects/patch/awkward.c", "sd3-cc", "gcc");
}

Test(patch, c_whose_pragmas_were_checked)
{
    expect_marked_loops("programs/subjects/patch/awkward.c", "sd3-cc -fopenmp", "gcc");
}

Test(patch, cpp)
{
    expect_marked_loops("programs/subjects/patch/awkward.cpp", "sd3-c++", "g++");
}

Test(patch, free_form_fortran)
{
    expect_marked_loops("programs/subjects/patch/awkward.f90", "sd3-fc", "gfortran");
}

Test(patch, fixed_form_fortran)
{
    expect_marked_loops("programs/subjects/patch/awkward.f", "sd3-fc", "gfortran -std=legacy");
}
