/* describe.c - the names, places, text and sets of functions and instructions. */
#include "static/module.h"
#include "static/read/effects.h"

#include <llvm-c/DebugInfo.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static void find_file(LLVMMetadataRef scope, const char **name, const char **directory)
{
    LLVMMetadataRef file = scope ? LLVMDIScopeGetFile(scope) : NULL;
    unsigned length = 0;
    *name = file ? LLVMDIFileGetFilename(file, &length) : NULL;
    *name = length ? *name : "";
    *directory = file ? LLVMDIFileGetDirectory(file, &length) : NULL;
    *directory = length ? *directory : "";
}

sd3_status sd3_ir_get_function(sd3_ir *ir, uint32_t function, sd3_ir_function *result)
{
    const struct body *body = sd3i_ir_body(ir, function);
    if (!body || !result)
        return SD3_E_ARGUMENT;
    LLVMMetadataRef subprogram = LLVMGetSubprogram(body->function);
    *result = (sd3_ir_function){
        .name = sd3i_value_name(body->function),
        .source_name = sd3i_source_name(body->function),
        .line = subprogram ? LLVMDISubprogramGetLine(subprogram) : 0,
        .instruction_count = (uint32_t)body->instructions.count,
    };
    find_file(subprogram, &result->file, &result->directory);
    return SD3_OK;
}

static const struct body *body_with(const sd3_ir *ir, uint32_t function, uint32_t instruction)
{
    const struct body *body = sd3i_ir_body(ir, function);
    return body && instruction < body->instructions.count ? body : NULL;
}

static bool select_names(sd3_ir *ir, const struct body *body)
{
    if (ir->names.function == body->function)
        return true;
    sd3i_names_free(&ir->names);
    if (sd3i_names_find(&ir->names, body->function))
        return true;
    sd3i_names_free(&ir->names);
    return false;
}

static uint32_t block_of(const struct body *body, uint32_t instruction)
{
    uint32_t low = 0;
    for (uint32_t high = (uint32_t)body->block_starts.count - 1; high - low > 1;) {
        uint32_t middle = (low + high) / 2;
        *(body->block_starts.items[middle] <= instruction ? &low : &high) = middle;
    }
    return low;
}

/* As its sets would say, without finding those of the whole function. */
static unsigned memory_modes(const sd3_ir *ir, LLVMValueRef instruction)
{
    struct wider_effect wider = sd3i_wider_effect(instruction);
    unsigned modes = wider.escaped | wider.hidden | (sd3i_is_allocation(instruction) ? WRITES : 0);
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(ir->module);
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(instruction); i++)
        if (sd3i_is_pointer(LLVMGetOperand(instruction, i)))
            modes |= sd3i_pointer_effect(instruction, i, &wider, layout).modes;
    return modes;
}

sd3_status sd3_ir_get_instruction(sd3_ir *ir, uint32_t function, uint32_t instruction,
                                  sd3_ir_instruction *result)
{
    const struct body *body = body_with(ir, function, instruction);
    if (!body || !result)
        return SD3_E_ARGUMENT;
    if (!select_names(ir, body))
        return SD3_E_MEMORY;
    LLVMValueRef value = body->instructions.items[instruction];
    LLVMMetadataRef place = LLVMInstructionGetDebugLoc(value);
    unsigned modes = memory_modes(ir, value);
    *result = (sd3_ir_instruction){
        .opcode = sd3i_opcode_name(value),
        .line = place ? LLVMDILocationGetLine(place) : 0,
        .column = place ? LLVMDILocationGetColumn(place) : 0,
        .block = block_of(body, instruction),
        .reads_memory = modes & READS,
        .writes_memory = modes & WRITES,
        .variable = sd3i_variable_of(&ir->names, value),
    };
    find_file(place ? LLVMDILocationGetScope(place) : NULL, &result->file, &result->directory);
    return SD3_OK;
}

sd3_status sd3_ir_get_text(sd3_ir *ir, uint32_t function, uint32_t instruction, const char **text)
{
    if (!body_with(ir, function, instruction) || !text)
        return SD3_E_ARGUMENT;
    struct listing *listing = &ir->listing;
    if (!listing->text && !sd3i_listing_make(listing, ir->module))
        return SD3_E_MEMORY;
    size_t line = listing->firsts.items[ir->functions.items[function].body] + instruction;
    *text = line < listing->lines.count ? listing->text + listing->lines.items[line] : "";
    return SD3_OK;
}

void sd3i_ir_forget_members(sd3_ir *ir)
{
    while (ir->members.count)
        free((void *)ir->members.items[--ir->members.count].name);
}

static void write_value(const sd3_ir *ir, LLVMValueRef value, FILE *name)
{
    uint32_t slot = sd3i_index_get(&ir->names.slots, (uintptr_t)value);
    if (slot != NO_NODE)
        (void)fprintf(name, "%%%" PRIu32, slot);
    else if (*sd3i_value_name(value))
        (void)fprintf(name, "%c%s", LLVMIsAGlobalValue(value) ? '@' : '%', sd3i_value_name(value));
    else
        (void)fputs("<constant>", name);
}

static void write_location(const sd3_ir *ir, const struct location *location, FILE *name)
{
    LLVMValueRef base = ir->solved.sets.bases.items[location->base];
    if (!base) {
        (void)fputs(location->base == HIDDEN_STATE ? "<hidden>" : "<escaped>", name);
        return;
    }
    LLVMTypeRef type = LLVMIsAAllocaInst(base)       ? LLVMGetAllocatedType(base)
                       : LLVMIsAGlobalVariable(base) ? LLVMGlobalGetValueType(base)
                                                     : NULL;
    if (!type)
        (void)fputc('*', name);
    write_value(ir, base, name);
    if (type && location->is_exact && location->low == 0 &&
        (uint64_t)location->high == sd3i_stored_size(LLVMGetModuleDataLayout(ir->module), type))
        return;
    if (location->high != INT64_MAX)
        (void)fprintf(name, "[%" PRId64 "..%" PRId64 ")", location->low, location->high);
    else if (location->low != INT64_MIN)
        (void)fprintf(name, "[%" PRId64 "..)", location->low);
    if (location->stride)
        (void)fprintf(name, "[%" PRId64 "..%" PRId64 " mod %" PRIu32 ")", location->offset,
                      location->offset + location->size, location->stride);
}

/* Of a location, or else of an SSA value. */
static bool add_member(sd3_ir *ir, const struct location *location, LLVMValueRef value)
{
    char *text = NULL;
    size_t length;
    FILE *name = open_memstream(&text, &length);
    if (!name)
        return false;
    if (location)
        write_location(ir, location, name);
    else
        write_value(ir, value, name);
    sd3_ir_location member = {.memory = location != NULL, .may = location && !location->is_exact};
    bool ok = fclose(name) == 0;
    member.name = text;
    if (ok && ARRAY_PUSH(ir->members, member))
        return true;
    free(text);
    return false;
}

static bool add_operands(sd3_ir *ir, LLVMValueRef instruction)
{
    struct index listed = {0};
    bool ok = true;
    for (unsigned i = 0; ok && i < (unsigned)LLVMGetNumOperands(instruction); i++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, i);
        if (sd3i_is_set_member(operand) && sd3i_index_get(&listed, (uintptr_t)operand) == NO_NODE)
            ok = sd3i_index_put(&listed, (uintptr_t)operand, i) && add_member(ir, NULL, operand);
    }
    free(listed.slots);
    return ok;
}

static bool add_locations(sd3_ir *ir, uint32_t instruction, bool is_write)
{
    const struct accesses *all = &ir->solved.sets.views[VIEW_ONE_CALL];
    size_t low = 0;
    for (size_t high = all->list.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (all->list.items[middle].instruction < instruction)
            low = middle + 1;
        else
            high = middle;
    }
    for (size_t i = low; i < all->list.count && all->list.items[i].instruction == instruction; i++)
        if (all->list.items[i].is_write == is_write &&
            !add_member(ir, &all->locations.items[all->list.items[i].location], NULL))
            return false;
    return true;
}

sd3_status sd3_ir_get_sets(sd3_ir *ir, uint32_t function, uint32_t instruction, sd3_ir_sets *sets)
{
    const struct body *body = body_with(ir, function, instruction);
    if (!body || !sets)
        return SD3_E_ARGUMENT;
    sd3_status status = sd3i_ir_select(ir, function, SD3_IR_NONE);
    if (status != SD3_OK)
        return status;
    sd3i_ir_forget_members(ir);
    LLVMValueRef value = body->instructions.items[instruction];
    if (!select_names(ir, body) || !ARRAY_RESERVE(ir->members, 1) || !add_operands(ir, value) ||
        !add_locations(ir, instruction, false))
        return SD3_E_MEMORY;
    size_t reads = ir->members.count;
    if ((sd3i_is_set_member(value) && !add_member(ir, NULL, value)) ||
        !add_locations(ir, instruction, true))
        return SD3_E_MEMORY;
    *sets = (sd3_ir_sets){ir->members.items, reads, ir->members.items + reads,
                          ir->members.count - reads};
    return SD3_OK;
}
