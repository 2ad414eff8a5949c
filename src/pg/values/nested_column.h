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
} NestedLeaf;

typedef struct NestedColumn {
    Shape shape;
    NestedLeaf *leaves;
    TextRules text;
    uint64_t converted_load; /* the FileColumn.loads at which the leaves were last converted */

    /* nested_start_row() sets these for the value that is being made. */
    Assembly *assembly;
    Scratch *memory;
} NestedColumn;

static inline NestedLeaf *nested_leaf(const NestedColumn *column, const Shape *scalar) {
    return &column->leaves[scalar->first_leaf];
}

/* Arranges for a leaf to be read as `declared`. Returns false when there is no such cast. */
bool nested_use_leaf(NestedColumn *column, const BindContext *context, const Shape *scalar,
                     SqlType declared);

/* Moves to a row of the batch, converting the batch's values first if they are new. */
void nested_start_row(NestedColumn *column, FileBatch *batch, int batch_column, uint32_t row,
                      Scratch *memory);

#endif
