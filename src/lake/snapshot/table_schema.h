/*
 * A table format's schema, in the form of a Parquet schema. So the code that infers, matches and
 * converts a file's columns serves a table's columns too, with their defaults and bounds.
 *
 * Lists and maps have the standard layout, and every decimal has 16 bytes.
 */
#ifndef LAKE_TABLE_SCHEMA_H
#define LAKE_TABLE_SCHEMA_H

#include "base/buffer.h"
#include "base/trees/tree.h"
#include "parquet/metadata/footer.h"

#define DECIMAL_BYTES 16

/* What a table says of a field beyond what Parquet can. */
typedef struct FieldNotes {
    Bytes stored_name;   /* in Delta Lake's files, partition values and statistics */
    Bytes default_value; /* for files from before the field was added; PLAIN, or empty if nested */
} FieldNotes;

typedef struct TableSchema {
    Footer footer;           /* it has only a schema */
    const FieldNotes *notes; /* for each node */
    bool binds_by_id;
    const Tree *name_mapping; /* Iceberg's ids for the names in files that have none, or NULL */
} TableSchema;

static inline const FieldNotes *notes_of(const TableSchema *schema, const SchemaNode *field) {
    return &schema->notes[field - schema->footer.schema.nodes];
}

/* These take a list or a map of a TableSchema. A list's element is where a map's key is. */
static inline const SchemaNode *element_of(const SchemaNode *collection) {
    return collection + 2;
}
static inline const SchemaNode *map_value_of(const SchemaNode *map) {
    return element_of(map) + element_of(map)->descendant_count + 1;
}

/* Returns the field with this id, or NULL. */
const SchemaNode *table_schema_field(const TableSchema *schema, int32_t id);

/* Takes the nodes depth first. */
typedef struct SchemaBuilder {
    ByteBuffer nodes, notes;
    Scratch *memory;
    const char *file; /* for messages */
} SchemaBuilder;

/* A name for a scalar type. A list of them ends with no name. */
typedef struct ScalarType {
    const char *name;
    PhysicalType physical;
    LogicalType meaning;
    int length;
} ScalarType;

/* What all fields have. The name is copied. */
typedef struct FieldName {
    Bytes name;
    int32_t id;
    Bytes stored_name;
} FieldName;

SchemaBuilder schema_builder_in(Scratch *memory, const char *file);

void schema_add_struct(SchemaBuilder *builder, FieldName field, int field_count);

/* The element follows, or the key and the value. */
void schema_add_collection(SchemaBuilder *builder, FieldName field, LogicalKind kind);

void schema_add_scalar(SchemaBuilder *builder, FieldName field, const ScalarType *type);

/*
 * Adds a field of a type that has one of these names, or is a variant or a decimal(p,s). Fails for
 * any other.
 */
void schema_add_named(SchemaBuilder *builder, FieldName field, Bytes type, const ScalarType *types);

/* The schema must stay where it is. */
void schema_builder_finish(SchemaBuilder *builder, TableSchema *schema);

#endif
