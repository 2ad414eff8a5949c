/*
 * Translates expressions on fields of nested columns into kernels on a layout's FieldColumns. Each
 * function returns NULL if the expression is no such thing, or the layout lacks a field for it.
 */
#ifndef FDW_FIELD_CALLS_H
#define FDW_FIELD_CALLS_H

#include "pg/expr/translator.h"

/* Returns the column that has exactly the expression's values, which is a path or a cast of one. */
BatchExpr *translate_as_field(Translator *translator, const Expr *expr);

/* Also translates the tests of fields, and their lengths. */
BatchExpr *translate_on_fields(Translator *translator, const Expr *expr);

/* Returns the column that has the elements of an array, as ListViews. */
BatchExpr *translate_as_list(Translator *translator, const Expr *array);

#endif
