/* A RowBuffer owns stored rows in one process, and grows as more are appended. */
#ifndef ENGINE_ROW_BUFFER_H
#define ENGINE_ROW_BUFFER_H

#include "engine/rows/stored_rows.h"

typedef struct RowBuffer {
    StoredRows rows; /* its arrays move when rows are appended */
    Arena *arena;
    uint32_t capacity;
    ByteBuffer heap;
} RowBuffer;

RowBuffer row_buffer_in(const ValueType *types, int column_count, Arena *arena);

/*
 * Appends `count` rows, given as a flat or dictionary vector for each column. Where a column of
 * decimals has a deferred value, its element of `images` is a vector with that value's image.
 */
void row_buffer_append(RowBuffer *buffer, const Vector *columns, const Vector *images,
                       uint32_t count);

void row_buffer_append_stored(RowBuffer *buffer, const StoredRows *from);

/* Appends up to BATCH_ROWS of the rows in `from`, which has the same columns. */
void row_buffer_append_chosen(RowBuffer *buffer, const StoredRows *from, const uint32_t *indexes,
                              uint32_t count, Scratch *scratch);

/* Removes all rows. With `shrinks`, also gives the memory back. */
void row_buffer_clear(RowBuffer *buffer, bool shrinks);

#endif
