#include "pg/estimate/attempt.h"

#include "utils/memutils.h"

bool attempt(TrappedWork *work, void *argument) {
    if (!subtransactions_are_possible())
        return false;
    MemoryContext context =
        AllocSetContextCreate(CurrentMemoryContext, "parquet_fdw estimate", ALLOCSET_DEFAULT_SIZES);
    MemoryContext caller = MemoryContextSwitchTo(context);
    const ErrorData *error = trap_error_in_subtransaction(work, argument);
    bool succeeded = !error;
    if (error)
        ereport(DEBUG1, errmsg_internal("parquet_fdw gave up an estimate: %s", error->message));
    MemoryContextSwitchTo(caller);
    MemoryContextDelete(context);
    return succeeded;
}
