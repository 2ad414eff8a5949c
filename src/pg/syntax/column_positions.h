/*
 * Rewrites the column references of expressions. A node that reads other nodes knows their columns
 * by position, as Vars whose `varno` is INDEX_VAR.
 */
#ifndef FDW_COLUMN_POSITIONS_H
#define FDW_COLUMN_POSITIONS_H

#include "pg/host/compat.h"

#include "nodes/primnodes.h"

/* Returns a reference to the column at `position`, which counts from 1, with the type of `like`. */
Expr *column_at(int position, const Expr *like);

/* Returns the column that an expression is, perhaps under another type's name; or else NULL. */
const Var *as_plain_column(const Expr *expr);

/*
 * Returns the position in `columns` of a Var or a PlaceHolderVar, or 0 if it is not there. It does
 * not matter which outer joins may have made either one NULL.
 */
int position_of_column(List *columns, const Expr *column);

/* Returns a copy that refers to `columns` by position, or NULL if it needs some other column. */
Expr *with_column_positions(Expr *expr, List *columns);

/*
 * Returns a copy in which each reference by position is replaced by that element of `values`.
 * Returns NULL if such an element is.
 */
Expr *with_columns_replaced(Expr *expr, List *values);

#endif
