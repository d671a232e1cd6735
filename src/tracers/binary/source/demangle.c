#include "tracers/binary/source/demangle.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_MANGLED_NAME = 4096 /* The demangler's stack grows with the name. */
};

typedef char *demangler(const char *symbol, char *buffer, size_t *length, int *status);

/* Where C++ programs run, their library is installed. Others never load it. */
static char *demangle_cxx(struct source *source, const char *symbol)
{
    if (!source->cxx_library)
        source->cxx_library = dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_NODELETE);
    void *found = source->cxx_library ? dlsym(source->cxx_library, "__cxa_demangle") : NULL;
    demangler *function;
    int status;
    memcpy((void *)&function, (const void *)&found, sizeof function);
    return found ? function(symbol, NULL, NULL, &status) : NULL;
}

static bool skip(const char **text, const char *start)
{
    size_t length = strlen(start);
    if (strncmp(*text, start, length) != 0)
        return false;
    *text += length;
    return true;
}

/* Leaves the qualified name. */
static void simplify(char *name)
{
    char *out = name;
    int depth = 0;
    for (const char *in = name; *in;) {
        if (skip(&in, "__cxx11::") || skip(&in, "_V2::") || skip(&in, "(anonymous namespace)::"))
            continue;
        if (depth == 0 && (out == name || out[-1] == ':') && strncmp(in, "operator", 8) == 0) {
            size_t length = 8 + strspn(in + 8, "<>=!+-*/%&|^~,[]");
            length = in[8] == '(' ? 10 : length > 8 ? length : strcspn(in, "(<");
            length = strnlen(in, length);
            memmove(out, in, length);
            out += length;
            break;
        }
        char next = *in++;
        depth += next == '<' || next == '(' || next == '[';
        if (depth == 0 && next == ' ') {
            /* What came before was a result's type, unless this starts a qualifier. */
            if (!skip(&in, "const") && !skip(&in, "&&") && !skip(&in, "&"))
                out = name;
        } else if (depth == 0) {
            *out++ = next;
        }
        depth -= depth > 0 && (next == '>' || next == ')' || next == ']');
    }
    *out = '\0';
}

const char *demangle(struct source *source, const char *symbol)
{
    const char *module_end = strncmp(symbol, "__", 2) == 0 ? strstr(symbol, "_MOD_") : NULL;
    symbol = module_end ? module_end + strlen("_MOD_") : symbol;
    size_t length = symbol[0] ? 1 + strcspn(symbol + 1, ".@") : 0;
    const char *plain = source_print(source, "%.*s", (int)min_u64(length, SD3_MAX_TEXT), symbol);
    char *name = plain && length < LONGEST_MANGLED_NAME && strncmp(plain, "_Z", 2) == 0
                     ? demangle_cxx(source, plain)
                     : NULL;
    if (!name)
        return plain;
    simplify(name);
    plain = name[0] ? source_print(source, "%s", name) : plain;
    free(name);
    return plain;
}
