/*
 * These FunctionKernels compute on floats. Each takes the arguments of the SQL function beside it.
 */
#ifndef ENGINE_FLOAT_FUNCTIONS_H
#define ENGINE_FLOAT_FUNCTIONS_H

#include "engine/functions/function.h"

void float_floor(KernelOutput *output, const Call *call);       /* floor(x) */
void float_ceiling(KernelOutput *output, const Call *call);     /* ceil(x) */
void float_round(KernelOutput *output, const Call *call);       /* round(x) */
void float_truncate(KernelOutput *output, const Call *call);    /* trunc(x) */
void float_magnitude(KernelOutput *output, const Call *call);   /* abs(x) */
void float_sign(KernelOutput *output, const Call *call);        /* sign(x) */
void float_square_root(KernelOutput *output, const Call *call); /* sqrt(x) */
void float_ln(KernelOutput *output, const Call *call);          /* ln(x) */
void float_log10(KernelOutput *output, const Call *call);       /* log(x) */
void float_exp(KernelOutput *output, const Call *call);         /* exp(x) */
void float_power(KernelOutput *output, const Call *call);       /* power(x, y) */
void float_bucket(KernelOutput *output, const Call *call);      /* width_bucket(x, low, high, n) */

/*
 * Casts to a wide, loose decimal. As in PostgreSQL, only the digits that a float always has count.
 */
void float_as_decimal(KernelOutput *output, const Call *call);

/* Gives its argument, and defers one that has a fraction. */
void float_if_whole(KernelOutput *output, const Call *call);

#endif
