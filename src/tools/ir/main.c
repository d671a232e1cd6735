/* main.c - sd3-ir: the static dependences of LLVM IR. */
#include "tools/complain.h"
#include "tools/interruption.h"
#include "tools/ir/listing.h"
#include "tools/output.h"

#include <stdlib.h>

static void write_report(struct listing *listing, const struct options *options)
{
    if (options->report.format == SD3_REPORT_DOT)
        write_ir_dot(listing);
    else if (options->report.format == SD3_REPORT_JSON)
        write_ir_json(listing);
    else
        write_ir_text(listing);
}

/* Text says what it leaves out where people will read it; the other formats go to programs. */
static void warn_of_omissions(const struct listing *listing, const struct options *options)
{
    if (listing->unlisted_functions && options->report.format != SD3_REPORT_TEXT)
        complain("%s", limit_notice(listing).text);
    if (listing->run && !listing->any_function_ran &&
        listing->unlisted_functions < listing->entries.count)
        complain("warning: %s has no place in a listed function: is the IR of the same program, "
                 "with -g?",
                 options->ir.profile);
}

/* Like analyze, returns the exit status. */
static int report(struct listing *listing, const struct options *options, struct output *output)
{
    if (listing_plan(listing) == SD3_OK) {
        if (is_sliced(listing) && !listing->entries.count) {
            complain_of_empty_slice(&listing->body, &options->ir);
            return EXIT_USAGE;
        }
        write_report(listing, options);
    }
    if (listing->status) {
        complain("%s: %s", options->operands[0], sd3_status_text(listing->status));
        return EXIT_FAILURE;
    }
    if (!output_commit(output))
        return EXIT_FAILURE;
    warn_of_omissions(listing, options);
    return EXIT_SUCCESS;
}

static int analyze(const struct options *options, const struct run *run, struct output *output)
{
    sd3_ir_options wishes = {options->ir.method, options->session.jobs, options->ir.functions,
                             options->ir.function_count, options->ir.calls};
    struct listing listing = {.options = &options->ir, .run = run, .output = output->stream};
    sd3_ir_error error;
    sd3_status status = sd3_ir_open(options->operands[0], &wishes, &listing.ir, &error);
    if (status == SD3_E_SYNTAX || status == SD3_E_CORRUPT) {
        /* It starts with the place, as editors expect. */
        (void)fprintf(stderr, "%s\n", error.message);
        return EXIT_FAILURE;
    }
    if (status) {
        complain("%s", error.message);
        return status == SD3_E_ARGUMENT ? EXIT_USAGE : EXIT_FAILURE;
    }
    int exit_status = report(&listing, options, output);
    listing_free(&listing);
    sd3_ir_close(listing.ir);
    return exit_status;
}

int main(int argc, char **argv)
{
    struct options options;
    enum parse_result parsed = parse_options(COMMAND_IR, argc, argv, &options);
    if (parsed != PARSE_PROCEED)
        return parsed == PARSE_ANSWERED ? EXIT_SUCCESS : EXIT_USAGE;

    survive_failed_writes();
    interruption_watch();
    const char *profile = options.ir.profile;
    struct output output = {0};
    struct run run = {0};
    int exit_status = EXIT_FAILURE;
    if (output_open(&output, options.output, stdout) &&
        output_spares_input(&output, options.operands[0]) &&
        output_spares_input(&output, profile) && (!profile || run_read(&run, profile)))
        exit_status = analyze(&options, profile ? &run : NULL, &output);
    output_discard(&output);
    run_free(&run);
    return exit_status;
}
