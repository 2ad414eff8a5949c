/*
 * Copies a snapshot to another process, with only the files that a scan has kept. So a parallel
 * worker sees its leader's version of the table, and does not read the log.
 */
#ifndef LAKE_SNAPSHOT_COPY_H
#define LAKE_SNAPSHOT_COPY_H

#include "lake/snapshot/snapshot.h"
#include "storage/listing/store_paths.h"

/* Appends all of the snapshot but its methods. Each of the files must be one of its own. */
void snapshot_pack(const TableSnapshot *snapshot, const ListedPath *files, int count,
                   ByteBuffer *out);

/* The bytes are trusted, and must last as long as the result. It has the files in the same order.
 */
TableSnapshot *snapshot_unpack(const uint8_t *packed, const SnapshotMethods *methods, Arena *arena);

#endif
