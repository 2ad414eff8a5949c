/* Makes the expression that gives the word of a join's key; see engine/kernels/key_words.h. */
#ifndef FDW_JOIN_WORDS_H
#define FDW_JOIN_WORDS_H

#include "pg/expr/pass.h"

/* Returns a settled node, none of whose results is deferred. */
BatchExpr *settled_word_of(Pass *pass, Expr *key);

/* Returns the word of a value that is not NULL. */
int64_t word_of_constant(const Const *value, Scratch *memory);

#endif
