/* The CPU path for static dependences against the baseline, each on one thread. */
#include "library_cases.h"
#include "measure.h"
#include "process.h"
#include "scratch.h"
#include "settings.h"
#include "support/harness.h"
#include "table.h"

#include <sd3/ir.h>

#include <err.h>
#include <math.h>
#include <string.h>

#define MODULE "module.bc"

static const struct library {
    const char *name;
    const char *macro;
} libraries[] =
    {
        {"stb_image", "-DSTB_IMAGE_IMPLEMENTATION"},
        {"stb_image_write", "-DSTB_IMAGE_WRITE_IMPLEMENTATION"},
        {"stb_truetype", "-DSTB_TRUETYPE_IMPLEMENTATION"},
        {"stb_vorbis", "-DSTB_VORBIS_IMPLEMENTATION"},
},
  tiny_library = {"stb_perlin", "-DSTB_PERLIN_IMPLEMENTATION"};

enum {
    LIBRARIES = sizeof libraries / sizeof *libraries
};

static sd3_ir_times solve(const char *path, sd3_ir_method method, int runs, sd3_ir_counts *counts)
{
    sd3_ir_times best = {INFINITY, INFINITY, INFINITY, INFINITY};
    while (runs--) {
        sd3_ir *ir;
        sd3_ir_error error;
        sd3_ir_times times;
        if (sd3_ir_open(path, &(sd3_ir_options){method, 1}, &ir, &error) != SD3_OK)
            errx(EXIT_FAILURE, "%s", error.message);
        REQUIRE(sd3_ir_count_module(ir, counts) == SD3_OK &&
                sd3_ir_get_times(ir, &times) == SD3_OK);
        sd3_ir_close(ir);
        best.direct = fmin(best.direct, times.direct);
        best.transitive = fmin(best.transitive, times.transitive);
    }
    return best;
}

static struct row module_row(const char *name, const char *path)
{
    sd3_ir_counts counts, plain_counts;
    sd3_ir_times fast = solve(path, SD3_IR_CPU, settings.runs ? settings.runs : 3, &counts);
    sd3_ir_times plain =
        solve(path, SD3_IR_BASELINE, settings.runs ? settings.runs : 1, &plain_counts);
    REQUIRE(memcmp(&counts, &plain_counts, sizeof counts) == 0);
    return (struct row){name,
                        {{"Instructions", .value = (double)counts.instructions, .no_mean = true},
                         {"Direct: baseline, ms", .value = plain.direct * 1e3},
                         {"CPU, ms", .value = fast.direct * 1e3},
                         {"speedup", .value = plain.direct / fast.direct, .each_target = 10,
                          .more_is_better = true},
                         {"Transitive: baseline, ms", .value = plain.transitive * 1e3},
                         {"CPU, ms", .value = fast.transitive * 1e3},
                         {"speedup", .value = plain.transitive / fast.transitive, .each_target = 50,
                          .more_is_better = true}}};
}

static struct row library_row(const struct library *library, const char *level)
{
    char header[64];
    snprintf(header, sizeof header, "stb/%s.h", library->name);
    run_command(COMMAND(CLANG, level, "-w", "-g", "-c", "-emit-llvm", library->macro, "-include",
                        header, "-x", "c", "/dev/null", "-o", MODULE),
                DISCARD, SCHEDULE_AS_USUAL);
    return module_row(library->name, MODULE);
}

void bench_ir(void)
{
    const char *title = "Static dependences of IR, parsing excluded";
    if (settings.module) {
        struct row row = module_row(basename(settings.module), settings.module);
        print_headings(title, &row);
        print_row(&row);
        return;
    }
    struct row plain[LIBRARIES], optimized[LIBRARIES];
    size_t count = settings.smoke ? 1 : LIBRARIES;
    for (size_t i = 0; i < count; i++) {
        const struct library *library = settings.smoke ? &tiny_library : &libraries[i];
        plain[i] = library_row(library, "-O0");
        optimized[i] = library_row(library, "-O2");
    }
    print_headings(title, plain);
    print_group("-O0", plain, count);
    print_group("-O2", optimized, count);
}
