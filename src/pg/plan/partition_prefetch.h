/*
 * The planner surveys the partitions of a table one after another, and each remote one would wait
 * for its own round trips. So before the first of them, we make the requests of the next few side
 * by side. Each gets a store that knows the answers, or has the requests under way.
 */
#ifndef FDW_PARTITION_PREFETCH_H
#define FDW_PARTITION_PREFETCH_H

#include "pg/plan/table_planning.h"

/*
 * Call this for a table whose TablePlanning is new. If it is a remote partition, this sets
 * `early_ticket` for it, and gives some of the later ones a TablePlanning that has only that.
 */
void partitions_prefetch(PlannerInfo *root, RelOptInfo *rel);

#endif
