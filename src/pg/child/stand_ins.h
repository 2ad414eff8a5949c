/*
 * A stand-in is an operator that does the work of one of PostgreSQL's nodes, on batches. So rows
 * need not become tuples on their way from the partitions of a table, or from a subquery, to a join
 * or an aggregate of ours. The node stays in the plan. It is started, rescanned, explained and
 * ended as usual, and is only never asked for a tuple.
 *
 * A stand-in has no `node` in its OperatorState. Its `settled_layout` is NULL if nothing below
 * gives batches, and it then only passes run-time filters on.
 */
#ifndef FDW_STAND_INS_H
#define FDW_STAND_INS_H

#include "pg/child/child_plan.h"

/* Returns NULL unless the node is an Append, a Subquery Scan or a Result that has a child. */
OperatorState *stand_in_for(PlanState *node, OperatorFinder find_operator);

#endif
