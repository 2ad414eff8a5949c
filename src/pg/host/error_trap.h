/*
 * Catches the error of a piece of work, for callers that may go on without its result.
 *
 * Each function returns the error, in the caller's memory context, or NULL if there was none. A
 * caller passes any error that it did not expect to ReThrowError(). One that is meant to stop the
 * query, such as a cancellation, is never returned.
 */
#ifndef FDW_ERROR_TRAP_H
#define FDW_ERROR_TRAP_H

#include "pg/host/compat.h"

typedef void TrappedWork(void *argument);

/*
 * Nothing is rolled back here. So a caller may go on only after an error that left no lock or pin
 * behind: one of our own, or one that a built-in function raised about a value.
 */
ErrorData *trap_error(TrappedWork *work, void *argument);

/*
 * Serves any work, a user's functions too. Where subtransactions are not possible, it runs the work
 * and catches nothing.
 */
ErrorData *trap_error_in_subtransaction(TrappedWork *work, void *argument);

/* Returns false in parallel mode. */
bool subtransactions_are_possible(void);

#endif
