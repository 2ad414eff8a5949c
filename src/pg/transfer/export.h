/* Writes a query's rows as Parquet, for parquet_export() and COPY TO. */
#ifndef FDW_EXPORT_H
#define FDW_EXPORT_H

#include "pg/transfer/query_runner.h"
#include "pg/write/dataset_writer.h"

typedef struct Export {
    Statement query;
    CommandOptions options;
    Oid relation; /* that the progress report names; may be invalid */
    uint64 row_count;
} Export;

/* Checks the privileges, and returns the published files. The caller releases the set. */
DraftSet *export_to_path(Export *export, const char *path);

void export_to_stream(Export *export, Sink *stream);

/*
 * Returns the members of a jsonb object as a list of DefElem. A list of names becomes their text.
 */
List *definitions_of_json(NullableDatum options);

/* Returns a function's result, which has a row for each file of the set. `set` may be NULL. */
Datum return_files(FunctionCallInfo fcinfo, const DraftSet *set);

#endif
