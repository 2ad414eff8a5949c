/* A SpilledInput reads the probe rows of one spilled partition back, and is a JoinInput of them. */
#ifndef ENGINE_SPILLED_INPUT_H
#define ENGINE_SPILLED_INPUT_H

#include "engine/join/join_input.h"
#include "engine/rows/stored_batch.h"

typedef struct SpilledInput {
    StoredBatch batch; /* must be first: the source's method casts it to the SpilledInput */
    BatchSource source;
    JoinInput input;

    BlockReader reader; /* the caller sets this before each reading */
    ByteBuffer block;
    StoredRows rows; /* the block that the batch is of */
} SpilledInput;

/* `columns` describes the stored columns of the probe side. */
SpilledInput *spilled_input_create(const StoredRows *columns, TimeZone *zone, Arena *arena);

#endif
