/*
 * These FunctionKernels pass over NULLs, and keep the first of equal values. All their arguments
 * must have the form and the scale of the result.
 */
#ifndef ENGINE_GREATEST_H
#define ENGINE_GREATEST_H

#include "engine/functions/function.h"

void greatest_value(KernelOutput *output, const Call *call);
void least_value(KernelOutput *output, const Call *call);

#endif
