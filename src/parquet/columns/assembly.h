/*
 * Walks one row of a nested column, through the levels of all its leaves.
 *
 * Parquet stores each leaf by itself, and the lists, maps and structs above it survive only in its
 * levels. An Assembly recovers them. It builds no values: pg/values drives it, and makes arrays,
 * rows and jsonb as it goes.
 *
 * The Assembly has a cursor in the records of each leaf (see record_reader.h). The caller starts a
 * row, follows the column's shape depth first, and finishes the row. For each value it first calls
 * assembly_take_null(). If the value is not NULL, it takes a scalar with assembly_take_scalar(), a
 * struct by taking each field in turn, and a list or map like this:
 *
 *     for (bool more = assembly_enter(assembly, list); more;
 *          more = assembly_continues(assembly, list))
 *         ...take one element...
 *
 * Every part must be consumed, or the cursors fall out of step. assembly_skip() consumes a part
 * that is not wanted.
 *
 * All the leaves under a node repeat its structure, so each question about a node is answered from
 * its first leaf. In a damaged file the leaves may disagree. That is safe, because each cursor is
 * checked against the end of its row before its levels are read, and a row that leaves entries over
 * is an error.
 */
#ifndef PARQUET_ASSEMBLY_H
#define PARQUET_ASSEMBLY_H

#include "parquet/columns/record_reader.h"
#include "parquet/columns/shape.h"

typedef struct LeafCursor {
    const LeafRecords *records;
    uint32_t entry, end, value; /* the next entry, the end of the row's entries, the next value */
} LeafCursor;

typedef struct Assembly {
    LeafCursor *leaves; /* the caller sets `records` in each */
    int leaf_count;
    Place place;
} Assembly;

/* `row` counts among the rows that the records hold, and not in the row group. */
void assembly_start_row(Assembly *assembly, uint32_t row);

/* Fails unless the row has been consumed in every leaf. */
void assembly_finish_row(const Assembly *assembly);

_Noreturn void assembly_fail(const Assembly *assembly);

/* Consumes the one entry that a NULL or an empty collection has in each leaf. */
void assembly_take_absent(Assembly *assembly, const Shape *shape);

/* Returns the cursor of the first leaf under `shape`. */
static inline LeafCursor *assembly_leaf(const Assembly *assembly, const Shape *shape) {
    return &assembly->leaves[shape->first_leaf];
}

/* If the next definition level is below `level`, consumes the absent value and returns true. */
static inline bool assembly_take_if_below(Assembly *assembly, const Shape *shape, uint8_t level) {
    const LeafCursor *leaf = assembly_leaf(assembly, shape);
    if (RARELY(leaf->entry >= leaf->end))
        assembly_fail(assembly);
    if (leaf->records->definitions.data[leaf->entry] >= level)
        return false;
    assembly_take_absent(assembly, shape);
    return true;
}

/*
 * If the next value is NULL, consumes it and returns true. Call this first for every value, since
 * it also checks that the leaf has an entry left.
 */
static inline bool assembly_take_null(Assembly *assembly, const Shape *shape) {
    return assembly_take_if_below(assembly, shape, shape->present_level);
}

/* Consumes a scalar, and returns its index among the leaf's values. */
static inline uint32_t assembly_take_scalar(Assembly *assembly, const Shape *shape) {
    LeafCursor *leaf = assembly_leaf(assembly, shape);
    leaf->entry++;
    return leaf->value++;
}

/* Returns whether a list or map has a first element. An empty one is consumed. */
static inline bool assembly_enter(Assembly *assembly, const Shape *shape) {
    return !assembly_take_if_below(assembly, shape, shape->filled_level);
}

/* Returns whether another element follows the one just consumed. */
static inline bool assembly_continues(const Assembly *assembly, const Shape *shape) {
    const LeafCursor *leaf = assembly_leaf(assembly, shape);
    return leaf->entry < leaf->end &&
           leaf->records->repetitions.data[leaf->entry] >= shape->repeat_level;
}

/* Consumes a whole value, NULL or not. */
void assembly_skip(Assembly *assembly, const Shape *shape);

/*
 * A fast path for an outermost list of scalars that has been entered. If none of its remaining
 * elements is NULL, consumes them all, sets the index of their first value, and returns their
 * number. In any other case it consumes nothing and returns 0.
 */
uint32_t assembly_take_scalars(Assembly *assembly, const Shape *list, uint32_t *first_value);

#endif
