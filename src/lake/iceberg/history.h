/* Chooses among the snapshots in an Iceberg table's metadata, and lists them. */
#ifndef LAKE_HISTORY_H
#define LAKE_HISTORY_H

#include "lake/iceberg/metadata_file.h"

typedef struct ChosenSnapshot {
    const Tree *snapshot; /* NULL for a table that has none yet */
    const Tree *schema;
} ChosenSnapshot;

/* The current snapshot and a branch have the current schema. Any other has that of its own time. */
ChosenSnapshot choose_snapshot(const TableRequest *request, TableMetadata metadata);

/* Implements TableFormat.list_versions. */
void list_snapshots(const TableRequest *request, ByteBuffer *versions);

/* Returns the object in the array `list` of the metadata whose member `key` is `id`, or NULL. */
const Tree *metadata_item(TableMetadata metadata, const char *list, const char *key, int64_t id);

#endif
