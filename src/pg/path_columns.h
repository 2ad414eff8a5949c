/* The columns whose values come from a file's path. */
#ifndef FDW_PATH_COLUMNS_H
#define FDW_PATH_COLUMNS_H

#include "pg/table.h"
#include "storage/path_values.h"

/* Fails when a file's path does not fit the table's path_pattern. */
PathValues path_values_for(const TableOptions *options, const ListedPath *listed, Scratch *memory);

/* False when the path does not give the column. The value is in the current memory context. */
bool path_column_value(const TableColumn *column, const ListedPath *listed,
                       const PathValues *values, NullableDatum *result);

#endif
