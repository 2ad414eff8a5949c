/*
 * The rows that an operator keeps, in memory or in spilled blocks. They are held column by column,
 * so that a column can be copied or gathered without touching the others.
 *
 * They contain no pointers, and so can lie in shared memory or in a file. A string is stored as the
 * offset of an entry in the rows' heap, which has its length and then its bytes. So is a decimal
 * that no scaled integer can hold: it keeps its deferred flag, and the entry has the host's image
 * of it. No other stored value is deferred.
 */
#ifndef ENGINE_STORED_ROWS_H
#define ENGINE_STORED_ROWS_H

#include "base/buffer.h"
#include "engine/exchange/blocks.h"
#include "engine/kernels/type.h"

/* A view of rows that something else owns. */
typedef struct StoredRows {
    const ValueType *types;
    int column_count;
    Vector *columns; /* flat */
    uint32_t count;
    uint8_t *heap;
    size_t heap_size;
} StoredRows;

static inline size_t stored_width(ValueType type) {
    return type_form(type) == FORM_WIDE ? 16 : 8;
}

/* Returns a view of no rows, which stored_rows_place() or stored_rows_read() can point at some. */
StoredRows stored_rows_view(const ValueType *types, int column_count, Arena *arena);

/* Returns a bit for each column that has flags. The last bit stands for all later columns too. */
uint64_t stored_rows_flagged(const StoredRows *rows);

/*
 * Lays out `count` rows and their heap in one piece of memory, and returns its size. Unless
 * `memory` is NULL, `rows` is pointed at it. The columns in `flagged` get flags.
 */
size_t stored_rows_place(StoredRows *rows, uint32_t count, size_t heap_size, uint64_t flagged,
                         uint8_t *memory);

size_t stored_rows_size(const StoredRows *rows);

/* Copies all of `from` to the rows from `first` on, and its heap to `heap_offset`. */
void stored_rows_copy(StoredRows *to, uint32_t first, size_t heap_offset, const StoredRows *from);

/* Returns a flat vector of the rows at `indexes`, or of the first `count` if that is NULL. */
Vector stored_rows_gather(const StoredRows *rows, int column, const uint32_t *indexes,
                          uint32_t count, Scratch *scratch);

static inline Bytes stored_rows_entry(const StoredRows *rows, uint64_t offset) {
    return (Bytes){rows->heap + offset + sizeof(uint32_t), load_u32(rows->heap + offset)};
}

/* Appends the rows to `chains`, partitioned by the hash of their first column, which has words. */
void stored_rows_spill(const StoredRows *rows, Exchange *exchange, int level, BlockChains *chains,
                       Arena *arena);

/* Reads the next block into `buffer`, and points `rows` at it. */
void stored_rows_read(StoredRows *rows, BlockReader *reader, ByteBuffer *buffer);

#endif
