/*
 * Keeps the snapshots of Delta Lake and Iceberg tables between the statements of one backend, up to
 * parquet_fdw.snapshot_cache_size.
 *
 * A memory context can hold a snapshot. The snapshot then lasts as long as that context, even if
 * the cache drops it. A statement holds those that it reads, and so sees one version of each table.
 */
#ifndef FDW_SNAPSHOT_CACHE_H
#define FDW_SNAPSHOT_CACHE_H

#include "pg/host/compat.h"

#include "lake/formats/formats.h"

/*
 * Returns the snapshot that the request asks for now, and reads it if need be. `key` must tell the
 * request from any that could give another result, or that has other rights.
 */
TableSnapshot *snapshot_cache_get(const TableRequest *request, const char *key,
                                  MemoryContext holder);

/* Returns the snapshot of this key that the context holds, or NULL. */
TableSnapshot *snapshot_held_by(MemoryContext holder, const char *key);

/* The snapshot must be from snapshot_cache_get(). */
void snapshot_hold(const TableSnapshot *snapshot, MemoryContext holder);

/* Returns the format that a cached snapshot found at this path, or FORMAT_AUTO. */
FormatName snapshot_cache_format_at(const char *path);

#endif
