#include "pg/host/error_trap.h"

#include "access/xact.h"
#include "utils/resowner.h"

static bool must_stop_query(int code) {
    return ERRCODE_TO_CATEGORY(code) == ERRCODE_OPERATOR_INTERVENTION ||
           ERRCODE_TO_CATEGORY(code) == ERRCODE_TRANSACTION_ROLLBACK ||
           code == ERRCODE_LOCK_NOT_AVAILABLE;
}

static ErrorData *catch_any_error(TrappedWork *work, void *argument) {
    MemoryContext caller = CurrentMemoryContext;
    ErrorData *volatile error = NULL;
    PG_TRY();
    { work(argument); }
    PG_CATCH();
    {
        MemoryContextSwitchTo(caller);
        error = CopyErrorData();
        FlushErrorState();
    }
    PG_END_TRY();
    MemoryContextSwitchTo(caller);
    return error;
}

static ErrorData *unless_it_stops_query(ErrorData *error) {
    if (error && must_stop_query(error->sqlerrcode))
        ReThrowError(error);
    return error;
}

ErrorData *trap_error(TrappedWork *work, void *argument) {
    return unless_it_stops_query(catch_any_error(work, argument));
}

bool subtransactions_are_possible(void) {
    return !IsInParallelMode();
}

ErrorData *trap_error_in_subtransaction(TrappedWork *work, void *argument) {
    MemoryContext caller = CurrentMemoryContext;
    ResourceOwner owner = CurrentResourceOwner;
    if (!subtransactions_are_possible()) {
        work(argument);
        MemoryContextSwitchTo(caller);
        return NULL;
    }
    BeginInternalSubTransaction(NULL);
    MemoryContextSwitchTo(caller);
    ErrorData *error = catch_any_error(work, argument);
    if (error)
        RollbackAndReleaseCurrentSubTransaction();
    else
        ReleaseCurrentSubTransaction();
    MemoryContextSwitchTo(caller);
    CurrentResourceOwner = owner;
    return unless_it_stops_query(error);
}
