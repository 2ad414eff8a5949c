/* Gives the files of an Iceberg table their partitions, each by the spec of its own manifest. */
#ifndef LAKE_ICEBERG_PARTITIONS_H
#define LAKE_ICEBERG_PARTITIONS_H

#include "lake/iceberg/metadata_file.h"

typedef struct SpecField {
    int32_t id; /* of its value in a manifest */
    PartitionValue blank;
} SpecField;

typedef struct PartitionSpec {
    int64_t id;
    SpecField *fields;
    int count;
    bool divides; /* it has a field other than void */
} PartitionSpec;

PartitionSpec partition_spec_of(TableMetadata metadata, int64_t id, const TableSchema *schema,
                                Scratch *memory);

typedef struct IcebergPartitions {
    TableSnapshot *snapshot;
    BytesMap by_values;
    ByteBuffer key;
    Scratch scratch;
} IcebergPartitions;

IcebergPartitions iceberg_partitions_for(TableSnapshot *snapshot, Arena *arena);

/* Files get the same partition if they have the same spec and values. `file` is for messages. */
FilePartition *iceberg_partition_of(IcebergPartitions *partitions, const PartitionSpec *spec,
                                    const Tree *values, const char *file);

#endif
