/*
 * Plans GROUP BY and DISTINCT above anything with a Parquet table in it but that table alone: a
 * join, a partitioned table, a subquery or a CTE. The node is a Custom Scan, which takes batches
 * from its child where it can.
 */
#ifndef FDW_CHILD_AGGREGATE_PLAN_H
#define FDW_CHILD_AGGREGATE_PLAN_H

#include "pg/host/compat.h"

#include "nodes/pathnodes.h"

void child_aggregate_add_paths(PlannerInfo *root, UpperRelationKind stage, RelOptInfo *input,
                               RelOptInfo *output, void *extra);

/*
 * Call this for the final relation of any query. If it is an input of a UNION, INTERSECT or EXCEPT
 * without ALL, and most of its rows are duplicates, we remove those before they become tuples.
 */
void child_aggregate_thin_set_input(PlannerInfo *root, RelOptInfo *final);

#endif
