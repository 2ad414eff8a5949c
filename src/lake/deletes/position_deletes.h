/* Reads Iceberg's position delete files, whose rows each name a data file and a row of it. */
#ifndef LAKE_POSITION_DELETES_H
#define LAKE_POSITION_DELETES_H

#include "base/row_bitmap.h"
#include "lake/deletes/delete_cache.h"
#include "lake/snapshot/snapshot.h"

/* Adds the rows of `file` that `deletes` names. `is_shared` says that it may serve other files too.
 */
void position_deletes_read(const DeleteFile *deletes, bool is_shared, const DataFile *file,
                           DeleteCache *cache, RowBitmap *rows);

#endif
