#include "report/export/sarif_rules.h"

#include "base/compiler.h"

/* Other tools store the ids: never change one. No text here needs escaping. */
static const struct {
    const char *id, *name, *level, *summary, *description, *help;
} rules[] = {
    [SD3_PARALLEL] = {"parallel-loop", "ParallelLoop", "note", "The loop can run in parallel",
                      "For the inputs that were run, the loop's iterations may run in any order, "
                      "given its clauses.",
                      "Put the pragma above the loop and build with -fopenmp. Other inputs may "
                      "show dependences, above all in code that did not run."},
    [SD3_UNKNOWN] = {"unknown-loop", "UnknownLoop", "note", "Too little of the loop was seen",
                     "Nothing was seen to order the loop's iterations, but some of what it does "
                     "was not observed.",
                     "Trace the code that it calls, or run an input that makes it iterate and "
                     "lets the program finish."},
    [SD3_RENAMABLE] = {"renamable-loop", "RenamableLoop", "note",
                       "Only reused storage orders the loop",
                       "Iterations overwrite what earlier ones read or wrote, but no value passes "
                       "from one to another.",
                       "Read from a copy of the data, or give each thread its own buffer. The "
                       "result says which."},
    [SD3_SERIAL] = {"serial-loop", "SerialLoop", "note", "A value or an effect orders the loop",
                    "An iteration uses what an earlier one computed, or the loop has an effect "
                    "whose order matters.",
                    "Follow the related locations to what orders it. The result gives a remedy "
                    "where one is known; otherwise the algorithm must change."},
    [UNDECIDED_PRAGMA] = {"undecided-pragma", "UndecidedPragma", "warning",
                          "The run could not confirm an OpenMP pragma",
                          "No race was seen in the pragma's loop, but something could not be "
                          "cleared.",
                          "Check what the result names, or run an input that exercises the loop."},
    [REFUTED_PRAGMA] = {"refuted-pragma", "RefutedPragma", "error", "An OpenMP pragma is wrong",
                        "Two iterations of the pragma's loop race, or a clause is missing or "
                        "wrong.",
                        "Add the clause that the result gives, remove the dependence, or remove "
                        "the pragma."},
};

void sd3i_emit_tool(struct json *json)
{
    sd3i_emit(json,
              "\"tool\": {\"driver\": {\"name\": \"libsd3\", \"semanticVersion\": \"%s\", "
              "\"rules\": [",
              sd3_version());
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        sd3i_emit(json,
                  "%s{\"id\": \"%s\", \"name\": \"%s\", \"shortDescription\": {\"text\": \"%s\"}, "
                  "\"fullDescription\": {\"text\": \"%s\"}, \"help\": {\"text\": \"%s\"}, "
                  "\"defaultConfiguration\": {\"level\": \"%s\"}, "
                  "\"properties\": {\"tags\": [\"%s\"]}}",
                  new_line(i), rules[i].id, rules[i].name, rules[i].summary, rules[i].description,
                  rules[i].help, rules[i].level,
                  i >= UNDECIDED_PRAGMA ? "correctness" : "performance");
    sd3i_emit(json, "]}}");
}

void sd3i_emit_rule_of_result(struct json *json, unsigned rule)
{
    sd3i_emit(json, "\"ruleId\": \"%s\", \"ruleIndex\": %u, \"level\": \"%s\"", rules[rule].id,
              rule, rules[rule].level);
}
