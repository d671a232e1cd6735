#include "static/read/load.h"

#include "static/read/trial.h"
#include "static/read/values.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Support.h>
#include <llvm-c/Transforms/PassBuilder.h>

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct input {
    LLVMContextRef context;
    const char *bytes;
    size_t size;
    const char *name;
    LLVMModuleRef module;
    sd3_ir_error *error;
};

sd3_status sd3i_ir_fail(sd3_ir_error *error, sd3_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    for (size_t end = strlen(error->message); end && error->message[end - 1] == '\n';)
        error->message[--end] = '\0';
    return status;
}

/* The upgrade verifies the module itself, and prints and aborts if it is broken. */
static void disable_debug_upgrade(void)
{
    static const char *const arguments[] = {"sd3-ir", "-disable-auto-upgrade-debug-info"};
    LLVMParseCommandLineOptions(2, arguments, "");
}

/* Errors come back from the parser. With no handler, LLVM would print the warnings. */
static void ignore_diagnostic(LLVMDiagnosticInfoRef diagnostic, void *context)
{
    (void)diagnostic;
    (void)context;
}

static bool starts_with(const struct input *input, const char *mark)
{
    return input->size >= strlen(mark) && memcmp(input->bytes, mark, strlen(mark)) == 0;
}

static bool is_bitcode(const struct input *input)
{
    return starts_with(input, "BC\xC0\xDE") || starts_with(input, "\xDE\xC0\x17\x0B");
}

static sd3_status parse(struct input *input)
{
    LLVMMemoryBufferRef buffer =
        LLVMCreateMemoryBufferWithMemoryRangeCopy(input->bytes, input->size, input->name);
    char *message = NULL;
    if (!LLVMParseIRInContext(input->context, buffer, &input->module, &message))
        return SD3_OK;

    size_t length = strlen(input->name);
    if (strncmp(message, input->name, length) == 0 && message[length] == ':') {
        char *end;
        input->error->line = (uint32_t)strtoul(message + length + 1, &end, 10);
        input->error->column = *end == ':' ? (uint32_t)strtoul(end + 1, NULL, 10) : 0;
    }
    sd3i_ir_fail(input->error, SD3_E_SYNTAX, "%s", message);
    LLVMDisposeMessage(message);
    return SD3_E_SYNTAX;
}

static const char *find_text(const struct input *input, const char *from, const char *text,
                             size_t length)
{
    return memmem(from, (size_t)(input->bytes + input->size - from), text, length);
}

/* The start of the line that defines a function, or null. */
static const char *find_definition(const struct input *input, const char *name)
{
    const char *end = input->bytes + input->size;
    size_t length = strlen(name);
    for (const char *at = input->bytes; (at = find_text(input, at, "define ", 7)); at++) {
        const char *symbol = memchr(at, '@', (size_t)(end - at));
        if (symbol && (size_t)(end - symbol) > length + 1 && symbol[length + 1] == '(' &&
            memcmp(symbol + 1, name, length) == 0)
            return at;
    }
    return NULL;
}

/* The verifier gives no place, but quotes instructions, so look for the first of them. */
static void find_place(const struct input *input, const char *function, const char *message)
{
    const char *place = is_bitcode(input) ? NULL : find_definition(input, function);
    if (!place)
        return;
    const char *quote = strstr(message, "\n  ");
    if (quote) {
        quote += 3;
        const char *found = find_text(input, place, quote, strcspn(quote, ",#\n"));
        const char *end = find_text(input, place, "\n}", 2);
        if (found && end && found < end)
            place = found;
    }
    input->error->line = input->error->column = 1;
    for (const char *at = input->bytes; at < place; at++) {
        input->error->line += *at == '\n';
        input->error->column = *at == '\n' ? 1 : input->error->column + 1;
    }
}

static void explain_fault(const struct input *input, const char *message)
{
    LLVMValueRef function = LLVMGetFirstFunction(input->module);
    while (function &&
           (LLVMIsDeclaration(function) || !LLVMVerifyFunction(function, LLVMReturnStatusAction)))
        function = LLVMGetNextFunction(function);
    if (!function) {
        sd3i_ir_fail(input->error, SD3_E_CORRUPT, "%s: error: %s", input->name, message);
        return;
    }
    find_place(input, sd3i_value_name(function), message);
    char place[32] = "";
    if (input->error->line)
        (void)snprintf(place, sizeof place, ":%u:%u", input->error->line, input->error->column);
    sd3i_ir_fail(input->error, SD3_E_CORRUPT, "%s%s: error: in function %s: %s", input->name, place,
                 sd3i_value_name(function), message);
}

static sd3_status parse_and_verify(struct input *input)
{
    sd3_status status = parse(input);
    if (status != SD3_OK)
        return status;
    char *message = NULL;
    if (LLVMVerifyModule(input->module, LLVMReturnStatusAction, &message)) {
        explain_fault(input, message);
        status = SD3_E_CORRUPT;
    }
    LLVMDisposeMessage(message);
    return status;
}

static void try_reading(void *input)
{
    (void)parse_and_verify(input);
}

/* Gives the declarations of libc's functions the attributes that optimized IR already has. */
static void infer_attributes(LLVMModuleRef module)
{
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef failure = LLVMRunPasses(module, "inferattrs", NULL, options);
    if (failure)
        LLVMConsumeError(failure);
    LLVMDisposePassBuilderOptions(options);
}

sd3_status sd3i_load_module(LLVMContextRef context, const char *bytes, size_t size,
                            const char *name, bool is_trusted, LLVMModuleRef *module,
                            sd3_ir_error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, disable_debug_upgrade);
    LLVMContextSetDiagnosticHandler(context, ignore_diagnostic, NULL);

    struct input input = {context, bytes, size, name, NULL, error};
    if (starts_with(&input, "\xEF\xBB\xBF")) {
        input.bytes += 3;
        input.size -= 3;
    }
    if (starts_with(&input, "\xFF\xFE") || starts_with(&input, "\xFE\xFF"))
        return sd3i_ir_fail(error, SD3_E_SYNTAX,
                            "%s: error: the text is UTF-16 or UTF-32; save it as UTF-8", name);
    if (!input.size)
        return sd3i_ir_fail(error, SD3_E_SYNTAX, "%s: error: the file is empty", name);

    char last_words[512];
    if (!is_trusted && !sd3i_survives(try_reading, &input, size, last_words, sizeof last_words))
        return sd3i_ir_fail(error, SD3_E_SYNTAX, "%s: error: LLVM cannot read this %s%s%s", name,
                            is_bitcode(&input) ? "bitcode, which is damaged" : "text",
                            *last_words ? ": " : "", last_words);

    sd3_status status = parse_and_verify(&input);
    if (status == SD3_OK)
        infer_attributes(input.module);
    *module = input.module;
    return status;
}
