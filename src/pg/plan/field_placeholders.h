/*
 * Has the scan of a Parquet table compute the fields that a query uses, wherever the query uses
 * them.
 *
 * PostgreSQL would have the scan give the whole nested column, and take the field only where it is
 * needed: above a join, an Append or a sort. So each such expression is wrapped in a
 * PlaceHolderVar, the planner's own means to compute something at a given table and pass it up as a
 * column. The scan's target list then shows exactly what is needed of the nested column.
 */
#ifndef FDW_FIELD_PLACEHOLDERS_H
#define FDW_FIELD_PLACEHOLDERS_H

#include "pg/host/compat.h"

#include "nodes/pathnodes.h"

/*
 * Call this for each base relation as it is made, before the query's expressions are distributed.
 */
void field_placeholders_add(PlannerInfo *root, const RelOptInfo *rel, Oid relation, bool is_parent);

#endif
