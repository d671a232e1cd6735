/* A stack machine that runs the sieve of Eratosthenes from bytecode. */
#include "common.h"

#include <stdio.h>

enum opcode {
    PUSH,
    GET,
    SET,
    LOAD,
    STORE,
    ADD,
    LESS,
    JUMP,
    JUMP_IF_ZERO,
    HALT
};

enum variable {
    LIMIT,
    CANDIDATE,
    MULTIPLE,
    PRIMES,
    VARIABLES
};

struct instruction {
    enum opcode opcode;
    int operand;
};

struct machine {
    struct instruction code[64];
    int length;
    int stack[16];
    int depth;
    int variables[VARIABLES];
    int *memory;
};

static int emit(struct machine *machine, enum opcode opcode, int operand)
{
    machine->code[machine->length] = (struct instruction){opcode, operand};
    return machine->length++;
}

static void emit_increase(struct machine *machine, int variable, enum opcode by, int operand)
{
    emit(machine, GET, variable);
    emit(machine, by, operand);
    emit(machine, ADD, 0);
    emit(machine, SET, variable);
}

/* Starts a loop that runs while the variable is below the limit. Returns its jump out. */
static int emit_while(struct machine *machine, int variable)
{
    emit(machine, GET, variable);
    emit(machine, GET, LIMIT);
    emit(machine, LESS, 0);
    return emit(machine, JUMP_IF_ZERO, 0);
}

static void land_here(struct machine *machine, int jump)
{
    machine->code[jump].operand = machine->length;
}

static void compile_sieve(struct machine *machine)
{
    int candidates = machine->length;
    int done = emit_while(machine, CANDIDATE);
    emit(machine, GET, CANDIDATE);
    emit(machine, LOAD, 0);
    emit(machine, PUSH, 1);
    emit(machine, LESS, 0);
    int composite = emit(machine, JUMP_IF_ZERO, 0);
    emit_increase(machine, PRIMES, PUSH, 1);
    emit(machine, GET, CANDIDATE);
    emit(machine, SET, MULTIPLE);

    int multiples = machine->length;
    int crossed_out = emit_while(machine, MULTIPLE);
    emit(machine, PUSH, 1);
    emit(machine, GET, MULTIPLE);
    emit(machine, STORE, 0);
    emit_increase(machine, MULTIPLE, GET, CANDIDATE);
    emit(machine, JUMP, multiples);

    land_here(machine, crossed_out);
    land_here(machine, composite);
    emit_increase(machine, CANDIDATE, PUSH, 1);
    emit(machine, JUMP, candidates);
    land_here(machine, done);
    emit(machine, HALT, 0);
}

static void push(struct machine *machine, int value)
{
    machine->stack[machine->depth++] = value;
}

static int pop(struct machine *machine)
{
    return machine->stack[--machine->depth];
}

static void run(struct machine *machine)
{
    for (int next = 0;;) {
        const struct instruction *instruction = &machine->code[next++];
        switch (instruction->opcode) {
        case PUSH:
            push(machine, instruction->operand);
            break;
        case GET:
            push(machine, machine->variables[instruction->operand]);
            break;
        case SET:
            machine->variables[instruction->operand] = pop(machine);
            break;
        case LOAD:
            push(machine, machine->memory[pop(machine)]);
            break;
        case STORE: {
            int address = pop(machine);
            machine->memory[address] = pop(machine);
            break;
        }
        case ADD: {
            int right = pop(machine);
            push(machine, pop(machine) + right);
            break;
        }
        case LESS: {
            int right = pop(machine);
            push(machine, pop(machine) < right);
            break;
        }
        case JUMP:
            next = instruction->operand;
            break;
        case JUMP_IF_ZERO:
            if (pop(machine) == 0)
                next = instruction->operand;
            break;
        case HALT:
            return;
        }
    }
}

int main(int argc, char **argv)
{
    int limit = size_argument(argc, argv, 1500000);
    struct machine machine = {.variables = {[LIMIT] = limit, [CANDIDATE] = 2},
                              .memory = allocate((size_t)limit, sizeof(int))};
    compile_sieve(&machine);
    run(&machine);
    printf("%d primes\n", machine.variables[PRIMES]);
    free(machine.memory);
    return 0;
}
