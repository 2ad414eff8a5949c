/*
 * Plans the pushdown of aggregation and DISTINCT into the scan of one foreign table.
 *
 * PostgreSQL calls aggregate_plan_add_paths() for each upper relation. We offer paths when its
 * input is a single table or partition, at three stages:
 *
 *   - GROUP BY or plain aggregates, with HAVING. The node gives finished groups.
 *   - SELECT DISTINCT, which is a grouping without aggregates.
 *   - The partial aggregation of one partition, when other partitions may have rows of the same
 *     groups. The node gives transition states, for PostgreSQL to combine.
 *
 * pushed_aggregation.h decides whether we can compute the keys and aggregates. There is a serial
 * path and, where workers may run, a parallel one. If one of them wins, aggregate_plan_create()
 * builds the chain of operators.
 */
#ifndef FDW_AGGREGATE_PLAN_H
#define FDW_AGGREGATE_PLAN_H

#include "pg/plan/scan_plan.h"

void aggregate_plan_add_paths(PlannerInfo *root, UpperRelationKind stage, RelOptInfo *input,
                              RelOptInfo *output, void *extra);
ForeignScan *aggregate_plan_create(PlannerInfo *root, ForeignPath *path, List *target_list);

#endif
