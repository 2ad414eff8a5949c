/*
 * Reads past files that are empty, unfinished or not Parquet. Such a file gets a footer without
 * columns or rows, so that nothing further on needs to know of it.
 *
 * Only faults that every query would meet count. A damaged page or chunk stays an error, since a
 * query that does not read it would keep the file, and so disagree with one that does.
 */
#ifndef FDW_INVALID_FILES_H
#define FDW_INVALID_FILES_H

#include "pg/store/server_store.h"

/*
 * Works like store_read_footer(). If `defect` is not NULL, it is set to the error that an invalid
 * file would have raised, or to NULL for a valid file.
 */
Footer *footer_unless_invalid(Store *store, Source *source, ColumnChoice choice,
                              ErrorData **defect);

void warn_of_skipped_file(const ErrorData *defect);

#endif
