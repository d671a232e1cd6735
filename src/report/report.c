#include "report/formats.h"

sd3_status sd3_write_report(const sd3_profile *profile, sd3_report_format format, FILE *output)
{
    return sd3_write_report_with(profile, &(sd3_report_options){format}, output);
}

sd3_status sd3_write_report_with(const sd3_profile *profile, const sd3_report_options *options,
                                 FILE *output)
{
    if (!options || !output ||
        (options->format != SD3_REPORT_TEXT && options->format != SD3_REPORT_JSON))
        return SD3_E_ARGUMENT;
    sd3_ranking *ranking;
    sd3_status status =
        sd3_rank_loops(profile, options->cores ? options->cores : SD3_DEFAULT_CORES, &ranking);
    if (status)
        return status;
    bool written = options->format == SD3_REPORT_JSON ? sd3i_write_json(profile, ranking, output)
                                                      : sd3i_write_text(profile, ranking, output);
    sd3_ranking_destroy(ranking);
    return sd3i_conclude_report(written, output);
}

sd3_status sd3i_conclude_report(bool written, FILE *output)
{
    if (fflush(output) != 0 || ferror(output))
        return SD3_E_IO;
    return written ? SD3_OK : SD3_E_MEMORY;
}
