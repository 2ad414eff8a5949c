/*
 * Holds the state that the builders of arrays, rows and jsonb share while they make the values of
 * one nested column. See nested_maker.h for an overview.
 */
#ifndef FDW_NESTED_COLUMN_H
#define FDW_NESTED_COLUMN_H

#include "pg/values/leaf_maker.h"

typedef struct NestedLeaf {
    bool is_used; /* false for a leaf that the declared type leaves out */
    LeafMaker maker;
    ColumnVectors values; /* the non-NULL values of the batch */
    const void *stored;   /* the same before their conversion */
} NestedLeaf;

typedef struct NestedColumn {
    Shape shape;
    NestedLeaf *leaves;
    TextRules text;
    uint64_t converted_load; /* the FileColumn.loads at which the leaves were last converted */

    /* nested_start_row() sets these for the value that is being made. */
    Assembly *assembly;
    Scratch *memory;
    /* The scalar that is being converted, for the message of an error. Otherwise the leaf is NULL.
     */
    const NestedLeaf *current_leaf;
    uint32_t current_position;
} NestedColumn;

static inline NestedLeaf *nested_leaf(const NestedColumn *column, const Shape *scalar) {
    return &column->leaves[scalar->first_leaf];
}

/* Consumes a scalar that is not NULL, and makes it the current one until nested_end_scalar(). */
static inline const NestedLeaf *nested_start_scalar(NestedColumn *column, const Shape *scalar) {
    column->current_position = assembly_take_scalar(column->assembly, scalar);
    return column->current_leaf = nested_leaf(column, scalar);
}

static inline void nested_end_scalar(NestedColumn *column) {
    column->current_leaf = NULL;
}

/* Arranges for a leaf to be read as `declared`. Returns false when there is no such cast. */
bool nested_use_leaf(NestedColumn *column, const BindContext *context, const Shape *scalar,
                     SqlType declared);

/* Moves to a row of the batch, converting the batch's values first if they are new. */
void nested_start_row(NestedColumn *column, FileBatch *batch, int batch_column, uint32_t row,
                      Scratch *memory);

#endif
