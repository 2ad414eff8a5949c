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
 *   - A hash join or a merge join that costs about the same as ours. The planner would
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

/*
 * Adds a path of ours for a grouping, in the place of PostgreSQL's. Ours is quicker on the same
 * input, though the planner's figures for its own do not show that. A grouping of presorted rows
 * stays if it gives its first rows much sooner, and that is of use.
 */
void sturdy_grouping_add(RelOptInfo *rel, Path *ours);

#endif
