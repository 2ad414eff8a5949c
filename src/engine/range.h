/* What an expression can be over some rows, given only what their columns can be. */
#ifndef ENGINE_RANGE_H
#define ENGINE_RANGE_H

#include "engine/expr.h"

/* A superset of the values that occur. A boolean is a range of integers. */
typedef struct ValueRange {
    bool may_be_null;
    bool may_be_nan;
    bool may_be_ordinary; /* the bounds apply to these values alone */
    bool has_min, has_max;
    Scalar min, max;
} ValueRange;

typedef struct RangeContext {
    const ValueRange *columns;
    TimeZone *zone;
    Scratch *scratch;
} RangeContext;

ValueRange range_of_anything(ValueType type);
ValueRange range_of_cell(Cell cell, ValueType type);

/* Of a column that is bound to a leaf, in a chunk or a page. */
ValueRange range_of_statistics(const Statistics *statistics, const ColumnBinding *binding,
                               ValueType type, TimeZone *zone, Scratch *scratch);

ValueRange range_of_cast(ValueRange range, ValueType from, ValueType to, TimeZone *zone,
                         Scratch *scratch);

ValueRange expr_range(const BatchExpr *expr, const RangeContext *context);

static inline bool range_may_be_true(ValueRange range) {
    return range.may_be_ordinary && (!range.has_max || range.max.integer);
}

#endif
