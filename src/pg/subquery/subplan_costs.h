/*
 * Corrects what the planner charges for the correlated subqueries that read a Parquet table. It
 * expects a whole scan for each outer row, where there will be an index or a hash table. So large a
 * cost hides the differences between all other choices, and makes the server compile the query.
 */
#ifndef FDW_SUBPLAN_COSTS_H
#define FDW_SUBPLAN_COSTS_H

#include "pg/host/compat.h"

#include "nodes/pathnodes.h"

/* Changes the SubPlans in the expression. Doing so again changes nothing. */
void subplan_costs_correct(PlannerInfo *root, Node *expr);

#endif
