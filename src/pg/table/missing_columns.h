/* Does what the option missing_columns says about a column that files lack. */
#ifndef FDW_MISSING_COLUMNS_H
#define FDW_MISSING_COLUMNS_H

#include "pg/table/file_list.h"
#include "pg/table/table.h"

/* Fails if the table allows no file to lack the column, and else prepares the warning's hint. */
void note_missing_column(Table *table, int column, const Schema *schema, const char *file);

/*
 * Warns of each column that no file has, if the table asks for that. A query may have read only
 * files from before the column was added, so this first looks for it in a sample of the others.
 *
 * `files` are those of the scan, and `literal_paths` is as for file_list_from(). `is_cut_short`
 * says that the scan stopped before its end, as under a LIMIT.
 */
void warn_of_missing_columns(Table *table, const FileList *files, const PathList *literal_paths,
                             bool is_cut_short);

#endif
