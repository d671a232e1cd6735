/*
 * Nests are expanded from templates. `$x` stands for a random text of rule x, `@` for the innermost
 * loop's level, and `#` for any open loop's counter. Every cell, bound and counter stays below 20,
 * which keeps subscripts inside the one array that all pointers lead into.
 */
#include "nest_generator.h"

#include "support/harness.h"
#include "support/random.h"

#define TEXTS(...)        \
    (const char *const[]) \
    {                     \
        __VA_ARGS__, NULL \
    }

enum {
    DEEPEST = 3
};

static const char prologue[] =
    "#include <assert.h>\n#include <math.h>\n#include <stdio.h>\n#include <string.h>\n"
    "struct view { int n, *data; };\n"
    "static int cells[65536], *rows[64], limit = 6;\n"
    "static int *at(struct view *v, int i, int j) {\n"
    "    assert(j >= 0 && j < 20);\n    return v->data + i * v->n + j;\n}\n"
    "static int least(int x, int y) { return x < y ? x : y; }\n"
    "static void copy(int *to, int *from, int n) { while (n-- > 0) *to++ = *from++; }\n"
    "typedef void nest(int *a, int *b, int *bound, struct view *v, int n, unsigned edge);\n"
    "static void run(nest *f) {\n"
    "    for (int round = 0; round < 6; round++) {\n"
    "        int *a = cells + 3000, *b = round % 2 ? a + 1 : cells + 5000;\n"
    "        int *bound = round % 3 ? cells : a + 2 * round;\n"
    "        struct view v = {round + 3, round == 4 ? cells + 4000 : a - 5};\n"
    "        for (int r = 0; r < 64; r++) rows[r] = cells + 2990 + 16 * r + (round == 5 && r == "
    "4);\n"
    "        *bound = 9 - round;\n"
    "        f(a, b, bound, &v, round == 1 ? 0 : 2 * round + 1, round < 3 ? 100 : -4u);\n"
    "    }\n"
    "}\n";

static const char *const *const rules[128] = {
    ['T'] = TEXTS("int", "int", "unsigned", "long", "size_t", "short", "unsigned char"),
    ['B'] = TEXTS("0", "1", "5", "12", "n", "n", "n", "*bound", "*bound", "v->n", "limit",
                  "least(n, *bound)"),
    ['L'] = TEXTS(
        "for ($T i@ = 0; i@ < $B; i@++) {$S}", "for ($T i@ = 0; i@ < $B; i@++) {$S}",
        "for ($T i@ = 1; i@ <= $B; i@ += $P) {$S}", "for (int i@ = $B; i@ >= 0; i@ -= $P) {$S}",
        "for ($T i@ = $B; i@-- > 0;) {$S}", "for ($T i@ = 0; i@ != 12; i@ += 3) {$S}",
        "{ $T i@ = 0; do {$S} while (++i@ < $B); }", "for (int i@ = $O; i@ < $B; i@++) {$S}",
        "for ($T i@ = $O; i@ < $O + 4 && i@ < $B; i@++) {$S}",
        "for (unsigned u = edge; u != edge + 7; u++) { unsigned i@ = u - edge;$S}",
        "for (unsigned u = edge, i@ = 0; u <= edge + 6; u += 2, i@++) {$S}",
        "{ int i@ = 0; for (int *p = b; p < b + $B; p += $P, i@++) { *p &= 7;$S} }"),
    ['P'] = TEXTS("1", "1", "2", "3", "limit / 3"),
    ['S'] = TEXTS("\n$A\n", "\n$A\n$A\n", "\n$N\n", "\n$N\n", "\n$A\n$N\n", "\n$N\n$A\n$N\n"),
    ['A'] = TEXTS("$E = ($E + 1) & 15;", "$E = ($E + $E) & 15;", "$E ^= 1;", "sum += $E;",
                  "if ($C && n == 7) return;", "sum += $E > 7 ? 1 : sum / 9;", "if ($C) $E = 3;",
                  "if ($C) $E = 2; else sum += $E;", "$E = (int)sqrt($E);", "copy(&$E, &$E, 5);",
                  "b[-1500 + next++] = 1;", "memmove(&$E, &$E, 3 * sizeof *a);"),
    ['C'] = TEXTS("n > 4", "*bound & 1", "# > 0", "# != n", "# + # < 14 && n", "$E > 7"),
    ['E'] = TEXTS("a[$I]", "a[$I]", "a[$I]", "b[$I]", "b[$I]", "v->data[$I]", "*at(v, #, #)",
                  "rows[#][$I]", "rows[# + #][#]"),
    ['I'] = TEXTS("#", "# + 1", "(long)# - #", "16 * # + #", "# * n + #", "2 * #", "9 - (int)#",
                  "4", "(unsigned char)(# + edge)", "(signed char)(# + 120)", "(# + edge) - edge",
                  "least(#, 13)", "(n ? # : 2)")};

struct writer {
    FILE *source;
    struct random random;
};

static void expand(struct writer *writer, const char *text, unsigned depth);

static void expand_rule(struct writer *writer, char name, unsigned depth)
{
    size_t count = 1;
    while (rules[(int)name][count])
        count++;
    expand(writer, rules[(int)name][random_below(&writer->random, count)], depth);
}

/* `$N` is a loop one level deeper, if there may be one. `$O` is the counter of the loop outside. */
static void expand(struct writer *writer, const char *text, unsigned depth)
{
    REQUIRE(text != NULL);
    for (; *text; text++) {
        if (*text == '@')
            fprintf(writer->source, "%u", depth);
        else if (*text == '#')
            fprintf(writer->source, "i%u", 1 + (unsigned)random_below(&writer->random, depth));
        else if (*text != '$')
            fputc(*text, writer->source);
        else if (*++text == 'O')
            fprintf(writer->source, "i%u", depth - 1);
        else if (*text != 'N')
            expand_rule(writer, *text, depth);
        else if (depth == DEEPEST)
            expand_rule(writer, 'A', depth);
        else
            expand_rule(writer, 'L', depth + 1);
    }
}

void write_random_nests(FILE *source, uint64_t seed, unsigned count)
{
    struct writer writer = {source, {seed}};
    fputs(prologue, source);
    for (unsigned i = 0; i < count; i++) {
        fprintf(source,
                "void nest%u(int *a, int *b, int *bound, struct view *v, int n, unsigned edge) {\n"
                "unsigned sum = 0;\nint next = 0, i0 = 0;\n",
                i);
        expand(&writer, "$N\ncells[1] = (sum + next) & 15;\n}\n", 0);
    }
    fputs("int main(void) {\n    unsigned hash = 0;\n", source);
    for (unsigned i = 0; i < count; i++)
        fprintf(source, "    run(nest%u);\n", i);
    fputs("    for (int i = 0; i < 65536; i++) hash = hash * 31 + cells[i];\n"
          "    printf(\"%u\\n\", hash);\n}\n",
          source);
}
