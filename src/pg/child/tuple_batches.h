/*
 * Gathers the tuples of any plan node into batches. This is how heap tables, subqueries and all
 * else that PostgreSQL runs enter our joins and aggregates.
 */
#ifndef FDW_TUPLE_BATCHES_H
#define FDW_TUPLE_BATCHES_H

#include "pg/expr/batch_input.h"

/* `layout` has a column for each attribute of the node's tuples. The result lives in `arena`. */
BatchInput *tuple_batches_open(PlanState *node, BatchLayout *layout, Arena *arena);

#endif
