/*
 * Makes a group key of a numeric that may not fit the engine's scaled integers, as a quotient or a
 * column without a declared scale may not. The key is a string of bytes: those of the scaled
 * integer where the number fits, and otherwise a longer one that holds the numeric itself.
 */
#ifndef FDW_NUMBER_KEYS_H
#define FDW_NUMBER_KEYS_H

#include "pg/expr/pass.h"

/*
 * Takes and returns a settled node. The keys have equal bytes exactly when the numbers are equal.
 */
BatchExpr *number_key_of(Pass *pass, BatchExpr *number);

#endif
