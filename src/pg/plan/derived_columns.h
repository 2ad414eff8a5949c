/*
 * Estimates how many values a column of a derived relation has: a CTE, a subquery that groups or
 * combines queries, a UNION ALL, or a partitioned table that has not been analysed. PostgreSQL has
 * no statistics for those, and would take each column to have 200 values.
 *
 * Only that count is passed on, and never a value, so nothing can leak through a view.
 */
#ifndef FDW_DERIVED_COLUMNS_H
#define FDW_DERIVED_COLUMNS_H

#include "pg/host/compat.h"

#include "nodes/pathnodes.h"

/* Returns 0 if it is unknown, PostgreSQL can tell by itself, or no Parquet table is involved. */
double derived_column_values(PlannerInfo *root, RelOptInfo *rel, AttrNumber attribute);

/*
 * Does the same for an expression about a Parquet table, or about a table that has such children.
 */
double derived_expression_values(PlannerInfo *root, RelOptInfo *rel, Node *expr);

#endif
