/*
 * These FunctionKernels divide and round decimals. A result that does not fit the call's type is
 * deferred, as is a division by zero.
 */
#ifndef ENGINE_DECIMAL_DIVISION_H
#define ENGINE_DECIMAL_DIVISION_H

#include "engine/functions/function.h"

typedef enum RoundingMode {
    ROUND_DOWN,
    ROUND_UP,
    ROUND_TOWARD_ZERO,
    ROUND_TO_NEAREST
} RoundingMode;

typedef struct Rounding {
    RoundingMode mode;
    int digits; /* after the point; a negative number rounds to tens, hundreds and so on */
} Rounding;

/*
 * Computes a / b. PostgreSQL chooses the digits of each quotient by the sizes of its operands, so
 * the call's type must be loose.
 */
void decimal_divide(KernelOutput *output, const Call *call);

/*
 * Rounds its one argument, or the quotient of its two, as the Rounding in `setting` says. Rounding
 * a quotient at once spares its many digits, which seldom fit in 64 bits.
 */
void decimal_round(KernelOutput *output, const Call *call);

/* Returns whether decimal_round() can scale operands of these types. */
bool decimal_can_round(ValueType dividend, ValueType divisor, int digits);

/* In these two, the decimal arguments must have one scale. */
void decimal_modulo(KernelOutput *output, const Call *call); /* a % b */
void decimal_bucket(KernelOutput *output, const Call *call); /* width_bucket(x, low, high, n) */

#endif
