/*
 * A shape says what a nested column means: a tree of lists, maps, structs, variants and scalars.
 * Writers have laid out lists and maps in the schema in many ways. Those are resolved here, so that
 * code which follows a shape need not know them.
 */
#ifndef PARQUET_SHAPE_H
#define PARQUET_SHAPE_H

#include "parquet/metadata/schema.h"

typedef enum ShapeKind {
    SHAPE_SCALAR,
    SHAPE_LIST,
    SHAPE_MAP,
    SHAPE_STRUCT,
    SHAPE_VARIANT,
    SHAPE_ENTRY /* the value of one key of a map, which a column's name may ask for */
} ShapeKind;

typedef struct Shape {
    ShapeKind kind;
    const SchemaNode *node;
    uint8_t present_level; /* a lower definition level means NULL */
    uint8_t filled_level;  /* lists and maps: a lower one means empty */
    uint8_t repeat_level;  /* lists and maps: the repetition level that starts another element */
    /*
     * A list's only child is its element. A map's children are its key and, unless it is a set, its
     * value, and so are an entry's. Those of a struct or variant are its fields.
     */
    int child_count;
    struct Shape *children;
    Bytes name; /* of a field */
    Scalar key; /* of an entry, as the map's first child stores it */
    /* The leaves under it, by their places among those of the whole column that are read. */
    int first_leaf, leaf_count;
} Shape;

/* Fails on a node that has no leaves under it, since nothing can be known of its values. */
Shape shape_of(const SchemaNode *node, Scratch *memory, Place place);

/*
 * Drops the parts that have no leaf for which `is_kept`, indexed as the schema's leaves are, is
 * set. The caller must keep some leaf, and enough of each map and variant for it to remain one. A
 * null `is_kept` keeps all. Unless `leaves` is null, it gets the schema's number of each leaf that
 * is left.
 */
void shape_keep_leaves(Shape *shape, const uint8_t *is_kept, int *leaves);

/* Returns the field of a struct or variant with exactly this name, or NULL. */
const Shape *shape_field(const Shape *shape, const char *name);

/*
 * Returns the first field with exactly this name, or else one that has it when case is ignored, or
 * NULL. `*matches` is set above 1 if the second way finds several.
 */
const Shape *shape_find_field(const Shape *shape, Bytes name, int *matches);

/* Returns a field of this name, in any case, that a struct has only in its table's schema; or NULL.
 */
const AbsentField *shape_absent_field(const Shape *shape, Bytes name);

#endif
