/* Gathers all the ways in which a data file's rows can be deleted into one bitmap. */
#ifndef LAKE_DELETED_ROWS_H
#define LAKE_DELETED_ROWS_H

#include "base/row_bitmap.h"
#include "lake/deletes/delete_cache.h"

bool data_file_may_have_deletes(const DataFile *file);

/* Starts the requests for the deletes that only this file has. */
void deleted_rows_announce(const DataFile *file, DeleteCache *cache);

/* `row_count` is from the file's footer. The result is in `arena`. */
RowBitmap deleted_rows_read(const DataFile *file, int64_t row_count, DeleteCache *cache,
                            Arena *arena);

#endif
