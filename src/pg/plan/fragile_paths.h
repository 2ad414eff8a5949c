/*
 * Removes those of PostgreSQL's paths that are cheaper than ours only if an estimate is right.
 *
 * The rows of a join or a CTE are often estimated a thousand times too low. A nested loop that was
 * chosen for one row then takes minutes, where a hash join over one row would have lost a fraction
 * of a millisecond. So once we have a hash join for a relation, these go:
 *
 *   - A nested loop that reads all of its inner side for each outer row.
 *   - One that looks up rows in a Parquet table, unless its outer side is a plain table. Our join's
 *     run-time filter prunes as well as the look-ups do.
 *   - A hash join, a merge join or a grouping that costs about the same as ours. The planner would
 *     break such a tie without regard to what happens when more rows come.
 *
 * A nested loop over the index of a heap table stays.
 */
#ifndef FDW_FRAGILE_PATHS_H
#define FDW_FRAGILE_PATHS_H

#include "pg/host/compat.h"

#include "nodes/pathnodes.h"

/* Adds a path of ours for a join with keys, and remembers it for fragile_joins_remove(). */
void sturdy_join_add(RelOptInfo *join, Path *path);

/*
 * Call this each time the planner has added paths to a join of a Parquet table. A path of ours that
 * one of those has displaced is put back.
 */
void fragile_joins_remove(PlannerInfo *root, RelOptInfo *join);

/* Adds a path of ours to an upper relation, in the place of any that it ties with. */
void sturdy_path_add(RelOptInfo *rel, Path *path);

#endif
