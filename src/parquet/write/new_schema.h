/*
 * Builds and writes the schema of a new file. It uses the reader's SchemaNodes, in the same order:
 * depth first, with the root at the start.
 */
#ifndef PARQUET_NEW_SCHEMA_H
#define PARQUET_NEW_SCHEMA_H

#include "parquet/metadata/schema.h"
#include "parquet/write/thrift_writer.h"

typedef struct NewSchema {
    ByteBuffer nodes;   /* of SchemaNode, without their `parent` until the schema is finished */
    ByteBuffer parents; /* of int: the index of each node's parent */
    int open_group;     /* the index of the group that gets the next node */
    int leaf_count;
} NewSchema;

/* How a leaf stores its values. */
typedef struct StoredType {
    PhysicalType physical;
    LogicalType meaning;
    int32_t type_length;
} StoredType;

NewSchema new_schema_in(Arena *arena);

/*
 * These add a field that may be NULL to the open group. Its name is UTF-8, ends in a NUL, and must
 * last as long as the schema. The first returns the leaf's number. The others open a group, and a
 * list must get one field, which is its element.
 */
int new_schema_add_leaf(NewSchema *schema, Bytes name, StoredType type);
void new_schema_open_struct(NewSchema *schema, Bytes name);
void new_schema_open_list(NewSchema *schema, Bytes name);
void new_schema_close(NewSchema *schema);

#define LIST_ELEMENT_NAME "element"

/* No field may be added afterwards. */
Schema new_schema_finish(NewSchema *schema);

/* Returns the smallest type for a decimal, whose precision must be at most WIDE_DIGITS. */
StoredType stored_decimal(int precision, int scale);

/* Puts the list of SchemaElement as the field `id`. */
void schema_write(const Schema *schema, ThriftStruct *out, int id);

#endif
