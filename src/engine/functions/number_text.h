/* These FunctionKernels turn numbers into text and back, as their types' input and output do. */
#ifndef ENGINE_NUMBER_TEXT_H
#define ENGINE_NUMBER_TEXT_H

#include "engine/functions/function.h"

/* Writes an integer, a decimal, or a boolean as true or false. */
void number_as_text(KernelOutput *output, const Call *call);

/*
 * Reads an integer, a float8 or a loose decimal. Only digits with a minus sign and a point are
 * understood, and any other form is deferred.
 */
void number_of_text(KernelOutput *output, const Call *call);

#endif
