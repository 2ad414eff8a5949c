/*
 * These FunctionKernels count and cut the characters of UTF-8 text. Each takes the arguments of the
 * SQL function beside it. A part points into the bytes of its whole.
 */
#ifndef ENGINE_TEXT_PARTS_H
#define ENGINE_TEXT_PARTS_H

#include "engine/functions/function.h"

void text_lengths(KernelOutput *output, const Call *call); /* length(text) */
void text_sizes(KernelOutput *output, const Call *call);   /* octet_length(text) */
void text_starts(KernelOutput *output, const Call *call);  /* left(text, count) */
void text_ends(KernelOutput *output, const Call *call);    /* right(text, count) */
void text_middles(KernelOutput *output, const Call *call); /* substr(text, start [, count]) */

void text_trim_start(KernelOutput *output, const Call *call); /* ltrim(text [, characters]) */
void text_trim_end(KernelOutput *output, const Call *call);   /* rtrim(text [, characters]) */
void text_trim(KernelOutput *output, const Call *call);       /* btrim(text [, characters]) */

#endif
