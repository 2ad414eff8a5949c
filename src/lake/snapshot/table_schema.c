#include "lake/snapshot/table_schema.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/decimal.h"
#include "parquet/format/limits.h"

const SchemaNode *table_schema_field(const TableSchema *schema, int32_t id) {
    const Schema *fields = &schema->footer.schema;
    for (int i = 1; i < fields->node_count; i++)
        if (fields->nodes[i].field_id == id)
            return &fields->nodes[i];
    return NULL;
}

SchemaBuilder schema_builder_in(Scratch *memory, const char *file) {
    return (SchemaBuilder){buffer_in(memory->arena), buffer_in(memory->arena), memory, file};
}

static SchemaNode *add_node(SchemaBuilder *builder, FieldName field, int child_count) {
    if (BUFFER_COUNT(&builder->nodes, SchemaNode) == MAX_SCHEMA_ELEMENTS)
        host_fail(FAIL_LIMIT, place_of_file(builder->file), "schema has more than %d elements",
                  MAX_SCHEMA_ELEMENTS);
    Bytes name = scratch_copy(builder->memory, field.name);
    *BUFFER_PUSH(&builder->notes, FieldNotes) = (FieldNotes){
        field.stored_name.data ? scratch_copy(builder->memory, field.stored_name) : name};
    SchemaNode *node = BUFFER_PUSH(&builder->nodes, SchemaNode);
    *node = (SchemaNode){name,
                         .converted = ABSENT,
                         .field_id = field.id,
                         .child_count = child_count,
                         .physical = ABSENT,
                         .repetition = REPETITION_OPTIONAL};
    return node;
}

static FieldName unnumbered(const char *name) {
    return (FieldName){bytes_of_string(name), ABSENT};
}

void schema_add_struct(SchemaBuilder *builder, FieldName field, int field_count) {
    add_node(builder, field, field_count);
}

void schema_add_collection(SchemaBuilder *builder, FieldName field, LogicalKind kind) {
    add_node(builder, field, 1)->meaning.kind = (uint8_t)kind;
    add_node(builder, unnumbered("entries"), kind == LOGICAL_MAP ? 2 : 1)->repetition =
        REPETITION_REPEATED;
}

void schema_add_scalar(SchemaBuilder *builder, FieldName field, const ScalarType *type) {
    SchemaNode *node = add_node(builder, field, 0);
    node->physical = (int8_t)type->physical;
    node->meaning = type->meaning;
    node->type_length = type->length;
}

static bool parse_decimal(const char *text, ScalarType *type) {
    char precision[3], scale[3];
    int size = 0;
    if (sscanf(text, "decimal ( %2[0-9] , %2[0-9] )%n", precision, scale, &size) != 2 ||
        size == 0 || text[size])
        return false;
    *type = (ScalarType){NULL,
                         PHYSICAL_FIXED_BYTES,
                         {LOGICAL_DECIMAL, .precision = (int)strtol(precision, NULL, 10),
                          .scale = (int)strtol(scale, NULL, 10)},
                         DECIMAL_BYTES};
    return type->meaning.precision >= GREATER(type->meaning.scale, 1) &&
           type->meaning.precision <= WIDE_DIGITS;
}

void schema_add_named(SchemaBuilder *builder, FieldName field, Bytes type,
                      const ScalarType *types) {
    static const ScalarType binary = {NULL, PHYSICAL_BYTE_ARRAY};
    ScalarType decimal;
    while (types->name && !bytes_are(type, types->name))
        types++;
    if (types->name) {
        schema_add_scalar(builder, field, types);
    } else if (bytes_are(type, "variant")) {
        add_node(builder, field, 2)->meaning =
            (LogicalType){LOGICAL_VARIANT, .variant_version = ABSENT};
        schema_add_scalar(builder, unnumbered("metadata"), &binary);
        schema_add_scalar(builder, unnumbered("value"), &binary);
    } else if (parse_decimal((const char *)scratch_copy(builder->memory, type).data, &decimal)) {
        schema_add_scalar(builder, field, &decimal);
    } else {
        host_fail(FAIL_UNSUPPORTED, place_of_file(builder->file),
                  "cannot read type \"%.*s\" of field \"%.*s\"", SHOWN(type), SHOWN(field.name));
    }
}

void schema_builder_finish(SchemaBuilder *builder, TableSchema *schema) {
    schema->notes = BUFFER_ITEMS(&builder->notes, FieldNotes);
    schema->footer = (Footer){scratch_in(builder->memory->arena), .knows_durations = true};
    schema->footer.schema = schema_of_nodes(BUFFER_ITEMS(&builder->nodes, SchemaNode),
                                            (int)BUFFER_COUNT(&builder->nodes, SchemaNode),
                                            &schema->footer.memory, place_of_file(builder->file));
}
