/*
 * Decides which aggregates and group keys the engine can compute with the results that PostgreSQL
 * would give. Planning asks before it pushes an aggregation down.
 */
#ifndef FDW_AGGREGATE_CATALOG_H
#define FDW_AGGREGATE_CATALOG_H

#include "pg/host/compat.h"

#include "nodes/parsenodes.h"

#include "engine/kernels/type.h"
#include "pg/operator/operator.h"

/* Code compares kinds by their order: the minimum and the maximum must come last. */
typedef enum AggregateKind {
    AGGREGATE_UNSUPPORTED,
    AGGREGATE_COUNT,
    AGGREGATE_SUM,
    AGGREGATE_AVERAGE,
    AGGREGATE_VARIANCE, /* a variance or a standard deviation */
    AGGREGATE_PERCENTILE_CONT,
    AGGREGATE_PERCENTILE_DISC,
    AGGREGATE_MODE,
    AGGREGATE_STRING,
    AGGREGATE_ARRAY,
    AGGREGATE_MIN,
    AGGREGATE_MAX
} AggregateKind;

AggregateKind aggregate_kind_of(const Aggref *call);

/*
 * Returns true for a built-in aggregate that computes no floats. Its result does not depend on the
 * order of the rows, and its arithmetic does not overflow.
 */
bool aggregate_is_exact(const Aggref *call);

/* `column_types` has the engine's type for each attribute of the table, from attribute 1 on. */
bool can_aggregate(const Aggref *call, const ValueType *column_types);

/* Returns the aggregate's argument, or NULL for count(*). */
Expr *aggregate_argument(const Aggref *call);

/*
 * Returns true if the call's values must be freed of duplicates. DISTINCT does not matter to min
 * and max, and mode() needs it without saying so.
 */
bool aggregate_is_distinct(const Aggref *call);

/* Returns the fields of count(DISTINCT (a, b)), or NIL for any other call. */
List *aggregate_distinct_fields(const Aggref *call);

/* Returns true if the result is made from values that are held (engine/aggregate/held_values.h). */
static inline bool aggregate_holds_values(AggregateKind kind) {
    return kind >= AGGREGATE_PERCENTILE_CONT && kind < AGGREGATE_MIN;
}

/* Returns the clause that orders the argument of such a call. */
const SortGroupClause *aggregate_order(const Aggref *call);
bool aggregate_is_descending(const Aggref *call);

/* Returns the SQL operator by which GROUP BY would compare such values, or an invalid OID. */
Oid default_equality_of(const Expr *value);

/*
 * Returns true if the engine can group by `key` under the SQL operator `equality`. That needs a
 * form of the values in which equal ones have equal bytes.
 */
bool can_group_by(Expr *key, Oid equality, const ValueType *column_types);

/* Returns all that an aggregation evaluates for each row of its input. */
List *aggregate_inputs(const AggregateOperator *aggregate);

#endif
