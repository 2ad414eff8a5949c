/*
 * Puts PostgreSQL's Memoize node on top of a correlated subquery that reads a Parquet table and
 * gives few rows. The subquery then runs once for each value that it is asked about, and not once
 * for each outer row. Memoize stays within work_mem, by forgetting the results used longest ago.
 */
#ifndef FDW_REMEMBERED_RESULTS_H
#define FDW_REMEMBERED_RESULTS_H

#include "pg/host/compat.h"

#include "nodes/pathnodes.h"

/* Call this for the final relation of any query. */
void remember_results(PlannerInfo *root, RelOptInfo *final);

#endif
