/*
 * Offers our hash join to the planner.
 *
 * The planner calls a hook for each way to join two relations, after it has added its own paths. If
 * either relation has a Parquet table in it, we add a serial path and, where workers may run, a
 * parallel one. They compete by cost, so the planner still chooses the order of the joins, which
 * side is built, and whether a nested loop with look-ups is better.
 *
 * Nothing above our node checks its clauses again. So we decline a join unless we can evaluate all
 * of them, and keep the reason for EXPLAIN VERBOSE.
 */
#ifndef FDW_JOIN_PATHS_H
#define FDW_JOIN_PATHS_H

void join_paths_install(void);

#endif
