#include "report/formats.h"

sd3_status sd3_write_report(const sd3_profile *profile, sd3_report_format format, FILE *output)
{
    if (!profile || !output || (format != SD3_REPORT_TEXT && format != SD3_REPORT_JSON))
        return SD3_E_ARGUMENT;
    bool written = format == SD3_REPORT_JSON ? sd3i_write_json(profile, output)
                                             : sd3i_write_text(profile, output);
    return sd3i_conclude_report(written, output);
}

sd3_status sd3i_conclude_report(bool written, FILE *output)
{
    if (fflush(output) != 0 || ferror(output))
        return SD3_E_IO;
    return written ? SD3_OK : SD3_E_MEMORY;
}
