#include "tools/combinations.h"

#include "tools/complain.h"

static bool is_filtered(const struct options *options)
{
    return options->view.loop_count || options->view.file_count || options->report.function ||
           options->report.verdicts || options->view.has_least_share;
}

static bool steers_analysis(const struct options *options)
{
    return options->report.cores || is_filtered(options) || options->session.shard_count ||
           options->assumption_count || options->session.only_thread || options->session.states ||
           options->session.nests || options->gate.fails_on_refuted || options->gate.loop_count ||
           options->focus.place_count || options->focus.hottest || options->focus.begins_stopped;
}

bool check_combination(const struct options *options)
{
    enum command command = options->command;
    if (!options->operands[0])
        return complain("no %s was named", command_entries[command].operand);
    if (options->diff && (!options->operands[1] || options->operands[2]))
        return complain("--diff takes two profiles, the old and the new");
    if (command != COMMAND_RUN && command != COMMAND_REPORT && options->operands[1])
        return complain("one %s at a time: '%s' is one too many", command_entries[command].operand,
                        options->operands[1]);
    if (has_direction(&options->ir) && !options->ir.slice.line)
        return complain("--backward and --forward need --slice FILE:LINE");
    sd3_report_format format = options->report.format;
    if (options->diff && is_filtered(options))
        return complain("--diff compares every loop, so it takes no filter");
    if (format == SD3_REPORT_JSON && is_filtered(options))
        return complain("a JSON profile always has every loop, so it takes no filter");
    if ((options->survey || options->diff) && format > SD3_REPORT_JSON)
        return complain("%s is written as text or json", options->diff ? "--diff" : "--survey");
    if (options->dump && format != SD3_REPORT_TEXT)
        return complain("--dump prints a text trace, so it cannot take another --format");
    if (options->focus.begins_stopped && options->tracer == TRACER_BINARY)
        return complain("--stopped needs a program built with sd3-cc: use --loop instead");
    if (options->focus.saved_survey && !options->focus.hottest)
        return complain("--from-survey needs --hottest N");
    if (options->survey && (options->record || options->dump || steers_analysis(options)))
        return complain("--survey only counts loops, so it takes no option but -o and --format");
    if (options->dump && steers_analysis(options))
        return complain("--dump prints the whole trace, so it takes no option of the analysis");
    return true;
}
