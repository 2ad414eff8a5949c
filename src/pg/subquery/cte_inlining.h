/*
 * PostgreSQL computes a CTE that is used twice once, in full, and stores its tuples. Often each use
 * wants a small part of it, such as one year. So we plan the CTE's query again for a use, with that
 * use's quals, and read it as a subquery if that costs less than the use's share of the stored one.
 * It then prunes, gives batches and runs in workers as any subquery does.
 *
 * No answer may change. So the CTE must not be declared MATERIALIZED, and must give the same rows
 * each time. A qual goes into it only if neither the qual nor a column that it uses can raise an
 * error, since it may then run before the CTE's own quals.
 */
#ifndef FDW_CTE_INLINING_H
#define FDW_CTE_INLINING_H

#include "pg/host/compat.h"

#include "nodes/pathnodes.h"

/* Call this for the relation of a CTE, once it has its path. It may become that of a subquery. */
void cte_inline_if_cheaper(PlannerInfo *root, RelOptInfo *rel, RangeTblEntry *entry);

#endif
