/* A StoredBatch is a batch of some stored rows. Its columns are their first ones, or later ones. */
#ifndef ENGINE_STORED_BATCH_H
#define ENGINE_STORED_BATCH_H

#include "engine/batch/batch.h"
#include "engine/rows/stored_rows.h"

typedef struct StoredBatch {
    Batch base; /* must be first: the producer's methods cast it to the StoredBatch */
    const StoredRows *rows;
    int first_column;
    bool has_indexes; /* if not, it has the first rows, and shares their arrays */
    uint32_t indexes[BATCH_ROWS];
} StoredBatch;

/* `rows` must have its types, and may get other content between batches. */
void stored_batch_init(StoredBatch *batch, const StoredRows *rows, int first_column,
                       int column_count, TimeZone *zone, Arena *arena);

/* Starts a batch of `count` consecutive rows. */
void stored_batch_start(StoredBatch *batch, uint32_t first, uint32_t count);

/* Starts a batch of `count` rows, whose `indexes` the caller has filled in. */
void stored_batch_start_chosen(StoredBatch *batch, uint32_t count);

/* Returns the host's image of a value that is deferred, or is of the opaque type. */
Bytes stored_batch_image(StoredBatch *batch, int column, uint32_t row);

#endif
