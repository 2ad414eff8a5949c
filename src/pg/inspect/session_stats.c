/* Gives the one row of the view parquet_session_stats. */
#include "pg/inspect/function_result.h"

#include "base/activity.h"

SQL_FUNCTION(parquet_fdw_session_stats);
Datum parquet_fdw_session_stats(PG_FUNCTION_ARGS) {
    FunctionResult result = result_start_rows(fcinfo);
    for (Activity activity = 0; activity < ACTIVITIES; activity++)
        result_add(&result, activity == ACTIVITY_WAIT_MICROS
                                ? Float8GetDatum((double)process_activity[activity] / 1000)
                                : Int64GetDatum(process_activity[activity]));
    return result_finish(&result);
}
