/* The compiler tracer gives byte states the extent of every kind of storage. */
#include "profiles.h"

#include <string.h>

SCRATCH_SUITE(states);

static void expect_bytes(json_object *loop, const char *name, const char *state, int64_t used,
                         int64_t unused)
{
    json_object *footprint, *found = NULL;
    FOR_EACH(footprint, member(loop, "states"))
    if (strcmp(text_of(footprint, "name"), name) == 0)
        found = footprint;
    cr_assert_not_null(found, "no footprint for %s", name);
    cr_expect_eq(number_of(found, state), used, "of %s", name);
    cr_expect_eq(number_of(found, "no_access"), unused, "of %s", name);
}

Test(states, globals_locals_and_heap_blocks_have_their_sizes)
{
    write_file("a.c", "#include <stdlib.h>\n"
                      "int table[100];\n"
                      "int main(void) {\n"
                      "    int local[20] = {0}, *heap = malloc(200);\n"
                      "    for (int i = 0; i < 10; i++)\n"
                      "        heap[i] = local[i] += table[i];\n"
                      "    return heap[9];\n"
                      "}\n");
    succeed("sd3-cc -O2 a.c && sd3-run --states --format json -o profile.json ./a.out");
    json_object *loop = loop_in(read_profile(), "main");
    expect_bytes(loop, "table", "read_only", 40, 360);
    expect_bytes(loop, "local", "read_write", 40, 40);
    expect_bytes(loop, "heap[]", "write_first", 40, 160);
}
