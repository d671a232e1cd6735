/* lifter.h - turns instructions into nodes. */
#ifndef SD3_BINARY_VALUES_LIFTER_H
#define SD3_BINARY_VALUES_LIFTER_H

#include "tracers/binary/values/dataflow.h"

struct lifter {
    struct dataflow *flow;
    struct conventions *conventions;
    unsigned depth; /* So many levels of callees may still be read. */
    uint32_t *held; /* The node in each location. */
    uint32_t block;
    uint32_t instruction;
    struct decoded decoded;
};

/* A node of the current instruction. */
uint32_t emit(struct lifter *lifter, struct node node, const struct input *inputs, size_t count);
/* It reads `node.size` bytes of each input. */
uint32_t emit_unary(struct lifter *lifter, struct node node, uint32_t input);
uint32_t emit_binary(struct lifter *lifter, struct node node, uint32_t left, uint32_t right);
uint32_t emit_constant(struct lifter *lifter, int64_t value, uint8_t size);
uint32_t emit_copy(struct lifter *lifter, uint32_t input, uint8_t size);
uint32_t emit_merge(struct lifter *lifter, uint32_t low, uint8_t size, uint32_t rest);
uint32_t emit_operator(struct lifter *lifter, sd3_operator op, uint8_t size, uint32_t left,
                       uint32_t right);

/* NO_INDEX for a register that holds no value of the program's. */
uint32_t location_of(ZydisRegister name);
void assign(struct lifter *lifter, uint32_t location, uint32_t node);

/* Of the current instruction's operands. A vector register is read and written whole. */
uint8_t operand_size(const struct lifter *lifter, unsigned operand);
uint32_t address_of(struct lifter *lifter, unsigned operand);
uint32_t read_operand(struct lifter *lifter, unsigned operand);
void write_operand(struct lifter *lifter, unsigned operand, uint32_t node);
bool are_same_register(const struct lifter *lifter, unsigned first, unsigned second);

void lift_instruction(struct lifter *lifter);
/* False if it is none of the vector instructions whose meaning matters. */
bool lift_vector_instruction(struct lifter *lifter);
/* What the unwinder hands to the current block, if that is a landing pad. */
void lift_block_start(struct lifter *lifter);
/* The call, tail call or return that ends the current block, if one does. */
void lift_block_end(struct lifter *lifter);

#endif
