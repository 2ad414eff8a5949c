/*
 * A file's schema is a tree of fields. Its leaves are the stored columns, and its inner nodes,
 * which Parquet calls groups, make up structs, lists and maps. This module parses the tree and
 * finds fields in it by name.
 */
#ifndef PARQUET_SCHEMA_H
#define PARQUET_SCHEMA_H

#include "base/vector.h"
#include "parquet/metadata/logical_type.h"

/* A field that a table's struct has, and that one of its files lacks. */
typedef struct AbsentField {
    const struct SchemaNode *field; /* in the table's schema */
    Bytes value;                    /* its default as a PLAIN value; without data for NULL */
    const struct AbsentField *next;
} AbsentField;

/* One field. Nodes lie in one array, depth first, so a node is followed by its descendants. */
typedef struct SchemaNode {
    Bytes name; /* NUL-terminated */
    const struct SchemaNode *parent;
    const LogicalType *stated; /* the logicalType field; NULL when absent */
    /*
     * What the values mean, from the logical type or else the converted type. Its kind is
     * LOGICAL_UNRECOGNISED when the annotation does not fit the physical type.
     */
    LogicalType meaning;
    int32_t converted; /* ConvertedType or ABSENT */
    int32_t type_length;
    int32_t field_id; /* ABSENT when not stated */
    int32_t child_count;
    int32_t descendant_count;
    int32_t first_leaf; /* the leaves under this node are consecutive in Schema.leaves */
    int32_t leaf_count;
    int8_t physical;        /* PhysicalType; ABSENT for a group */
    int8_t repetition;      /* Repetition; may be ABSENT for the root */
    uint8_t order;          /* ColumnOrder */
    uint8_t depth;          /* 1 for a top-level field */
    uint8_t max_definition; /* the definition level at which this field is present */
    uint8_t max_repetition; /* the number of repeated fields from the root down to this one */
    uint8_t duration_unit;  /* TimeUnit; set by arrow_schema_load_durations() */

    /* These are set only in a copy that shows a file as a table format sees it. */
    bool is_widened;       /* a FLOAT that counts as a DOUBLE */
    uint8_t widened_scale; /* of the decimal that an exact number counts as, if that is higher */
    bool is_dropped;       /* it is read only to tell whether its struct is NULL */
    const AbsentField *absent_fields;
} SchemaNode;

typedef struct Schema {
    SchemaNode *nodes; /* the root is first */
    SchemaNode **leaves;
    int node_count;
    int leaf_count;
    Scratch *memory;
    int32_t *name_slots; /* a hash table of nodes by parent and folded name, built on demand */
    uint32_t name_mask;
} Schema;

/* Parses a list of SchemaElement. Fails on an impossible tree; Thrift errors are left in `in`. */
void schema_parse(Schema *schema, Thrift *in, Scratch *memory, Place place);

/*
 * Completes a schema of nodes that have only their names, types, repetitions and numbers of
 * children. Fails on an impossible tree.
 */
Schema schema_of_nodes(SchemaNode *nodes, int count, Scratch *memory, Place place);

/*
 * Returns the child with exactly this name, or else the one that matches when case is ignored, or
 * else NULL. Fails if two children match equally well.
 */
const SchemaNode *schema_find_child(Schema *schema, const SchemaNode *group, Bytes name,
                                    Place place);

/*
 * Finds a top-level field as schema_find_child() does. If there is none, takes the name as a dotted
 * path through structs. Fails if that path leads into a list or map.
 */
const SchemaNode *schema_find_column(Schema *schema, Bytes name, Place place);

/* Returns the names from the top level down to `node`, joined by dots. */
const char *schema_dotted_name(const SchemaNode *node, Scratch *scratch);

#define FOR_EACH_CHILD(child, group)                                                          \
    for (const SchemaNode *child = (group) + 1; child <= (group) + (group)->descendant_count; \
         child += child->descendant_count + 1)

static inline bool node_is_leaf(const SchemaNode *node) {
    return node->physical != ABSENT;
}

/* Is this a top-level leaf that is not repeated? */
static inline bool node_is_flat(const SchemaNode *node) {
    return node_is_leaf(node) && node->depth == 1 && node->max_repetition == 0;
}

/* Is this a leaf, at any depth, with exactly one value or NULL in each row? */
static inline bool node_is_scalar(const SchemaNode *node) {
    return node_is_leaf(node) && node->max_repetition == 0;
}

static inline bool node_is_named(const SchemaNode *node, const char *name) {
    return bytes_equal(node->name, bytes_of_string(name));
}

static inline bool leaf_is_float(const SchemaNode *leaf) {
    return leaf->physical == PHYSICAL_FLOAT || leaf->physical == PHYSICAL_DOUBLE ||
           leaf->meaning.kind == LOGICAL_FLOAT16;
}

static inline bool leaf_is_unsigned(const SchemaNode *leaf) {
    return leaf->meaning.kind == LOGICAL_INTEGER && !leaf->meaning.is_signed;
}

/* Returns the bytes in one PLAIN value, counting a boolean as 1. Returns 0 for BYTE_ARRAY. */
size_t leaf_width(const SchemaNode *leaf);

/*
 * Returns the form in which the decoders give the leaf's values: FORM_INT for INT32, INT64 and
 * booleans, FORM_FLOAT for FLOAT and DOUBLE, and FORM_BYTES for all others.
 */
ValueForm leaf_form(const SchemaNode *leaf);

#endif
