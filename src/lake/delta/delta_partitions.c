#include "lake/delta/delta_partitions.h"

#include "base/calendar.h"
#include "base/letter_case.h"
#include "base/trees/json.h"
#include "lake/snapshot/plain_values.h"

#define ESCAPE_START "\\u00"
#define ESCAPE_BYTES 6

DeltaPartitions delta_partitions_for(TableSnapshot *snapshot, Arena *arena) {
    return (DeltaPartitions){snapshot, bytes_map_in(arena), buffer_in(arena), buffer_in(arena)};
}

const FilePartition *delta_partition_of(DeltaPartitions *partitions, const Tree *values) {
    partitions->text.size = 0;
    json_write(values ? values : &(Tree){TREE_OBJECT}, &partitions->text);
    MapEntry *entry = bytes_map_enter(&partitions->by_values,
                                      (Bytes){partitions->text.data, partitions->text.size});
    if (!entry->pointer) {
        entry->pointer = snapshot_add_partition(partitions->snapshot, 0);
        *BUFFER_PUSH(&partitions->entries, MapEntry *) = entry;
    }
    return entry->pointer;
}

/* Spark writes binary as the text that it spells. deltalake escapes each byte once more, as \u00ff.
 */
static Bytes binary_of(Bytes text, Scratch *memory) {
    uint8_t *bytes = scratch_alloc(memory, text.size / ESCAPE_BYTES);
    for (size_t at = 0; at < text.size; at += ESCAPE_BYTES) {
        Bytes escape = bytes_after(text, at);
        Bytes byte =
            escape.size >= ESCAPE_BYTES && bytes_start_with(escape, bytes_of_string(ESCAPE_START))
                ? bytes_of_hexadecimal((Bytes){escape.data + strlen(ESCAPE_START), 2}, memory)
                : (Bytes){0};
        if (byte.size != 1)
            return scratch_copy(memory, text);
        bytes[at / ESCAPE_BYTES] = *byte.data;
    }
    return (Bytes){bytes, text.size / ESCAPE_BYTES};
}

static Bytes plain_of_value(const SchemaNode *field, Bytes text, const TableRequest *request,
                            Scratch *memory) {
    Moment moment;
    if (field->physical == PHYSICAL_BYTE_ARRAY && field->meaning.kind == LOGICAL_NONE)
        return binary_of(text, memory);
    Bytes plain = plain_of_text(field, text, memory);
    bool is_local =
        plain.data && field->meaning.is_utc && moment_parse(text, &moment) && !moment.has_zone;
    return is_local && request->partition_time_to_utc
               ? plain_of_integer(
                     field,
                     request->partition_time_to_utc(request->partition_zone, load_i64(plain.data)),
                     memory)
               : plain;
}

static PartitionValue value_of(TableSnapshot *snapshot, const SchemaNode *field, const Tree *values,
                               const TableRequest *request, const char *file) {
    PartitionValue result = {(int)(field - snapshot->schema.footer.schema.nodes),
                             TRANSFORM_IDENTITY};
    FOR_EACH_IN_TREE (value, values) {
        if (!caseless_equal(value->name, notes_of(&snapshot->schema, field)->stored_name) ||
            value->kind == TREE_NULL)
            continue;
        Bytes text = tree_expect(value, TREE_STRING, "partitionValues", file)->bytes;
        /* The protocol makes an empty string NULL, whatever the type. */
        if (text.size > 0 &&
            !(result.value = plain_of_value(field, text, request, &snapshot->memory)).data)
            host_fail(FAIL_CORRUPT, place_of_file(file),
                      "partition column \"%s\" has the invalid value \"%.*s\"",
                      (const char *)field->name.data, SHOWN(text));
    }
    return result;
}

void delta_partitions_finish(DeltaPartitions *partitions, const Tree *columns,
                             const TableRequest *request, const char *file) {
    TableSnapshot *snapshot = partitions->snapshot;
    Schema *schema = &snapshot->schema.footer.schema;
    const SchemaNode **fields =
        ARENA_NEW(partitions->text.arena, const SchemaNode *, tree_count(columns));
    int count = 0;
    if (tree_count(columns) > schema->nodes->child_count)
        host_fail(FAIL_CORRUPT, place_of_file(file),
                  "there are more partition columns than columns");
    FOR_EACH_IN_TREE (column, columns) {
        Bytes name = tree_expect(column, TREE_STRING, "partitionColumns", file)->bytes;
        const SchemaNode *field = fields[count++] =
            schema_find_child(schema, schema->nodes, name, place_of_file(file));
        if (!field || !node_is_leaf(field))
            host_fail(FAIL_CORRUPT, place_of_file(file),
                      "the schema has no scalar for partition column \"%.*s\"", SHOWN(name));
    }
    for (size_t i = 0; i < BUFFER_COUNT(&partitions->entries, MapEntry *); i++) {
        const MapEntry *entry = BUFFER_ITEMS(&partitions->entries, MapEntry *)[i];
        FilePartition *partition = entry->pointer;
        host_poll();
        scratch_reset(&snapshot->scratch);
        const Tree *values = json_parse((Bytes){entry->key, entry->key_size}, "partitionValues",
                                        file, &snapshot->scratch);
        partition->values = SCRATCH_ARRAY(&snapshot->memory, PartitionValue, count);
        for (; partition->value_count < count; partition->value_count++)
            partition->values[partition->value_count] =
                value_of(snapshot, fields[partition->value_count], values, request, file);
    }
}
