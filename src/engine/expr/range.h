/*
 * Works out which values an expression can have over some rows, given only the ranges of their
 * columns. Pruning uses it to prove from statistics that a filter is never true. A range may be
 * wider than the truth, but never narrower.
 */
#ifndef ENGINE_RANGE_H
#define ENGINE_RANGE_H

#include "engine/expr/expr.h"

/* A superset of the values that occur. Booleans are the integers 0 and 1. */
typedef struct ValueRange {
    bool may_be_null;
    bool may_be_nan;
    bool may_be_ordinary; /* neither NULL nor NaN; the bounds apply only to such values */
    bool has_min, has_max;
    Scalar min, max;
} ValueRange;

typedef struct RangeContext {
    const ValueRange *columns; /* indexed by column */
    TimeZone *zone;
    Scratch *scratch;
} RangeContext;

ValueRange range_of_anything(ValueType type);
ValueRange range_of_cell(Cell cell, ValueType type);

/*
 * Returns the range of a function of which we know only that it is NULL exactly when its argument
 * is.
 */
ValueRange range_without_bounds(ValueRange argument, ValueType type);

ValueRange range_of_cast(ValueRange range, ValueType from, ValueType to, TimeZone *zone,
                         Scratch *scratch);

ValueRange expr_range(const BatchExpr *expr, const RangeContext *context);

/* Returns whether the range of an EXPR_FUNCTION follows from that of its first argument. */
bool expr_is_monotonic(const BatchExpr *function);

static inline bool range_may_be_true(ValueRange range) {
    return range.may_be_ordinary && (!range.has_max || range.max.integer);
}

#endif
