/*
 * Turns the batches of any source into tuples, for scans, the merge of sorted files, ANALYZE and
 * the functions that read files. Its cost is paid for every row that they return.
 *
 * A batch is converted one block of rows at a time, where a block is small enough to stay in the
 * CPU's cache. Its Datums are made a column at a time, in tight loops, but are laid out row by row.
 * So handing over a row only points the slot's arrays at it, and copies nothing.
 *
 * Making a Datum may raise an error, for example when a value does not fit the column's type. That
 * must not happen for a row that fails the quals, or that a LIMIT never fetches. So such a value is
 * left "pending", with a Datum of 0, and its row is marked as needing care. Only when that row is
 * fetched are its filters settled, as far as they may be, and its pending values made if it passes.
 * Very long strings are left pending too, to bound a block's memory.
 *
 * A row also needs care if it has an undecided filter whose result will be remembered for a
 * dictionary entry, since settling that spares later rows. Any other row is handed over without
 * settling its filters, so the caller must check the quals again, as PostgreSQL does.
 */
#ifndef FDW_ROW_OUTPUT_H
#define FDW_ROW_OUTPUT_H

#include "pg/host/compat.h"

#include "executor/tuptable.h"

#include "pg/expr/batch_input.h"
#include "pg/operator/field_output.h"

typedef struct RowOutput {
    BatchInput *input;
    TupleTableSlot *slot;
    int width; /* attributes in a row */
    uint32_t block_capacity;
    Datum *values; /* `width` for each row of the block, as in `nulls` */
    bool *nulls;
    uint8_t *needs_care; /* for each row of the block: it must be finished when it is fetched */
    bool *is_pending;    /* for each column: some row of the block lacks its Datum */
    bool *has_nulls;     /* for each column: `nulls` must be cleared before it is used again */

    uint32_t block_first; /* within the batch */
    uint32_t block_size, next_in_block;
    uint32_t batch_size;
    Scratch block_memory;
    Scratch row_memory;
    MemoryContext row_context;

    const FieldOutput *fields; /* may be NULL */
    Vector *field_values;      /* of the current batch */
    uint8_t *needs_whole;      /* the rows of it in which some field is deferred; NULL if none */
} RowOutput;

RowOutput *row_output_create(BatchInput *input, const FieldOutput *fields, MemoryContext context);

/* Forgets the rest of the current batch. */
void row_output_reset(RowOutput *output);

/* Returns the index in the current batch of the row that was given last. */
static inline uint32_t row_output_last_row(const RowOutput *output) {
    return output->block_first + output->next_in_block - 1;
}

/* Advances `next_in_block` to a row that is ready to be given. Returns false at the end. */
bool row_output_prepare(RowOutput *output);

/* Returns the next row, which is valid until the next call, or NULL at the end. */
static inline TupleTableSlot *row_output_next(RowOutput *output) {
    TupleTableSlot *slot = output->slot;
    /* The consumer may have materialised the last row in the slot. */
    if (RARELY(TTS_SHOULDFREE(slot)))
        ExecClearTuple(slot);
    if (RARELY(output->next_in_block == output->block_size ||
               output->needs_care[output->next_in_block]) &&
        !row_output_prepare(output))
        return NULL;

    size_t start = (size_t)output->next_in_block++ * (size_t)output->width;
    slot->tts_values = output->values + start;
    slot->tts_isnull = output->nulls + start;
    return RARELY(TTS_EMPTY(slot)) ? ExecStoreVirtualTuple(slot) : slot;
}

#endif
