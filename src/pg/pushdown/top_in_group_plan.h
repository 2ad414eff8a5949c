/*
 * Plans a node that drops most rows before the sort of a DISTINCT ON, or of a window whose
 * row_number(), rank() or dense_rank() the query above keeps below some limit.
 *
 * PostgreSQL's own plan for the sort and what follows it stays as it is. We copy that path, and put
 * our node at its bottom, below a Gather where workers may run.
 */
#ifndef FDW_TOP_IN_GROUP_PLAN_H
#define FDW_TOP_IN_GROUP_PLAN_H

#include "pg/host/compat.h"

#include "nodes/pathnodes.h"

/* Call this for the upper relation of a DISTINCT ON. */
void top_in_group_for_distinct(PlannerInfo *root, RelOptInfo *output);

/* Call this for a subquery, once it has its paths. The limit is among the quals of `rel`. */
void top_in_group_for_window(RelOptInfo *rel);

#endif
