/*
 * Gives a Delta Lake table's files their partitions. The log is read from its end, so the types of
 * the partition values are known only after the files. Until then each distinct set stays text.
 */
#ifndef LAKE_DELTA_PARTITIONS_H
#define LAKE_DELTA_PARTITIONS_H

#include "lake/snapshot/table_format.h"

typedef struct DeltaPartitions {
    TableSnapshot *snapshot;
    BytesMap by_values; /* from the values as a JSON object to a FilePartition */
    ByteBuffer entries; /* of MapEntry *, in the order of their first use */
    ByteBuffer text;
} DeltaPartitions;

DeltaPartitions delta_partitions_for(TableSnapshot *snapshot, Arena *arena);

/* `values` is the partitionValues of a file, and may be NULL. */
const FilePartition *delta_partition_of(DeltaPartitions *partitions, const Tree *values);

/* Parses the values, once the snapshot has its schema. `columns` is the table's partitionColumns.
 */
void delta_partitions_finish(DeltaPartitions *partitions, const Tree *columns,
                             const TableRequest *request, const char *file);

#endif
