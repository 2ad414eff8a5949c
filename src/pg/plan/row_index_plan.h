/*
 * Decides where a table gets the operator in pg/subquery/row_index_operator.h, and by which keys.
 */
#ifndef FDW_ROW_INDEX_PLAN_H
#define FDW_ROW_INDEX_PLAN_H

#include "pg/plan/table_planning.h"

/*
 * Returns true if the query may run again and again. It can tell only while paths are being made.
 */
bool query_is_rescanned(const PlannerInfo *root);

/* Returns `top`, with the operator above it if the path is one for many passes. */
Operator *with_row_index(PlannerInfo *root, const RelOptInfo *table, const Path *path,
                         ScanOperator *scan, Operator *top);

#endif
