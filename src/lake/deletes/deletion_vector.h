/* Reads a deletion vector: a bitmap of one data file's deleted rows. Both formats store it alike.
 */
#ifndef LAKE_DELETION_VECTOR_H
#define LAKE_DELETION_VECTOR_H

#include "base/row_bitmap.h"
#include "lake/deletes/delete_cache.h"
#include "lake/snapshot/snapshot.h"

/* A vector in a file has its length before it, and a checksum after it. */
#define VECTOR_FRAME_BYTES 8

/* `rows` must be empty. Fails unless the checksum and the number of rows are as stated. */
void deletion_vector_read(const DataFile *file, DeleteCache *cache, RowBitmap *rows,
                          Scratch *memory);

/* Decodes Z85, in which Delta Lake's log has bytes. The result has no data if the text is not
 * valid. */
Bytes z85_decode(Bytes text, Scratch *memory);

#endif
