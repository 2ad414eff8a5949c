/*
 * These FunctionKernels put UTF-8 text together. Each takes the arguments of the SQL function
 * beside it.
 */
#ifndef ENGINE_TEXT_BUILDING_H
#define ENGINE_TEXT_BUILDING_H

#include "engine/functions/function.h"

/* Joins all its arguments but the NULLs. Without the trait SEES_NULLS, that is a || b. */
void text_concatenate(KernelOutput *output, const Call *call);

void text_pad_start(KernelOutput *output, const Call *call); /* lpad(text, length, fill) */
void text_pad_end(KernelOutput *output, const Call *call);   /* rpad(text, length, fill) */
void text_backwards(KernelOutput *output, const Call *call); /* reverse(text) */

#endif
