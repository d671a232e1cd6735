#include "tracers/binary/libraries.h"

#include <fnmatch.h>

static const struct {
    enum library_trait trait;
    const char *symbols;
} traits[] = {
    {DOES_IO, "?(__)?(v)?(f|d)?(w)printf?(_chk)"},
    {DOES_IO, "?(__isoc99_|__isoc23_)?(v)?(f)?(w)scanf"},
    {DOES_IO, "?(__|_IO_)@(?(f)@(put|get)?(w)@(c|s|char)|fread|fwrite|fflush)?(_unlocked)?(_chk)"},
    {DOES_IO, "@(getline|?(__)getdelim|ungetc|fseek?(o|o64)|rewind|__overflow|__uflow)"},
    /* The members of std::ostream and std::istream, and the functions that take one. */
    {DOES_IO, "_ZNS[oi]@(ls|rs|3put|3get|4read|5write|5flush|7getline|9_M_insert|10_M_extract)*"},
    {DOES_IO, "_ZSt@(ls|rs|4endl|7getline|16__ostream_insert)I*basic_[io]stream*"},
    {DOES_IO, "_gfortran_@(st_@(read|write)?(_done)|transfer_*)"},
    {KEEPS_STATE, "@(?(s)rand?(om)|[dlms]rand48|strtok|lgamma?(f|l)|_gfortran_?(a)random_*)"},
    {KEEPS_STATE,
     "@(?(un)set|put|clear)env"}, /* The preload's getenv does not show what it reads. */
    {READS_ERRNO, "@(__errno_location|perror|?(v)@(err|warn)|error?(_at_line))"},
    {READS_ERRNO, "_gfortran_@(ierrno|perror|gerror)*"},
    {HANDLES_EXCEPTION, "@(__cxa_@(throw|rethrow|begin_catch|end_catch)|_Unwind_Resume)"},
};

/* In a static executable, the library is a part of the program's image. */
static const char *library_symbol(const struct image *image, const struct block *block)
{
    if (block->import || !block->callee || image_code_kind(image, block->callee) != CODE_SYSTEM)
        return block->import;
    const struct symbol *symbol = image_function_at(image, block->callee);
    return symbol ? symbol->name : NULL;
}

unsigned traits_of_callee(const struct function *function, uint32_t instruction)
{
    const struct routine *routine = function->routine;
    const struct block *block =
        &routine->blocks.items[routine->instructions.items[instruction].block];
    const char *symbol =
        is_call_at(routine, instruction) ? library_symbol(routine->image, block) : NULL;
    unsigned found = 0;
    for (size_t i = 0; symbol && i < COUNT_OF(traits); i++)
        if (fnmatch(traits[i].symbols, symbol, FNM_EXTMATCH) == 0)
            found |= traits[i].trait;
    return found;
}

bool starts_locking(const struct module *module, uint64_t address)
{
    static const char symbols[] =
        "*(_)@(pthread_@(mutex|spin|rwlock)_*lock|mtx_*lock|"
        "?(pthread_)@(cond|cnd|sem|barrier)_@(*wait|signal|broadcast|post))";
    const struct symbol *symbol = image_function_at(module->image, address - module->bias);
    return symbol && symbol->address == address - module->bias &&
           fnmatch(symbols, symbol->name, FNM_EXTMATCH) == 0;
}

void note_errno_set(struct atlas *atlas, const struct function *function, uint32_t block)
{
    const struct routine *routine = function->routine;
    for (uint32_t loop = routine->blocks.items[block].loop; loop != NO_INDEX;
         loop = routine->loops.items[loop].parent)
        outlet_check(atlas->outlet,
                     sd3i_id_set_add(&atlas->errno_setters, function->loop_ids[loop]));
}

void settle_errno(struct atlas *atlas)
{
    sd3_message message = {SD3_MESSAGE_VARIABLE, .as.variable = {"errno", .role = SD3_ROLE_UNKNOWN,
                                                                 .flags = SD3_VARIABLE_LIVE_AFTER |
                                                                          SD3_VARIABLE_CONDITIONAL |
                                                                          SD3_VARIABLE_UNNAMEABLE}};
    for (size_t i = 0; atlas->reads_errno && i < atlas->errno_setters.count; i++) {
        message.id = atlas->errno_setters.items[i];
        outlet_declare(atlas->outlet, &message);
    }
}
