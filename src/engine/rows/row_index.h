/*
 * A RowIndex keeps rows so that those with one word (kernels/key_words.h) can be found quickly, any
 * number of times. It is filled once, by one process.
 *
 * While the rows fit in memory, they are listed by the hash of their word. Otherwise they are
 * spilled by partition, and at the end each partition is split once more. A look-up then reads one
 * part in 4,096 from the file.
 */
#ifndef ENGINE_ROW_INDEX_H
#define ENGINE_ROW_INDEX_H

#include "engine/batch/batch_source.h"
#include "engine/rows/row_buffer.h"
#include "engine/rows/stored_batch.h"

typedef struct RowIndex {
    BatchSource source; /* must be first: its method casts it to the RowIndex */
    StoredBatch batch;
    Exchange *exchange;
    size_t memory_limit;
    RowBuffer buffer; /* its first column has the words */

    uint32_t *by_bucket; /* the indexes of the rows */
    uint32_t *starts;    /* for each bucket, its place in that list; and then the list's end */
    uint64_t bucket_mask;

    bool has_spilled;
    BlockChains partitions;
    BlockChains *parts; /* for each partition */
    ByteBuffer block;
    StoredRows block_rows;

    /* These serve the current look-up. */
    int64_t word;
    uint32_t next, end; /* in `by_bucket` */
    BlockReader reader;
} RowIndex;

RowIndex *row_index_create(const ValueType *types, int column_count, TimeZone *zone,
                           size_t memory_limit, Exchange *exchange, Arena *arena);

/* Works like row_buffer_append(). The first element of both arrays is for the rows' words. */
void row_index_add(RowIndex *index, const Vector *columns, const Vector *images, uint32_t count);

void row_index_finish(RowIndex *index);

/* Makes `source` give the rows that have this word. Its batch is a StoredBatch. */
void row_index_look_up(RowIndex *index, int64_t word);

#endif
