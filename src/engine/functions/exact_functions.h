/*
 * These FunctionKernels compute on integers and decimals, without dividing. Each takes the
 * arguments of the SQL function or SQL operator beside it.
 */
#ifndef ENGINE_EXACT_FUNCTIONS_H
#define ENGINE_EXACT_FUNCTIONS_H

#include "engine/functions/function.h"

void exact_magnitude(KernelOutput *output, const Call *call);  /* abs(x), of the type of x */
void exact_sign(KernelOutput *output, const Call *call);       /* sign(x), of a narrow type */
void bits_and(KernelOutput *output, const Call *call);         /* a & b */
void bits_or(KernelOutput *output, const Call *call);          /* a | b */
void bits_xor(KernelOutput *output, const Call *call);         /* a # b */
void bits_shift_right(KernelOutput *output, const Call *call); /* a >> b */

/* Gives the bytes of a decimal's scaled integer, which are equal exactly when the numbers are. */
void exact_as_bytes(KernelOutput *output, const Call *call);

#endif
