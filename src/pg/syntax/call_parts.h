/* Takes PostgreSQL's calls and constants apart, whichever kind of node has them. */
#ifndef FDW_CALL_PARTS_H
#define FDW_CALL_PARTS_H

#include "pg/host/compat.h"

#include "nodes/primnodes.h"

#include "engine/functions/function.h"

/* A call of a function, or of the SQL operator that stands for it. */
typedef struct SqlCall {
    Oid function;
    List *args;
    Oid result_type;
    Oid collation;
    Function kernel; /* from the table in function_table.c; may be empty */
} SqlCall;

/* The result has no function unless the expression is a call. */
SqlCall call_of_expression(const Expr *expr);

/* Returns the expression as a constant that is not NULL, or else NULL. */
static inline const Const *as_known_value(const Expr *expr) {
    return IsA(expr, Const) && !((const Const *)expr)->constisnull ? (const Const *)expr : NULL;
}

/* Returns a Const for each element of an array that is not NULL. */
List *elements_of_constant(const Const *array);

#endif
