/*
 * Decides whether we can compute a query's GROUP BY or DISTINCT, and what that costs. It serves
 * both aggregate_plan.c, whose input is a table, and child_aggregate_plan.c, whose input is another
 * node.
 *
 * It is all or nothing: aggregate/aggregate_catalog.h must accept every key and aggregate.
 * Otherwise we add no path, and PostgreSQL aggregates tuples.
 */
#ifndef FDW_PUSHED_AGGREGATION_H
#define FDW_PUSHED_AGGREGATION_H

#include "pg/operator/operator.h"

#include "nodes/pathnodes.h"

#include "engine/kernels/type.h"

typedef struct PushedAggregation {
    /* The caller sets these. */
    const Path *child; /* NULL if the input is a table */
    const ValueType
        *column_types; /* for each attribute of the table, or each column of the child */

    PathTarget *target;
    List *target_list; /* in which the clauses of the query find their expressions */
    AggregateOperator aggregate;
    TopNOperator *top_groups; /* may be NULL */
} PushedAggregation;

/*
 * Fills in the rest for one of the planner's stages. `extra` is what the planner passes for that.
 * Returns NULL, or else the reason why we cannot compute it.
 */
const char *aggregation_choose(PushedAggregation *pushed, PlannerInfo *root,
                               UpperRelationKind stage, const RelOptInfo *output,
                               const GroupPathExtraData *extra);

/* Works like aggregation_choose(), for removing the duplicates from rows of `target`. */
bool aggregation_choose_distinct(PushedAggregation *pushed, PathTarget *target);

/* These cover all processes together. */
typedef struct AggregationEstimate {
    double rows;
    Cost cost; /* without reading the input or making tuples */
} AggregationEstimate;

/* `input_rows` is the input's size, of which only `read_rows` get to the aggregation. */
AggregationEstimate aggregation_estimate(const PushedAggregation *pushed, PlannerInfo *root,
                                         double input_rows, double read_rows);

/*
 * Adds a parallel path that gives `rows` in all. The workers exchange their groups and finish them,
 * so it needs only a Gather above it, and no Finalize step.
 */
void aggregation_add_parallel_path(PlannerInfo *root, UpperRelationKind stage, RelOptInfo *output,
                                   Path *partial, double rows);

/* Puts the operators on top of `input`, and returns the topmost. */
Operator *aggregation_over(PushedAggregation *pushed, Operator *input);

#endif
