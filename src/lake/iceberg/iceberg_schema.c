#include "lake/iceberg/iceberg_schema.h"

#include "base/trees/json.h"
#include "lake/snapshot/plain_values.h"

static const ScalarType TYPES[] = {
    {"boolean", PHYSICAL_BOOLEAN},
    {"int", PHYSICAL_INT32},
    {"long", PHYSICAL_INT64},
    {"float", PHYSICAL_FLOAT},
    {"double", PHYSICAL_DOUBLE},
    {"string", PHYSICAL_BYTE_ARRAY, {LOGICAL_STRING}},
    {"binary", PHYSICAL_BYTE_ARRAY},
    {"uuid", PHYSICAL_FIXED_BYTES, {LOGICAL_UUID}, 16},
    {"date", PHYSICAL_INT32, {LOGICAL_DATE}},
    {"time", PHYSICAL_INT64, {LOGICAL_TIME, UNIT_MICROS}},
    {"timestamp", PHYSICAL_INT64, {LOGICAL_TIMESTAMP, UNIT_MICROS}},
    {"timestamptz", PHYSICAL_INT64, {LOGICAL_TIMESTAMP, UNIT_MICROS, .is_utc = true}},
    {"timestamp_ns", PHYSICAL_INT64, {LOGICAL_TIMESTAMP, UNIT_NANOS}},
    {"timestamptz_ns", PHYSICAL_INT64, {LOGICAL_TIMESTAMP, UNIT_NANOS, .is_utc = true}},
    {"geometry", PHYSICAL_BYTE_ARRAY, {LOGICAL_GEOMETRY}},
    {"geography", PHYSICAL_BYTE_ARRAY, {LOGICAL_GEOGRAPHY, .edge_algorithm = ABSENT}},
    {"unknown", PHYSICAL_INT32, {LOGICAL_ALWAYS_NULL}},
    {NULL}};

/* The schema text is the schema, and then the name mapping if there is one. */
void iceberg_set_schema(TableSnapshot *snapshot, const Tree *schema, TableMetadata metadata) {
    Bytes mapping =
        tree_string_or_none(tree_optional(metadata.tree, "properties", TREE_OBJECT, metadata.file),
                            "schema.name-mapping.default", metadata.file);
    ByteBuffer text = buffer_in(snapshot->memory.arena);
    json_write(schema, &text);
    buffer_append(&text, mapping.data, mapping.size);
    snapshot_set_schema(snapshot, (Bytes){text.data, text.size}, metadata.file);
    buffer_release(&text);
}

/* The length of a fixed, and a geometry's coordinate system, make no difference to reading. */
static Bytes without_parameters(Bytes type) {
    if (bytes_start_with(type, bytes_of_string("fixed[")))
        return bytes_of_string("binary");
    const uint8_t *bracket =
        bytes_start_with(type, bytes_of_string("geo")) ? memchr(type.data, '(', type.size) : NULL;
    return bracket ? (Bytes){type.data, (size_t)(bracket - type.data)} : type;
}

static void set_default(SchemaBuilder *builder, size_t index, const Tree *value) {
    const SchemaNode *field = &BUFFER_ITEMS(&builder->nodes, SchemaNode)[index];
    if (!node_is_leaf(field)) {
        BUFFER_ITEMS(&builder->notes, FieldNotes)[index].default_value = bytes_of_string("");
        return;
    }
    bool is_binary =
        field->physical == PHYSICAL_BYTE_ARRAY && field->meaning.kind != LOGICAL_STRING;
    Bytes plain = is_binary && value->kind == TREE_STRING
                      ? bytes_of_hexadecimal(value->bytes, builder->memory)
                      : plain_of_tree(field, value, builder->memory);
    if (!plain.data)
        host_fail(FAIL_CORRUPT, place_of_file(builder->file),
                  "field \"%s\" has an invalid initial-default", (const char *)field->name.data);
    BUFFER_ITEMS(&builder->notes, FieldNotes)[index].default_value = plain;
}

static void add_type(SchemaBuilder *builder, FieldName name, const Tree *type);

static void add_struct(SchemaBuilder *builder, FieldName name, const Tree *type) {
    const char *file = builder->file;
    const Tree *fields = tree_required(type, "fields", TREE_ARRAY, file);
    schema_add_struct(builder, name, tree_count(fields));
    FOR_EACH_IN_TREE (field, fields) {
        size_t index = BUFFER_COUNT(&builder->nodes, SchemaNode);
        const Tree *value = tree_find(field, bytes_of_string("initial-default"));
        add_type(builder,
                 (FieldName){tree_required(field, "name", TREE_STRING, file)->bytes,
                             tree_id(tree_find(field, bytes_of_string("id")), "id", file)},
                 tree_find(field, bytes_of_string("type")));
        if (value)
            set_default(builder, index, value);
    }
}

static void add_part(SchemaBuilder *builder, const Tree *type, const char *member) {
    add_type(builder, (FieldName){bytes_of_string(member), ABSENT},
             tree_find(type, bytes_of_string(member)));
}

static void add_type(SchemaBuilder *builder, FieldName name, const Tree *type) {
    Bytes kind = type && type->kind == TREE_STRING
                     ? type->bytes
                     : tree_required(type, "type", TREE_STRING, builder->file)->bytes;
    if (bytes_are(kind, "struct")) {
        add_struct(builder, name, type);
    } else if (bytes_are(kind, "list")) {
        schema_add_collection(builder, name, LOGICAL_LIST);
        add_part(builder, type, "element");
    } else if (bytes_are(kind, "map")) {
        schema_add_collection(builder, name, LOGICAL_MAP);
        add_part(builder, type, "key");
        add_part(builder, type, "value");
    } else {
        schema_add_named(builder, name, without_parameters(kind), TYPES);
    }
}

void iceberg_parse_schema(TableSnapshot *snapshot, const char *file) {
    Bytes text = snapshot->schema_text;
    SchemaBuilder builder = schema_builder_in(&snapshot->memory, file);
    add_struct(&builder, (FieldName){.id = ABSENT}, json_take(&text, &snapshot->scratch));
    schema_builder_finish(&builder, &snapshot->schema);
    snapshot->schema.binds_by_id = true;
    if (text.size > 0)
        snapshot->schema.name_mapping =
            tree_expect(json_parse(text, "the name mapping", file, &snapshot->memory), TREE_ARRAY,
                        "the name mapping", file);
}
