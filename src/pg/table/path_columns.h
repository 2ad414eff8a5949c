/*
 * Makes the Datums of columns whose values come from a file's path: from a directory's name, or for
 * a column with source 'filename' from the whole path.
 */
#ifndef FDW_PATH_COLUMNS_H
#define FDW_PATH_COLUMNS_H

#include "pg/table/table.h"
#include "storage/listing/path_values.h"

/* Returns the values in a path. Fails when a file's path does not fit the table's path_pattern. */
PathValues path_values_for(const TableOptions *options, const ListedPath *listed, Scratch *memory);

/*
 * Parses a directory's value as a built-in type, which need not be its column's. Returns false when
 * the text is not valid for that type.
 */
bool path_text_as(SqlType type, Bytes text, NullableDatum *result);

/* Returns the value in the path that belongs to the column, or NULL. */
const PathValue *path_value_for(const TableColumn *column, const PathValues *values);

/*
 * Makes the column's Datum, in the current memory context. Returns false when the path does not
 * give the column. If the column is screened, a value that does not fit is NULL, and `*misfit` is
 * set to its error.
 */
bool path_column_value(const TableColumn *column, const ListedPath *listed,
                       const PathValues *values, NullableDatum *result, ErrorData **misfit);

#endif
