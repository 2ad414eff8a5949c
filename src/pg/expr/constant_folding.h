/*
 * Evaluates the parts of an expression that are the same for every row, ahead of the scan. Kernels
 * and pruning need constants, so "day >= $1" or "t > now() - interval '1 day'" is folded before it
 * is translated. That happens in planning, and again as each pass starts.
 *
 * The difficulty is that folding must not raise an error that PostgreSQL would not. It evaluates a
 * qual only for rows that passed the earlier ones, and an arm of CASE only when that is chosen. So
 * the caller states the expression's Reach, and a part without columns is treated as follows:
 *
 *   - A pure computation is always tried, since its error can be caught without a subtransaction.
 *     If it fails, it stays as it is, and PostgreSQL raises the error if a row gets there.
 *   - Anything else, such as a user's function or a subquery that has not run, is evaluated only
 *     where PostgreSQL is certain to evaluate it. Its errors end the query.
 *   - A parameter is replaced by its value if KnownParameters includes its kind.
 *
 * A part that is not folded costs only speed: it has no kernel, so PostgreSQL evaluates it row by
 * row. A scan can find out that a qual is reached, and then fold it again; see scan/first_row.h.
 */
#ifndef FDW_CONSTANT_FOLDING_H
#define FDW_CONSTANT_FOLDING_H

#include "pg/host/compat.h"

#include "nodes/execnodes.h"

/* Which parameters have values that may be folded in. Each level includes those before it. */
typedef enum KnownParameters {
    NO_PARAMETERS,     /* while planning */
    CLIENT_PARAMETERS, /* $1 and so on, which hold for a whole execution */
    ALL_PARAMETERS     /* also those of joins and subqueries, which hold for one pass */
} KnownParameters;

/* Says how sure it is that PostgreSQL would evaluate an expression. */
typedef enum Reach {
    REACH_CERTAIN,
    REACH_IF_ROW_PASSES, /* a qual, which is evaluated once a row has passed those before it */
    REACH_UNCERTAIN
} Reach;

/*
 * Returns a copy of a repeatable expression with those parts as constants. Whatever `reach` is, the
 * arguments of CASE, OR and the like count as REACH_UNCERTAIN.
 */
Expr *fold_constants(Expr *expr, KnownParameters known, Reach reach, ExprContext *evaluation);

/* Returns true if a qual has a part, such as a subquery, that only REACH_CERTAIN would fold. */
bool has_part_that_needs_reach(Expr *folded, ExprContext *evaluation);

bool has_parameter(Expr *expr);

/*
 * Returns true if the expression calls only built-in functions that hold no locks or other
 * resources, so that its errors can safely be caught.
 */
bool is_pure_computation(Expr *expr);

/*
 * Evaluates a pure computation, and returns false if it raises an error. An error with an outside
 * cause, such as a cancelled query, is thrown again.
 */
bool try_evaluate(ExprState *state, ExprContext *evaluation, NullableDatum *result);

/*
 * Returns true if we may evaluate the expression for a row at any time, and any number of times. It
 * must have nothing volatile, no subplan or aggregate, and no columns but the table's plain ones.
 * While planning, the placeholder of a field counts as the expression that it holds.
 */
bool is_repeatable(Expr *expr);

#endif
