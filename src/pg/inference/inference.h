/*
 * Works out a table's columns from its files and their paths. It serves IMPORT FOREIGN SCHEMA,
 * import_parquet(), CREATE FOREIGN TABLE with an empty column list, parquet_refresh() and
 * parquet_peek().
 *
 * It reads the footers of an evenly spread sample of the files, and then the paths of all of them.
 * The table gets every column that any of those has, in the order of first appearance. Names that
 * differ only in case are one column, unless a single file has both.
 *
 * With flatten_structs, each field of a struct is a column in its place, under its dotted name.
 *
 * A column's type is one that holds the values of all sampled files (see common_type()). The
 * evidence counts in this order:
 *
 *   1. files that have rows;
 *   2. the values in directories' names (see path_types.h);
 *   3. files without rows, whose writers had to guess the types.
 *
 * A column of which nothing is known is text.
 */
#ifndef FDW_INFERENCE_H
#define FDW_INFERENCE_H

#include "pg/inference/type_conflicts.h"
#include "pg/table/file_list.h"

#define MOST_INFERRED_FILES 128

typedef struct InferredColumn {
    Bytes name; /* as the files have it, in UTF-8 */
    SqlType type;
    int place;        /* among the columns of a file that has it; ABSENT if only paths do */
    bool needs_place; /* some file repeats the name */
    List *sightings;  /* of TypeSighting, from the files that have rows */
} InferredColumn;

typedef struct InferredTable {
    List *columns;       /* of InferredColumn */
    List *invalid_files; /* the ErrorData of each, among those that were sampled */
    bool has_valid_file;
} InferredTable;

InferredTable infer_table(Store *store, const TableOptions *options, const FileList *files,
                          int most_files);

/* Warns of each invalid file if they are skipped, and otherwise raises the error of the first. */
void report_invalid_files(const InferredTable *table, bool are_skipped);

#endif
