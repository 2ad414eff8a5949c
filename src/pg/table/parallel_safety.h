/*
 * Decides whether parallel workers may read a table. Reading can run functions that the query does
 * not mention, and that the planner therefore has not checked: casts, domain checks, input
 * functions and the server's key function.
 */
#ifndef FDW_PARALLEL_SAFETY_H
#define FDW_PARALLEL_SAFETY_H

#include "pg/host/compat.h"

#include "nodes/pathnodes.h"
#include "nodes/plannodes.h"

/* Tells whether these attributes' domain checks, casts and input functions are parallel safe. */
bool columns_are_parallel_safe(Oid relation, List *attributes);

/* Returns true unless the table's server has a key function that workers may not run. */
bool keys_are_parallel_safe(PlannerInfo *root, Oid relation);

/*
 * A PARALLEL UNSAFE key function may not run even in the leader of a parallel query, and on_error
 * cannot catch the errors of a user's types there. Another table may have made the plan parallel.
 * This then makes the whole plan run without workers.
 */
void avoid_parallel_mode(PlannedStmt *plan, Oid relation, List *attributes);

#endif
