/* Evaluates the parts of an expression that are the same for every row, ahead of the scan. */
#ifndef FDW_CONSTANTS_H
#define FDW_CONSTANTS_H

#include "pg/compat.h"

#include "nodes/execnodes.h"

typedef enum KnownParameters {
    NO_PARAMETERS,     /* while planning */
    CLIENT_PARAMETERS, /* $1 and so on, which hold for a whole execution */
    ALL_PARAMETERS     /* also those of joins and subqueries, which hold for one pass */
} KnownParameters;

/*
 * A copy with those parts as constants. A part that PostgreSQL might never reach, such as an arm
 * of CASE or OR, is left alone unless trying it is harmless. `is_guarded` says so of the whole.
 */
Expr *fold_constants(Expr *expr, KnownParameters known, bool is_guarded, ExprContext *evaluation);

/* Whether only built-in functions that hold no locks or other resources take part. */
bool is_pure_computation(Expr *expr);

/* Evaluates a pure computation. False when it raises an error about a value. */
bool try_evaluate(ExprState *state, ExprContext *evaluation, NullableDatum *result);

/* Whether we may evaluate it for a row at any time: nothing volatile, and only plain columns. */
bool is_repeatable(Expr *expr);

#endif
