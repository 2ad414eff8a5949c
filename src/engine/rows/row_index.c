#include "engine/rows/row_index.h"

#include "base/hash.h"

/* A row has its place in the list, and at most one bucket. */
#define LIST_BYTES_PER_ROW (2 * sizeof(uint32_t))
#define MOST_ROWS_IN_MEMORY (1U << 30)

static const int64_t *words_of(const StoredRows *rows) {
    return rows->columns[0].values;
}

static uint32_t choose_listed(RowIndex *index) {
    const int64_t *words = words_of(&index->buffer.rows);
    uint32_t count = 0;
    for (; index->next < index->end && count < BATCH_ROWS; index->next++) {
        index->batch.indexes[count] = index->by_bucket[index->next];
        count += words[index->by_bucket[index->next]] == index->word;
    }
    return count;
}

static uint32_t choose_spilled(RowIndex *index) {
    uint32_t count = 0;
    while (count == 0 && blocks_remain(&index->reader)) {
        stored_rows_read(&index->block_rows, &index->reader, &index->block);
        const int64_t *words = words_of(&index->block_rows);
        for (uint32_t row = 0; row < index->block_rows.count; row++)
            if (RARELY(words[row] == index->word))
                index->batch.indexes[count++] = row;
    }
    return count;
}

static bool next_batch(BatchSource *source) {
    RowIndex *index = (RowIndex *)source;
    uint32_t count = index->has_spilled ? choose_spilled(index) : choose_listed(index);
    host_poll();
    stored_batch_start_chosen(&index->batch, count);
    return count > 0;
}

RowIndex *row_index_create(const ValueType *types, int column_count, TimeZone *zone,
                           size_t memory_limit, Exchange *exchange, Arena *arena) {
    RowIndex *index = ARENA_NEW(arena, RowIndex, 1);
    ValueType *stored = ARENA_NEW(arena, ValueType, 1 + column_count);
    stored[0] = type_of(TYPE_INT8);
    for (int i = 0; i < column_count; i++)
        stored[1 + i] = types[i];
    index->source = (BatchSource){&index->batch.base, next_batch};
    index->exchange = exchange;
    index->memory_limit = memory_limit;
    index->buffer = row_buffer_in(stored, 1 + column_count, arena);
    index->block = buffer_in(arena);
    index->block_rows = stored_rows_view(stored, 1 + column_count, arena);
    stored_batch_init(&index->batch, &index->buffer.rows, 1, column_count, zone, arena);
    return index;
}

static bool is_full(const RowIndex *index) {
    const StoredRows *rows = &index->buffer.rows;
    return rows->count > MOST_ROWS_IN_MEMORY ||
           stored_rows_size(rows) + rows->count * LIST_BYTES_PER_ROW >
               GREATER(index->memory_limit, RUN_BYTES);
}

static void spill(RowIndex *index, int level, BlockChains *chains) {
    stored_rows_spill(&index->buffer.rows, index->exchange, level, chains, index->buffer.arena);
    row_buffer_clear(&index->buffer, false);
    index->has_spilled = true;
}

void row_index_add(RowIndex *index, const Vector *columns, const Vector *images, uint32_t count) {
    row_buffer_append(&index->buffer, columns, images, count);
    if (is_full(index))
        spill(index, 0, &index->partitions);
}

static void split_partitions(RowIndex *index) {
    spill(index, 0, &index->partitions);
    index->parts = ARENA_NEW(index->buffer.arena, BlockChains, PARTITIONS);
    for (int partition = 0; partition < PARTITIONS; partition++) {
        BlockReader reader = blocks_of_own(index->exchange, &index->partitions, partition);
        while (blocks_remain(&reader)) {
            stored_rows_read(&index->block_rows, &reader, &index->block);
            row_buffer_append_stored(&index->buffer, &index->block_rows);
            if (is_full(index) || !blocks_remain(&reader))
                spill(index, 1, &index->parts[partition]);
        }
    }
    row_buffer_clear(&index->buffer, true);
    index->batch.rows = &index->block_rows;
}

static uint64_t bucket_of(const RowIndex *index, int64_t word) {
    return hash_word(0, (uint64_t)word) & index->bucket_mask;
}

/* The rows go in from the last, so that each bucket has them in the order in which they came. */
static void list_rows(RowIndex *index) {
    const StoredRows *rows = &index->buffer.rows;
    const int64_t *words = words_of(rows);
    while (index->bucket_mask < rows->count / 4)
        index->bucket_mask = 2 * index->bucket_mask + 1;
    uint32_t *starts = index->starts =
        ARENA_NEW(index->buffer.arena, uint32_t, index->bucket_mask + 2);
    index->by_bucket = arena_alloc(index->buffer.arena, rows->count * sizeof *index->by_bucket);
    for (uint32_t row = 0; row < rows->count; row++)
        starts[bucket_of(index, words[row])]++;
    for (uint64_t bucket = 0; bucket <= index->bucket_mask; bucket++)
        starts[bucket + 1] += starts[bucket];
    host_poll();
    for (uint32_t row = rows->count; row-- > 0;)
        index->by_bucket[--starts[bucket_of(index, words[row])]] = row;
}

void row_index_finish(RowIndex *index) {
    if (index->has_spilled)
        split_partitions(index);
    else
        list_rows(index);
}

void row_index_look_up(RowIndex *index, int64_t word) {
    uint64_t hash = hash_word(0, (uint64_t)word);
    index->word = word;
    if (index->has_spilled) {
        index->reader = blocks_of_own(index->exchange, &index->parts[partition_of_hash(hash, 0)],
                                      partition_of_hash(hash, 1));
    } else {
        index->next = index->starts[bucket_of(index, word)];
        index->end = index->starts[bucket_of(index, word) + 1];
    }
}
