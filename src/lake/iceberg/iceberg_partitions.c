#include "lake/iceberg/iceberg_partitions.h"

#include <stdlib.h>

#include "lake/iceberg/history.h"
#include "lake/snapshot/plain_values.h"

/* The first version of the format may leave the ids of a spec's fields to count from here. */
#define FIRST_PARTITION_FIELD_ID 1000

static PartitionValue transform_named(const char *name) {
    static const char *const names[] = {
        [TRANSFORM_IDENTITY] = "identity",  [TRANSFORM_BUCKET] = "bucket[",
        [TRANSFORM_TRUNCATE] = "truncate[", [TRANSFORM_YEAR] = "year",
        [TRANSFORM_MONTH] = "month",        [TRANSFORM_DAY] = "day",
        [TRANSFORM_HOUR] = "hour"};
    for (Transform transform = TRANSFORM_IDENTITY; transform <= TRANSFORM_HOUR; transform++) {
        size_t size = strlen(names[transform]);
        if (strncmp(name, names[transform], size) != 0)
            continue;
        char *end = (char *)name + size;
        long parameter = name[size - 1] == '[' ? strtol(name + size, &end, 10) : 1;
        if (parameter > 0 && parameter <= INT32_MAX &&
            strcmp(end, name[size - 1] == '[' ? "]" : "") == 0)
            return (PartitionValue){0, transform, (int32_t)parameter};
    }
    return (PartitionValue){0};
}

static SpecField spec_field_of(const Tree *field, int place, const TableSchema *schema,
                               const char *file, Scratch *memory) {
    const Tree *id = tree_find(field, bytes_of_string("field-id")),
               *source = tree_find(field, bytes_of_string("source-id")),
               *sources = tree_optional(field, "source-ids", TREE_ARRAY, file);
    source = !source && tree_count(sources) == 1 ? sources->first : source;
    /* The source may have been dropped, or be later than the snapshot's schema. */
    const SchemaNode *node =
        source ? table_schema_field(schema, tree_id(source, "source-id", file)) : NULL;
    SpecField result = {id ? tree_id(id, "field-id", file) : FIRST_PARTITION_FIELD_ID + place};
    if (node && node_is_scalar(node)) {
        result.blank =
            transform_named((const char *)scratch_copy(
                                memory, tree_required(field, "transform", TREE_STRING, file)->bytes)
                                .data);
        result.blank.field = (int)(node - schema->footer.schema.nodes);
    }
    return result;
}

PartitionSpec partition_spec_of(TableMetadata metadata, int64_t id, const TableSchema *schema,
                                Scratch *memory) {
    const char *file = metadata.file;
    const Tree *fields =
        tree_find(metadata.tree, bytes_of_string("partition-specs"))
            ? tree_required(tree_expect(metadata_item(metadata, "partition-specs", "spec-id", id),
                                        TREE_OBJECT, "a manifest's partition spec", file),
                            "fields", TREE_ARRAY, file)
            : tree_required(metadata.tree, "partition-spec", TREE_ARRAY, file);
    PartitionSpec spec = {id, SCRATCH_ARRAY(memory, SpecField, tree_count(fields))};
    FOR_EACH_IN_TREE (field, fields) {
        host_poll();
        spec.fields[spec.count] = spec_field_of(field, spec.count, schema, file, memory);
        spec.divides |=
            !bytes_are(tree_required(field, "transform", TREE_STRING, file)->bytes, "void");
        spec.count++;
    }
    return spec;
}

IcebergPartitions iceberg_partitions_for(TableSnapshot *snapshot, Arena *arena) {
    return (IcebergPartitions){snapshot, bytes_map_in(arena), buffer_in(arena), scratch_in(arena)};
}

/* A value is found by its id, or by its place if the manifest's fields have none. */
static const Tree *value_for(const PartitionSpec *spec, int place, const Tree *values,
                             const char *file) {
    int at = 0;
    FOR_EACH_IN_TREE (value, values) {
        if (value->id == ABSENT ? at == place : value->id == spec->fields[place].id)
            return value;
        at++;
    }
    host_fail(FAIL_CORRUPT, place_of_file(file), "a file lacks its value of partition field %d",
              spec->fields[place].id);
}

static Bytes plain_of_avro(const SchemaNode *field, const Tree *value, Scratch *memory) {
    Int128 number;
    if (field->meaning.kind != LOGICAL_DECIMAL || value->kind != TREE_STRING)
        return plain_of_tree(field, value, memory);
    return integer_of_plain(field, value->bytes, &number) ? plain_of_integer(field, number, memory)
                                                          : (Bytes){0};
}

/* A value of a transform that we do not use only has to tell its partition from the others. */
static Bytes bytes_of_value(const TableSnapshot *snapshot, PartitionValue blank, const Tree *value,
                            const char *file, Scratch *memory) {
    static const SchemaNode integer = {.physical = PHYSICAL_INT32};
    if (value->kind == TREE_NULL)
        return (Bytes){0};
    if (blank.transform == TRANSFORM_NONE)
        return value->kind == TREE_STRING
                   ? value->bytes
                   : (Bytes){(const uint8_t *)&value->integer, sizeof value->integer};
    const SchemaNode *field = &snapshot->schema.footer.schema.nodes[blank.field];
    bool has_own_type =
        blank.transform == TRANSFORM_IDENTITY || blank.transform == TRANSFORM_TRUNCATE;
    Bytes plain = plain_of_avro(has_own_type ? field : &integer, value, memory);
    if (!plain.data)
        host_fail(FAIL_CORRUPT, place_of_file(file), "a partition value does not suit field \"%s\"",
                  (const char *)field->name.data);
    return plain;
}

FilePartition *iceberg_partition_of(IcebergPartitions *partitions, const PartitionSpec *spec,
                                    const Tree *values, const char *file) {
    TableSnapshot *snapshot = partitions->snapshot;
    ByteBuffer *key = &partitions->key;
    scratch_reset(&partitions->scratch);
    Bytes *parts = SCRATCH_ARRAY(&partitions->scratch, Bytes, spec->count);
    key->size = 0;
    buffer_append(key, &spec->id, sizeof spec->id);
    for (int i = 0; i < spec->count; i++) {
        parts[i] = bytes_of_value(snapshot, spec->fields[i].blank, value_for(spec, i, values, file),
                                  file, &partitions->scratch);
        buffer_append(key, &(int32_t){parts[i].data ? (int32_t)parts[i].size : ABSENT},
                      sizeof(int32_t));
        if (parts[i].data)
            buffer_append(key, parts[i].data, parts[i].size);
    }
    MapEntry *entry = bytes_map_enter(&partitions->by_values, (Bytes){key->data, key->size});
    if (entry->pointer)
        return entry->pointer;
    FilePartition *partition = entry->pointer = snapshot_add_partition(snapshot, spec->count);
    for (int i = 0; i < spec->count; i++) {
        partition->values[i] = spec->fields[i].blank;
        partition->values[i].value =
            parts[i].data ? scratch_copy(&snapshot->memory, parts[i]) : parts[i];
    }
    return partition;
}
