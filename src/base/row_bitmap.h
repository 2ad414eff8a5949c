/* A set of the rows of one file, with a bit for each. */
#ifndef BASE_ROW_BITMAP_H
#define BASE_ROW_BITMAP_H

#include "base/host.h"

typedef struct RowBitmap {
    uint64_t *words;
    int64_t row_count; /* of the file */
} RowBitmap;

static inline RowBitmap row_bitmap_for(int64_t row_count, Arena *arena) {
    return (RowBitmap){ARENA_NEW(arena, uint64_t, row_count / 64 + 1), row_count};
}

static inline void row_bitmap_add(RowBitmap *rows, int64_t row) {
    rows->words[row >> 6] |= (uint64_t)1 << (row & 63);
}

static inline bool row_bitmap_has(const RowBitmap *rows, int64_t row) {
    return rows->words[row >> 6] >> (row & 63) & 1;
}

/* Counts the members from `first` up to, and without, `end`. */
static inline int64_t row_bitmap_count(const RowBitmap *rows, int64_t first, int64_t end) {
    int64_t count = 0;
    for (int64_t word = first >> 6; word < end >> 6; word++)
        count += __builtin_popcountll(rows->words[word]);
    return count + __builtin_popcountll(rows->words[end >> 6] & (((uint64_t)1 << (end & 63)) - 1)) -
           __builtin_popcountll(rows->words[first >> 6] & (((uint64_t)1 << (first & 63)) - 1));
}

#endif
