/*
 * Keeps the counts and bounds of a manifest's entry in a few bytes, and decodes those of one field.
 * Each is kept as its kind, its field's id, and then a number or counted bytes.
 */
#ifndef LAKE_ICEBERG_STATISTICS_H
#define LAKE_ICEBERG_STATISTICS_H

#include "lake/snapshot/snapshot.h"

/* Appends those of a data_file record. */
void iceberg_pack_statistics(const Tree *data_file, ByteBuffer *out);

/* Implements SnapshotMethods.read_statistics. */
void iceberg_read_statistics(const DataFile *file, const SchemaNode *field, Statistics *statistics,
                             Scratch *scratch);

/* Returns a field's value in one of a data_file's maps, or NULL. */
const Tree *statistic_of(const Tree *data_file, const char *map, int64_t field_id);

#endif
