/* sarif_rules.h - the kinds of result in a SARIF log. */
#ifndef SD3_REPORT_EXPORT_SARIF_RULES_H
#define SD3_REPORT_EXPORT_SARIF_RULES_H

#include "writing/json_writer.h"

/* The first four are the verdicts, by their values. */
enum sarif_rule {
    UNDECIDED_PRAGMA = SD3_SERIAL + 1,
    REFUTED_PRAGMA
};

/* The field `tool` of a run. */
void sd3i_emit_tool(struct json *json);

/* The fields of a result that name its rule and give its level. */
void sd3i_emit_rule_of_result(struct json *json, unsigned rule);

#endif
