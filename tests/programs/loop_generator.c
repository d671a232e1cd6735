/*
 * Programs are expanded from templates. `$x` stands for one of the texts of rule x, chosen anew
 * each time, and `@` for the function's number. `$S` and `$A` are the scalar and the array that the
 * current idiom works on, so that a spoiler can meet them again, by name or by an alias. PAUSE
 * lets another thread in between a write and the read of it, even on one core.
 */
#include "loop_generator.h"

#include "support/random.h"

#include <string.h>

#define TEXTS(...)        \
    (const char *const[]) \
    {                     \
        __VA_ARGS__, NULL \
    }
#define INNER "\n            for (int j = 0; j < $w; j++)\n                "

static const char prologue[] =
    "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n"
    "#ifdef _OPENMP\n#include <sched.h>\n#define PAUSE sched_yield()\n"
    "#else\n#define PAUSE (void)0\n#endif\n"
    "enum { N = 24, W = 6 };\n"
    "static unsigned in[N], out[N + 1], wide[1024], hash, *kept;\n"
    "static void set(unsigned *p, unsigned v) { *p = v; }\n"
    "static unsigned get(const unsigned *p) { return *p; }\n"
    "static void add(unsigned *p, unsigned v) { *p += v; }\n"
    "static void lift(unsigned *p, unsigned v) { if (v > *p) *p = v; }\n"
    "static void keep(unsigned *p) { kept = p; }\n"
    "static unsigned *same(unsigned *p) { return p; }\n"
    "static void fill(unsigned *p, int n, unsigned v) { while (n-- > 0) p[n] = v + n; }\n"
    "static unsigned sum(const unsigned *p, int n) { return n ? 3 * sum(p + 1, n - 1) + *p : 0; }\n"
    "static void mix(unsigned v) { hash = hash * 31 + v; }\n";

static const char function_head[] =
    "static unsigned s@ = 3, sa@[W] = {1, 2}; unsigned e@ = 4, ea@[W] = {7}; int gi@;\n"
    "static void set_s@(unsigned v) { s@ = v; }\n"
    "static void add_s@(unsigned v) { s@ += v; }\n"
    "static unsigned get_s@(void) { return s@ + sa@[1]; }\n"
    "static void loop@(int width, unsigned *heap) {\n"
    "    unsigned r = 1, t = 2, m = 5, k = 0, la[W] = {4, 5, 6}, vla[width], *cursor = wide;\n"
    "    struct { unsigned a, b[W]; } rec = {8, {9}};\n"
    "    memset(vla, 1, sizeof vla);\n"
    "    unsigned *p = $p, *q = $q;\n"
    "    keep($k);\n"
    "    for (int round = 0, n = N; round < $r; round++, n = $n) {\n";

static const char function_tail[] = "        }\n        $l\n    }\n    $l $l $l\n}\n";

/* NOLINTBEGIN(bugprone-suspicious-missing-comma): INNER is joined to its body. */
static const char *const *const rules[] = {
    ['s'] = TEXTS("r", "t", "m", "m", "s@", "s@", "e@", "rec.a", "(*p)", "la[2]", "heap[1]"),
    ['a'] = TEXTS("la", "la", "sa@", "sa@", "ea@", "vla", "heap", "q", "rec.b"),
    ['p'] = TEXTS("heap + 7", "heap + 7", "heap + 7", "&m", "&s@", "&e@", "same(&m)", "la + 2",
                  "out + 3"),
    ['q'] = TEXTS("heap + 8", "heap + 8", "heap + 8", "heap", "la", "sa@", "same(ea@)", "vla"),
    ['k'] = TEXTS("heap + 15", "heap + 15", "heap + 15", "heap + 15", "&m", "&s@", "la + 1", "sa@"),
    ['u'] = TEXTS("PAUSE, out[i]"),
    ['r'] = TEXTS("1", "1", "2", "3"),
    ['n'] = TEXTS("N", "N", "1", "0", "7"),
    ['w'] = TEXTS("W", "W", "3", "width", "width - 9", "i % W"),
    ['x'] = TEXTS("i % W", "in[i] % W", "0", "1", "W - 1", "round"),
    ['e'] = TEXTS("in[i]", "(in[i] * 5 + i)", "(i + 1u)", "(in[N - 1 - i] ^ round)", "out[i]"),
    ['c'] = TEXTS("in[i] & 1", "i % 3", "i == 0", "i == n - 1", "i < n - 1", "i == 7", "n > 1",
                  "i >= 0"),
    ['o'] = TEXTS("+", "+", "-", "^", "|", "&", "*"),
    /* What is live afterwards. */
    ['l'] = TEXTS("", "mix($S);", "mix($S);", "mix(sum($A, W));", "mix(sum($A, W));", "mix($A[1]);",
                  "mix($s);", "mix(*p + *kept + q[1]);", "mix(get_s@());",
                  "mix(k + (cursor - wide) + gi@);"),
    /* Idioms, most of which some clause covers. */
    ['i'] = TEXTS(
        "$u += $e;", "$S = $e; $u += $S * 3;", "set(&$S, $e); $u ^= get(&$S);",
        "if ($c) $S = $e; else $S = i; $u += $S;", "if ($c) { $S = $e; $u += $S; }",
        "if ($c) $S = $e;", "$S $o= $e;", "$S = $S $o $e;",
        "{ unsigned next = $S + $e; $S = next; }", "$A[0] += i; $A[1] += $e;", "if ($c) $S += $e;",
        "add(&$S, $e);", "lift(&$S, $e);", "if (in[i] < $S) $S = in[i];",
        "$S = in[i] > $S ? in[i] : $S;", "$S = $S && in[i] != 9;", "$A[$x] $o= $e;",
        "add($A + $x, $e);", "lift(&$A[$x], $e);", "fill($A, W, $e); $u += sum($A, W);",
        "fill($A, $w, $e); $u += sum($A, 3);", "$A[$x] = $e; $u += sum($A, W);",
        "memset($A, i, W * sizeof *$A); $u += $A[$x];",
        "{ unsigned *own = $A; own[1] = $e; $u += $A[1]; }",
        INNER "$A[j] = $e + j;\n            $u += $A[1];", INNER "$S += $e * j;",
        INNER "out[i] += in[j];", INNER "$A[$x] ^= in[j];", INNER "wide[k++ % 1024] += $e;",
        "$S = 0;" INNER "$S += in[j];\n            $u += $S;", "wide[k % 1024] += $e; k += 3;",
        "*cursor++ += $e;", "$u += $S; $S += 2;", "$u += get(&$S); $S++;"),
    /* Spoilers, which may break the idiom before or after them. */
    ['z'] = TEXTS("$u += $S;", "if ($c) $u += $S;", "if ($c) $S = 0;", "$S *= 3;",
                  "if ($c) set(&$S, i);", "$u += $A[$x];", "if ($c) $A[$x] = i;",
                  "if ($c) $u += sum($A, W);", "if ($c) $u += *p;", "if ($c) *p += i;",
                  "if ($c) q[$x] = i;", "$u += *kept;", "if ($c) *kept = i;", "if ($c) keep(&$S);",
                  "if ($c) set_s@(i);", "add_s@(i);", "$u += get_s@();", "out[i + 1] += i;",
                  "if ($c) continue;", "if ($c) k++;", "$S += $S >> 1;", "$s = $S;"),
    ['b'] = TEXTS("$i", "$i", "$i", "$i $z", "$z $i"),
    ['h'] = TEXTS("for (int i = 0; i < n; i++) {", "for (int i = 0; i < n; i++) {",
                  "for (int i = 0; i < N; i++) {", "for (gi@ = 0; gi@ < n; gi@++) { int i = gi@;")};
/* NOLINTEND(bugprone-suspicious-missing-comma) */

struct generator {
    FILE *source;
    struct random random;
    unsigned function;
    const char *scalar;
    const char *array;
};

static const char *choose(struct generator *generator, char rule)
{
    if (rule == 'S' || rule == 'A')
        return rule == 'S' ? generator->scalar : generator->array;
    const char *const *texts = rules[(unsigned char)rule];
    size_t count = 0;
    while (texts[count])
        count++;
    return texts[random_below(&generator->random, count)];
}

static void expand(struct generator *generator, const char *text)
{
    for (; *text; text++) {
        if (*text == '$')
            expand(generator, choose(generator, *++text));
        else if (*text == '@')
            fprintf(generator->source, "%u", generator->function);
        else
            fputc(*text, generator->source);
    }
}

static void write_function(struct generator *generator)
{
    expand(generator, function_head);
    expand(generator, "        $h\n");
    for (int64_t idioms = RANDOM_PICK(&generator->random, 1, 1, 1, 2, 2, 3); idioms > 0; idioms--) {
        generator->scalar = choose(generator, 's');
        generator->array = choose(generator, 'a');
        expand(generator, "            $b\n");
    }
    expand(generator, function_tail);
}

void write_random_loops(FILE *source, uint64_t seed, unsigned count)
{
    struct generator generator = {.source = source, .random = {seed}};
    fputs(prologue, source);
    for (; generator.function < count; generator.function++)
        write_function(&generator);

    fputs("int main(void) {\n    static void (*const loops[])(int, unsigned *) = {", source);
    for (generator.function = 0; generator.function < count; generator.function++)
        expand(&generator, "loop@, ");
    fputs(
        "};\n"
        "    for (unsigned f = 0; f < sizeof loops / sizeof *loops; f++) {\n"
        "        unsigned *heap = malloc(16 * sizeof *heap);\n"
        "        fill(heap, 16, 3), fill(out, N + 1, 1), memset(wide, 0, sizeof wide), hash = 0;\n"
        "        int i = N;\n"
        "        while (i--) in[i] = (i * 37 + f) % 61;\n"
        "        loops[f](W, heap);\n"
        "        mix(sum(out, N + 1)), mix(sum(wide, 1024));\n"
        "        printf(\"loop%u %u\\n\", f, hash);\n"
        "        free(heap);\n"
        "    }\n}\n",
        source);
}
