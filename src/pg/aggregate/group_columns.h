/* Turns a query's group keys and aggregates into the engine's keys and accumulators. */
#ifndef FDW_GROUP_COLUMNS_H
#define FDW_GROUP_COLUMNS_H

#include "engine/aggregate/aggregation.h"
#include "pg/aggregate/aggregate_catalog.h"
#include "pg/aggregate/aggregate_state.h"
#include "pg/expr/pass.h"

typedef struct GroupColumn {
    const Aggref *call; /* NULL for a key */
    AggregateKind kind;
    /*
     * The index of the aggregate's accumulator. A key has one only if equal values can differ, as
     * 1.0 and 1.00 do, and it keeps the first value seen. Other keys have ABSENT.
     */
    int accumulator;
    int squares; /* the accumulator of an exact variance's squares */
    int64 shift; /* for a sum, a constant that is part of each value but not of the accumulator's */
    bool is_by_value; /* for a key: its type is passed by value */
    StateFunctions functions;
    struct HeldResult *held; /* made when first needed, if the aggregate holds values */
} GroupColumn;

typedef struct GroupColumns {
    Pass *pass;
    AggregationSetup setup; /* with keys and accumulators filled in */
    GroupColumn *columns;   /* the keys, and then the aggregates */
    List *sources; /* for each accumulator, the argument and the filter that it came from */
} GroupColumns;

/* Returns a settled node whose values have equal bytes exactly when those of `key` are equal. */
BatchExpr *group_key_of(Pass *pass, Expr *key);

/* This is the engine's SpecialKey. */
int64_t special_key(const BatchExpr *key, uint32_t row);

/* The result lives in the pass's memory. */
GroupColumns *group_columns_for(Pass *pass, List *keys, List *aggregates);

#endif
