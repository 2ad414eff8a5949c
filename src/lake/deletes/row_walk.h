/* Goes through all rows of some scalar leaves of a Parquet file, a row at a time. */
#ifndef LAKE_ROW_WALK_H
#define LAKE_ROW_WALK_H

#include "parquet/columns/column_reader.h"

typedef struct WalkedLeaf {
    const SchemaNode *node; /* NULL for one that is not read */
    ColumnReader reader;
    Vector values;
} WalkedLeaf;

typedef struct RowWalk {
    Source *source;
    Footer *footer;
    WalkedLeaf *leaves;
    int leaf_count;
    int64_t row; /* the current one's place in the file */

    ReadContext read;
    Scratch memory;
    int row_group;
    RowSet batch;
    uint32_t in_batch;
} RowWalk;

/* Reads the footer. The caller then sets the `node` of the leaves, and calls row_walk_start(). */
RowWalk *row_walk_open(Source *source, int leaf_count);
void row_walk_start(RowWalk *walk);

/* Moves to the next row, or returns false. */
bool row_walk_next(RowWalk *walk);

/* Gives the current row's value as the leaf stores it. Returns false for NULL. */
bool row_walk_value(const RowWalk *walk, int leaf, Scalar *value);

#endif
