/*
 * Translates the SQL operators and functions that have kernels. Only built-in ones are recognised,
 * so a user's function of the same name is never mistaken for one.
 */
#ifndef FDW_TRANSLATE_CALL_H
#define FDW_TRANSLATE_CALL_H

#include "pg/expr/translator.h"

/* Each returns NULL when there is no kernel. */
BatchExpr *translate_operator(Translator *translator, OpExpr *call);
BatchExpr *translate_array_operator(Translator *translator, ScalarArrayOpExpr *call);
BatchExpr *translate_row_comparison(Translator *translator, const RowCompareExpr *rows);
BatchExpr *translate_function(Translator *translator, FuncExpr *call);

/* Compares operands that are already translated. */
BatchExpr *translate_compared(Translator *translator, Comparison comparison, Oid collation,
                              BatchExpr *a, BatchExpr *b);

/* Returns what a built-in comparison operator tests, or 0 for any other SQL operator. */
Comparison comparison_of_operator(Oid operator);

#endif
