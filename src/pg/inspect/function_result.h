/*
 * Holds what the SQL functions that look inside files have in common: checking the arguments,
 * opening the file, and returning rows in a tuplestore.
 */
#ifndef FDW_FUNCTION_RESULT_H
#define FDW_FUNCTION_RESULT_H

#include "pg/host/compat.h"

#include "nodes/execnodes.h"

#include "parquet/metadata/footer.h"
#include "storage/listing/store_paths.h"

/*
 * Rows are built a column at a time, in order. result_start() makes `row_context` the current
 * memory context, and it is reset after each row. Whatever must last longer belongs in `arena`.
 */
typedef struct FunctionResult {
    ReturnSetInfo *set;
    const char *path; /* from the first argument; NULL when that is NULL, and there are no rows */
    ListedPath file;
    Store *store;
    Arena *arena; /* lasts until result_finish() */
    MemoryContext caller, row_context;
    Datum *values;
    bool *nulls;
    int next_column;
} FunctionResult;

/* Checks the caller's privileges on the path and, in the last argument, the server. */
FunctionResult result_start(FunctionCallInfo fcinfo);

/*
 * Works like result_start(), for a first argument that is like the option filename. It leaves
 * `file` unset, and `arena` as the current memory context.
 */
FunctionResult result_start_for_files(FunctionCallInfo fcinfo);

/* Starts the rows of a function that reads no file, and looks at no argument. */
FunctionResult result_start_rows(FunctionCallInfo fcinfo);

Source *result_open_file(const FunctionResult *result);

/* Each adds one column. The last column of a row adds the row. */
void result_add(FunctionResult *result, Datum value);
void result_add_null(FunctionResult *result);
void result_add_optional(FunctionResult *result, OptionalInt value);
/* A NULL pointer, or absent bytes, give NULL. */
void result_add_text(FunctionResult *result, const char *text);
void result_add_path(FunctionResult *result, const char *path);
void result_add_bytes(FunctionResult *result, Bytes bytes);

Datum result_finish(FunctionResult *result);

#endif
