/*
 * A prober joins one input with one table. It is the same for a table that all processes share and
 * for one spilled partition. For each batch of the input it takes these steps:
 *
 * 1. It looks up each row's word. A row that finds one is "open", with a cursor in that word's
 * rows.
 * 2. It makes batches of pairs from the open rows, until their cursors have reached the end. The
 *    pairs that pass the conditions are matches. Both of their rows are marked, and they are given
 *    as the join's rules say.
 * 3. If the join gives unmatched probe rows, it gives those that are not marked.
 *
 * A semi or anti join needs only one match for a row, and so drops a row as soon as it is marked.
 *
 * Unmatched rows of the table can be known only when every process has finished probing. The caller
 * sees to that, and then has one prober give them.
 */
#ifndef ENGINE_PROBER_H
#define ENGINE_PROBER_H

#include "engine/join/join_batch.h"
#include "engine/join/join_table.h"

/*
 * When a partition's build rows do not fit in memory, they are taken one slice at a time, and its
 * probe rows are read again for each. This remembers which of those have found a match.
 */
typedef struct SliceMatches {
    ByteBuffer bits; /* one for each probe row, in the order of reading */
    bool is_last_slice;
} SliceMatches;

typedef struct Prober {
    JoinSetup *setup;
    bool null_key_matches; /* see JoinRules */
    JoinBatch batch;
    int64_t rows_removed; /* by the conditions and the filters */

    JoinInput input;
    JoinTable *table;
    SliceMatches *slices; /* NULL unless the table is a slice, and the probe rows' marks matter */
    uint64_t rows_before; /* the input's rows before its current batch */
    uint32_t next_unmatched; /* the next row of the table that prober_next_unmatched() looks at */

    /* These are about the input's current batch. */
    bool is_in_batch;
    bool marks_rows; /* otherwise the rows that are not open have been dropped from it */
    uint32_t row_count, open_count, round;
    uint16_t open_rows[BATCH_ROWS + 8];
    uint32_t cursors[BATCH_ROWS]; /* for each open row, the number of its next partner */
    uint8_t is_matched[BATCH_ROWS];
} Prober;

void prober_init(Prober *prober, JoinSetup *setup, Arena *arena);

/* `input.source` may be NULL if it has no rows. `slices` is NULL unless the table is a slice. */
void prober_start(Prober *prober, JoinInput input, JoinTable *table, SliceMatches *slices);

/* Both fill `prober->batch` with at least one row, or return false at the end. */
bool prober_next(Prober *prober);
bool prober_next_unmatched(Prober *prober);

#endif
