/* Plans aggregation and DISTINCT on a foreign table's columns. */
#ifndef FDW_AGGREGATE_PLAN_H
#define FDW_AGGREGATE_PLAN_H

#include "pg/scan_plan.h"

/*
 * The plan's fdw_scan_tlist has the keys, the aggregates, and last an ArrayExpr that only carries
 * the table's quals, followed by one constant. There the planner keeps their column references and
 * dependencies up to date, as it would not in fdw_private.
 */

/* The items of PLAN_DETAILS. */
typedef enum AggregateDetail {
    AGGREGATE_KEY_COUNT, /* an Integer */
    AGGREGATE_TOP_ORDER /* NIL, or OIDs: the column, the sort operator, and whether NULLs come first
                         */
} AggregateDetail;

/* The items of fdw_exprs, each a list. */
typedef enum AggregateExpressions {
    AGGREGATE_HAVING,
    AGGREGATE_LIMITS,
    AGGREGATE_PARAMETERS
} AggregateExpressions;

void aggregate_plan_add_paths(PlannerInfo *root, UpperRelationKind stage, RelOptInfo *input,
                              RelOptInfo *output, void *extra);
ForeignScan *aggregate_plan_create(PlannerInfo *root, ForeignPath *path, List *target_list);

/* Whether only each aggregate's best row matters: all are min or max, over one group. */
bool wants_only_extremes(List *keys, List *aggregates);

#endif
