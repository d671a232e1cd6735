/* locality_test.c - the order that is suggested for a nest, and that it keeps the output. */
#include "profiles.h"

#include "support/harness.h"

#include <stdio.h>
#include <string.h>

SCRATCH_SUITE(locality);

enum {
    DEEPEST = 3,
    FIRST_LOOP_LINE = 2
};

struct example {
    const char *heads[DEEPEST];
    const char *body;
    const char *advice; /* Part of the text report, or NULL if there must be none. */
    bool is_fortran;
};

/* Each has one line before the nest. */
static const char c_start[] =
    "enum { N = 40 }; unsigned a[N + 1][N + 1], b[N + 1][N + 1], c[N + 1][N + 1]; void nest(void) "
    "{\n";
static const char c_end[] =
    "}\n#include <stdio.h>\nint main(void) {\nunsigned sum = 0;\n"
    "for (unsigned n = 0; n < N * N; n++) a[n / N][n % N] = n, b[n / N][n % N] = n * n + 1;\n"
    "nest();\nfor (unsigned n = 0; n < N * N; n++) sum = sum * 31 + a[n / N][n % N] + 7 * "
    "c[n / N][n % N];\nprintf(\"%u\\n\", sum);\n}\n";
static const char fortran_start[] =
    "subroutine nest(a, b); integer :: a(40, 40), b(40, 40), i, j\n";
static const char fortran_end[] =
    "end do\nend do\nend\nprogram main\ninteger :: a(1600), b(1600), n\nexternal nest\n"
    "do n = 1, 1600\na(n) = mod(n, 7)\nb(n) = mod(n, 13)\nend do\ncall nest(a, b)\nprint *, "
    "a\nend\n";

/* Returns the file's name. */
static const char *write_program(const struct example *example, const int64_t *order)
{
    const char *name = example->is_fortran ? "nest.f90" : "nest.c";
    FILE *source = fopen(name, "w");
    REQUIRE(source != NULL);
    fputs(example->is_fortran ? fortran_start : c_start, source);
    for (size_t i = 0; i < DEEPEST && example->heads[i]; i++)
        fprintf(source, "%s\n", example->heads[order[i]]);
    fprintf(source, "%s\n%s", example->body, example->is_fortran ? fortran_end : c_end);
    REQUIRE(fclose(source) == 0);
    return name;
}

static int64_t place_of(json_object *loops, json_object *index)
{
    return number_of(json_object_array_get_idx(loops, json_object_get_uint64(index)), "line") -
           FIRST_LOOP_LINE;
}

static void try_reordering(const struct example *example, json_object *loops, int64_t first,
                           json_object *reordering)
{
    int64_t order[DEEPEST] = {0, 1, 2};
    json_object *index;
    FOR_EACH(index, member(reordering, "loops"))
    order[first++] = place_of(loops, index);
    succeed("%s -w %s -o reordered && ./reordered | cmp - output.txt",
            example->is_fortran ? "gfortran" : "clang-19", write_program(example, order));
}

static void check(struct example example)
{
    succeed("%s -w -O1 %s -o traced && "
            "sd3-run --nests --format json -o profile.json ./traced >output.txt",
            example.is_fortran ? "sd3-fc" : "sd3-cc",
            write_program(&example, (int64_t[]){0, 1, 2}));
    if (example.is_fortran)
        succeed("gfortran -w nest.f90 -o native && ./native >output.txt");
    if (example.advice)
        expect_part(succeed("sd3-run --nests -o report.txt ./traced >/dev/null && cat report.txt"),
                    example.advice);
    json_object *loops = member(read_profile(), "loops"), *loop, *reordering;
    size_t count = 0;
    FOR_EACH(loop, loops)
    {
        FOR_EACH(reordering, member(loop, "reorderings"))
        {
            count++;
            if (json_object_get_boolean(member(reordering, "legal")))
                try_reordering(&example, loops, number_of(loop, "line") - FIRST_LOOP_LINE,
                               reordering);
        }
    }
    cr_expect_eq(count > 0, example.advice != NULL);
}

#define OVER(counter) "for (int " #counter " = 1; " #counter " < N; " #counter "++)"

Test(locality, a_sweep_by_columns_is_swapped)
{
    check((struct example){{OVER(j), OVER(i)},
                           "a[i][j + 1] = a[i][j] + b[0][j];",
                           "swap j and i: legal, and the parallel loop i goes outermost, and a "
                           "becomes unit-stride"});
}

Test(locality, a_sweep_by_rows_and_a_transpose_are_left_alone)
{
    check((struct example){{OVER(i), OVER(j)}, "a[i][j + 1] = a[i][j] + b[0][j];"});
    check((struct example){{OVER(i), OVER(j)}, "a[i][j] = b[j][i];"});
}

Test(locality, a_matrix_product_gets_its_best_order)
{
    check((struct example){{OVER(i), OVER(j), OVER(k)},
                           "c[i][j] += a[i][k] * b[k][j];",
                           "swap j and k: legal, and b becomes unit-stride"});
    check((struct example){{OVER(j), OVER(k), OVER(i)},
                           "c[i][j] += a[i][k] * b[k][j];",
                           "reorder as (k, i, j): legal"});
}

Test(locality, a_swap_that_would_reverse_a_dependence_is_called_illegal)
{
    check((struct example){
        {OVER(j), OVER(i)}, "a[i - 1][j + 1] = a[i][j] + 1;", "swapping j and i would help"});
}

Test(locality, a_parallel_loop_can_go_outward_at_a_price)
{
    check((struct example){{OVER(i), OVER(j)},
                           "a[i][j] += a[i - 1][j];",
                           "the parallel loop j goes outermost (but an estimated"});
}

Test(locality, a_swap_that_takes_the_parallel_loop_inward_says_so)
{
    check((struct example){
        {OVER(j), OVER(i)}, "a[i][j] += a[i - 1][j];", "note: the parallel loop j moves inside i"});
}

Test(locality, fortran_wants_its_first_subscript_innermost)
{
    check((struct example){{"do i = 1, 40", "do j = 1, 40"},
                           "a(i, j) = a(i, j) * 3 + b(i, j)",
                           "swap i and j: legal",
                           true});
}
