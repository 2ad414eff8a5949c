/*
 * Runs work that only improves an estimate. It may read pages and compute values that the query
 * itself would never reach, so its errors must not end the query.
 */
#ifndef FDW_ATTEMPT_H
#define FDW_ATTEMPT_H

#include "pg/host/error_trap.h"

/*
 * Calls `work` in a subtransaction and a temporary memory context. Returns false if it raised an
 * error, or if no subtransaction is possible.
 */
bool attempt(TrappedWork *work, void *argument);

#endif
