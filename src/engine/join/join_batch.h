/*
 * A JoinBatch is the output of a join. Each of its rows is a row of the probe side's batch and a
 * row of the table, known only by their indexes. A column is fetched when somebody asks for it.
 *
 * Where no probe row occurs twice, the two batches can be aligned, so that row i of one is row i of
 * the other. The probe side's vectors then serve as they are, and rows that are dropped here are
 * dropped there too. So a scan below many joins decodes a column only for rows that passed them
 * all.
 *
 * A column of a small table is given as a dictionary, with an entry for each of the table's rows.
 * Expressions and GROUP BY above the join then work once for each of those, not for each pair.
 */
#ifndef ENGINE_JOIN_BATCH_H
#define ENGINE_JOIN_BATCH_H

#include "engine/join/join_setup.h"
#include "engine/rows/stored_rows.h"

typedef struct JoinBatch {
    Batch base; /* must be first: the producer's methods cast it to the JoinBatch */
    const JoinColumn *columns;

    const JoinInput *probe;
    const StoredRows *build;
    bool has_side[2]; /* if not, that side's columns are NULL */
    bool is_aligned;
    uint16_t probe_rows[BATCH_ROWS]; /* undefined when aligned */
    uint32_t build_rows[BATCH_ROWS];

    Vector *dictionaries; /* for each column of the batch; made on first use */
    Scratch dictionary_memory;
} JoinBatch;

void join_batch_init(JoinBatch *batch, const JoinSetup *setup, Arena *arena);

/* Makes the batches that follow take their rows from these. */
void join_batch_use(JoinBatch *batch, const JoinInput *probe, const StoredRows *build);

/* Starts a batch of `count` rows, whose indexes the caller has filled in for the sides it has. */
void join_batch_start(JoinBatch *batch, uint32_t count, bool has_probe, bool has_build,
                      bool is_aligned);

static inline uint32_t join_batch_probe_row(const JoinBatch *batch, uint32_t row) {
    return batch->is_aligned ? row : batch->probe_rows[row];
}

#endif
