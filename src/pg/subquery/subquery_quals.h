/*
 * Replaces the quals in a WHERE whose subqueries PostgreSQL would run once for each row, or would
 * search from end to end for each row:
 *
 *   - A correlated aggregate becomes a join with its groups; see grouped_subquery.h.
 *   - NOT IN becomes an anti join, which knows the rules for NULL.
 *   - Any other IN whose values are too many for PostgreSQL's hash table becomes a look-up of each
 *     value, which the index of a rescanned table can answer.
 *
 * This happens as the planner makes the relations of a query. By then it has planned the
 * subqueries, which has loaded us, and it has not yet looked at the quals or the joins.
 */
#ifndef FDW_SUBQUERY_QUALS_H
#define FDW_SUBQUERY_QUALS_H

#include "pg/host/compat.h"

#include "nodes/pathnodes.h"

/* Call this while the planner makes the relation of the table at `index`. */
void subquery_quals_replace(PlannerInfo *root, int index);

#endif
