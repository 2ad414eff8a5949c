/*
 * These kernels do arithmetic with the same results as PostgreSQL. A row that overflows or divides
 * by zero is deferred.
 */
#ifndef ENGINE_ARITHMETIC_H
#define ENGINE_ARITHMETIC_H

#include "engine/kernels/type.h"

typedef enum Operation {
    OPERATION_ADD,
    OPERATION_SUBTRACT,
    OPERATION_MULTIPLY,
    OPERATION_DIVIDE,
    OPERATION_MODULO
} Operation;

typedef struct Operand {
    ValueType type;
    Vector vector;    /* flat */
    bool is_constant; /* all rows are known to be the same */
} Operand;

/*
 * Integers have all five operations, floats the first four and decimals the first three. Decimals
 * that are added must have the result's scale. A date or timestamp may move by an integer, and
 * two of them have a difference in days or microseconds.
 */
Vector arithmetic_apply(Operation operation, ValueType result, const Operand *a, const Operand *b,
                        uint32_t count, Scratch *scratch);

#endif
