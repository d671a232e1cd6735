#include "profiles.h"

#include "support/harness.h"

#include <stdarg.h>
#include <string.h>

const char *succeed(const char *format, ...)
{
    char command[4096];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(command, sizeof command, format, arguments);
    va_end(arguments);
    REQUIRE(length < (int)sizeof command);
    return expect_success(command);
}

json_object *read_profile(void)
{
    static json_object *profile;
    json_object_put(profile);
    profile = json_object_from_file("profile.json");
    REQUIRE(profile != NULL);
    return profile;
}

json_object *member(json_object *object, const char *key)
{
    return json_object_object_get(object, key);
}

const char *text_of(json_object *object, const char *key)
{
    const char *text = json_object_get_string(member(object, key));
    return text ? text : "";
}

int64_t number_of(json_object *object, const char *key)
{
    return json_object_get_int64(member(object, key));
}

json_object *loop_in(json_object *profile, const char *function)
{
    json_object *found = NULL;
    json_object *loop;
    FOR_EACH(loop, member(profile, "loops"))
    {
        if (strcmp(text_of(loop, "function"), function) != 0)
            continue;
        cr_assert(!found, "%s has two loops", function);
        found = loop;
    }
    cr_assert(found != NULL, "%s has no loop", function);
    return found;
}

void expect_verdict(json_object *profile, const char *function, const char *verdict)
{
    cr_expect_str_eq(text_of(loop_in(profile, function), "verdict"), verdict, "%s is not %s",
                     function, verdict);
}

bool has_hazard(json_object *profile, json_object *loop, const char *kind, const char *variable)
{
    json_object *hazard;
    FOR_EACH(hazard, member(loop, "hazards"))
    {
        json_object *site =
            json_object_array_get_idx(member(profile, "sites"), (size_t)number_of(hazard, "site"));
        if (strcmp(text_of(hazard, "kind"), kind) == 0 &&
            (!variable || strcmp(text_of(site, "variable"), variable) == 0))
            return true;
    }
    return false;
}

json_object *take_fills(int64_t fills, bool complete)
{
    json_object *profile = read_profile();
    json_object *loop = loop_in(profile, "fill");
    cr_expect_eq(json_object_get_boolean(member(profile, "complete")), complete);
    cr_expect_eq(number_of(loop, "iterations"), 1000 * fills);
    succeed("rm profile.json");
    return loop;
}
