/* Offers our node for a join of rows with a lateral unnest() of one of their arrays. */
#ifndef FDW_UNNEST_PATHS_H
#define FDW_UNNEST_PATHS_H

#include "pg/host/compat.h"

#include "nodes/pathnodes.h"

/* Returns false if the join is not one that the node can do. `clauses` are its RestrictInfos. */
bool unnest_add_paths(PlannerInfo *root, RelOptInfo *result, RelOptInfo *outer, RelOptInfo *inner,
                      JoinType type, List *clauses);

#endif
