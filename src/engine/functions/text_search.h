/*
 * These FunctionKernels look for one UTF-8 text in another, under a collation in which equal
 * strings have equal bytes. Each takes the arguments of the SQL function beside it.
 */
#ifndef ENGINE_TEXT_SEARCH_H
#define ENGINE_TEXT_SEARCH_H

#include "engine/functions/function.h"

void text_positions(KernelOutput *output, const Call *call); /* strpos(text, part) */
void text_fields(KernelOutput *output, const Call *call);    /* split_part(text, delimiter, n) */
void text_replace(KernelOutput *output, const Call *call);   /* replace(text, from, to) */

#endif
