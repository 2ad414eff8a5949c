/*
 * Works out a table's columns from its files and their paths. It serves IMPORT FOREIGN SCHEMA,
 * import_parquet(), and CREATE FOREIGN TABLE with an empty column list.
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
 *
 * Names are cut to the length of an identifier and made unique. Where the result would not find the
 * file's column, the definition gets the options column_name and column_index. A file outside the
 * sample, or one that is added later, may have a wider type than was inferred. So a numeric or date
 * column gets the option inferred_as, which makes a scan fail rather than round a value.
 */
#ifndef FDW_INFERENCE_H
#define FDW_INFERENCE_H

#include "pg/table/file_list.h"

/* Returns a list of column definitions as SQL text, such as: "Vendor ID" integer */
List *infer_column_definitions(Store *store, const TableOptions *options, const FileList *files);

/* Fails when there were no files, or there are more columns than a table can have. */
void require_usable_columns(List *definitions, const FileList *files);

/*
 * Returns `name` cut to an identifier's length, with _2, _3 and so on added for as long as
 * `is_taken` returns true.
 */
char *unique_identifier(const char *name, bool (*is_taken)(const char *name, void *context),
                        void *context);

#endif
