#include "lake/delta/delta_schema.h"

#include "base/letter_case.h"
#include "base/trees/json.h"

#define NEWEST_READER_VERSION 3

/* A snapshot's schema text is one of these letters, and then the table's schemaString. */
typedef enum Mapping { MAPPING_NONE = '-', MAPPING_BY_NAME = 'n', MAPPING_BY_ID = 'i' } Mapping;

static const char *const READER_FEATURES[] = {"columnMapping",
                                              "deletionVectors",
                                              "timestampNtz",
                                              "v2Checkpoint",
                                              "vacuumProtocolCheck",
                                              "typeWidening",
                                              "typeWidening-preview",
                                              "variantType",
                                              "variantType-preview",
                                              "variantShredding",
                                              "variantShredding-preview",
                                              NULL};

static const ScalarType TYPES[] = {
    {"boolean", PHYSICAL_BOOLEAN},
    {"byte", PHYSICAL_INT32, {LOGICAL_INTEGER, .bit_width = 8, .is_signed = true}},
    {"short", PHYSICAL_INT32, {LOGICAL_INTEGER, .bit_width = 16, .is_signed = true}},
    {"integer", PHYSICAL_INT32},
    {"long", PHYSICAL_INT64},
    {"float", PHYSICAL_FLOAT},
    {"double", PHYSICAL_DOUBLE},
    {"string", PHYSICAL_BYTE_ARRAY, {LOGICAL_STRING}},
    {"binary", PHYSICAL_BYTE_ARRAY},
    {"date", PHYSICAL_INT32, {LOGICAL_DATE}},
    {"timestamp", PHYSICAL_INT64, {LOGICAL_TIMESTAMP, UNIT_MICROS, .is_utc = true}},
    {"timestamp_ntz", PHYSICAL_INT64, {LOGICAL_TIMESTAMP, UNIT_MICROS}},
    {"void", PHYSICAL_INT32, {LOGICAL_ALWAYS_NULL}},
    {NULL}};

/* Returns the name's place in a list that ends with NULL, or ABSENT. */
static int place_among(Bytes name, const char *const *names) {
    for (int i = 0; names[i]; i++)
        if (bytes_are(name, names[i]))
            return i;
    return ABSENT;
}

bool delta_check_protocol(const Tree *protocol, const char *file) {
    int64_t version = tree_required(protocol, "minReaderVersion", TREE_INTEGER, file)->integer;
    bool has_mapping = version == 2;
    if (version < 1 || version > NEWEST_READER_VERSION)
        host_fail(FAIL_UNSUPPORTED, place_of_file(file),
                  "cannot read Delta Lake's reader version %lld", (long long)version);
    FOR_EACH_IN_TREE (feature, tree_optional(protocol, "readerFeatures", TREE_ARRAY, file)) {
        Bytes name = tree_expect(feature, TREE_STRING, "readerFeatures", file)->bytes;
        if (place_among(name, READER_FEATURES) == ABSENT)
            host_fail(FAIL_UNSUPPORTED, place_of_file(file),
                      "cannot read Delta Lake's feature \"%.*s\"", SHOWN(name));
        has_mapping |= bytes_are(name, "columnMapping");
    }
    return has_mapping;
}

void delta_set_schema(TableSnapshot *snapshot, const Tree *metadata, bool may_map,
                      const char *file) {
    Bytes schema = tree_required(metadata, "schemaString", TREE_STRING, file)->bytes,
          provider = tree_string_or_none(tree_optional(metadata, "format", TREE_OBJECT, file),
                                         "provider", file),
          mode = tree_string_or_none(tree_optional(metadata, "configuration", TREE_OBJECT, file),
                                     "delta.columnMapping.mode", file);
    if (provider.data && !bytes_are(provider, "parquet"))
        host_fail(FAIL_UNSUPPORTED, place_of_file(file), "cannot read a table of \"%.*s\" files",
                  SHOWN(provider));
    Mapping mapping = !may_map || !mode.data || caseless_equal(mode, bytes_of_string("none"))
                          ? MAPPING_NONE
                      : caseless_equal(mode, bytes_of_string("id")) ? MAPPING_BY_ID
                                                                    : MAPPING_BY_NAME;
    if (mapping == MAPPING_BY_NAME && !caseless_equal(mode, bytes_of_string("name")))
        host_fail(FAIL_UNSUPPORTED, place_of_file(file), "cannot read column mapping mode \"%.*s\"",
                  SHOWN(mode));
    uint8_t *text = scratch_alloc(&snapshot->scratch, schema.size + 1);
    *text = (uint8_t)mapping;
    memcpy(text + 1, schema.data, schema.size);
    snapshot_set_schema(snapshot, (Bytes){text, schema.size + 1}, file);
}

/* In each of these changes, casting the old type to the new one keeps every value. */
static bool is_widening(Bytes from, Bytes to) {
    static const char *const integers[] = {"byte", "short", "integer", "long", NULL};
    int old_rank = place_among(from, integers);
    if (bytes_start_with(to, bytes_of_string("decimal")))
        return old_rank != ABSENT || bytes_start_with(from, bytes_of_string("decimal"));
    if (bytes_are(to, "double"))
        return bytes_are(from, "float") || (old_rank != ABSENT && !bytes_are(from, "long"));
    if (bytes_are(to, "timestamp_ntz"))
        return bytes_are(from, "date");
    return old_rank != ABSENT && place_among(to, integers) > old_rank;
}

static void check_type_changes(const Tree *notes, Bytes field, const char *file) {
    FOR_EACH_IN_TREE (change, tree_optional(notes, "delta.typeChanges", TREE_ARRAY, file)) {
        Bytes from = tree_required(change, "fromType", TREE_STRING, file)->bytes,
              to = tree_required(change, "toType", TREE_STRING, file)->bytes;
        if (!is_widening(from, to))
            host_fail(FAIL_UNSUPPORTED, place_of_file(file),
                      "cannot read field \"%.*s\", whose type was changed from %.*s to %.*s",
                      SHOWN(field), SHOWN(from), SHOWN(to));
    }
}

static void add_type(SchemaBuilder *builder, Mapping mapping, FieldName name, const Tree *type);

static void add_field(SchemaBuilder *builder, Mapping mapping, const Tree *field) {
    const char *file = builder->file;
    const Tree *notes = tree_optional(field, "metadata", TREE_OBJECT, file);
    FieldName name = {tree_required(field, "name", TREE_STRING, file)->bytes, ABSENT};
    if (mapping != MAPPING_NONE)
        name.stored_name =
            tree_required(notes, "delta.columnMapping.physicalName", TREE_STRING, file)->bytes;
    if (mapping == MAPPING_BY_ID)
        name.id = tree_id(tree_find(notes, bytes_of_string("delta.columnMapping.id")),
                          "delta.columnMapping.id", file);
    check_type_changes(notes, name.name, file);
    add_type(builder, mapping, name, tree_find(field, bytes_of_string("type")));
}

static void add_part(SchemaBuilder *builder, Mapping mapping, const Tree *type,
                     const char *member) {
    add_type(builder, mapping, (FieldName){bytes_of_string(member), ABSENT},
             tree_find(type, bytes_of_string(member)));
}

static void add_type(SchemaBuilder *builder, Mapping mapping, FieldName name, const Tree *type) {
    const char *file = builder->file;
    Bytes kind = type && type->kind == TREE_STRING
                     ? type->bytes
                     : tree_required(type, "type", TREE_STRING, file)->bytes;
    if (bytes_are(kind, "struct")) {
        const Tree *fields = tree_required(type, "fields", TREE_ARRAY, file);
        schema_add_struct(builder, name, tree_count(fields));
        FOR_EACH_IN_TREE (field, fields)
            add_field(builder, mapping, field);
    } else if (bytes_are(kind, "array")) {
        schema_add_collection(builder, name, LOGICAL_LIST);
        add_part(builder, mapping, type, "elementType");
    } else if (bytes_are(kind, "map")) {
        schema_add_collection(builder, name, LOGICAL_MAP);
        add_part(builder, mapping, type, "keyType");
        add_part(builder, mapping, type, "valueType");
    } else if (bytes_are(kind, "udt")) {
        add_type(builder, mapping, name, tree_find(type, bytes_of_string("sqlType")));
    } else {
        bool is_text = bytes_start_with(kind, bytes_of_string("varchar(")) ||
                       bytes_start_with(kind, bytes_of_string("char("));
        schema_add_named(builder, name, is_text ? bytes_of_string("string") : kind, TYPES);
    }
}

void delta_parse_schema(TableSnapshot *snapshot, const char *file) {
    Mapping mapping = *snapshot->schema_text.data;
    SchemaBuilder builder = schema_builder_in(&snapshot->memory, file);
    const Tree *fields = tree_required(
        json_parse(bytes_after(snapshot->schema_text, 1), "the schema", file, &snapshot->scratch),
        "fields", TREE_ARRAY, file);
    schema_add_struct(&builder, (FieldName){.id = ABSENT}, tree_count(fields));
    FOR_EACH_IN_TREE (field, fields)
        add_field(&builder, mapping, field);
    schema_builder_finish(&builder, &snapshot->schema);
    snapshot->schema.binds_by_id = mapping == MAPPING_BY_ID;
}
