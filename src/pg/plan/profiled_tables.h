/*
 * Finds the profile of a Parquet table from the planner's relation, for hooks that see any table.
 */
#ifndef FDW_PROFILED_TABLES_H
#define FDW_PROFILED_TABLES_H

#include "pg/plan/table_planning.h"

/* Starts the profile of a table that has just been surveyed. */
void profile_table(PlannerInfo *root, RelOptInfo *rel);

/* Returns NULL unless `rel`, which may be NULL, is a Parquet table that has been surveyed. */
TableProfile *profile_of_rel(const RelOptInfo *rel);

#endif
