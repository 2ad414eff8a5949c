/* Evaluates the keys and the aggregates' arguments on one batch, and feeds the accumulators. */
#ifndef ENGINE_INTAKE_H
#define ENGINE_INTAKE_H

#include "engine/aggregate/accumulator.h"

/*
 * A decimal key stays deferred, even once it is settled, if it is NaN or an infinity. This returns
 * a number that tells those apart. The key is stored as that number, with the deferred flag.
 */
typedef int64_t (*SpecialKey)(const BatchExpr *key, uint32_t row);

/* Evaluates a settled key for the rows whose `mask` is 1, or for all if that is NULL. */
Vector intake_key(BatchExpr *key, SpecialKey special_key, Batch *batch, const uint8_t *mask);

/* The rows of a batch that an accumulator takes. When `is_all` is set, `mask` is undefined. */
typedef struct Taken {
    bool is_all;
    uint8_t mask[BATCH_ROWS];
} Taken;

/* Starts with the rows that pass the accumulator's FILTER. */
void take_filtered(const Accumulator *accumulator, Targets targets, Batch *batch, Taken *taken);
void leave_out_flagged(Taken *taken, const Vector *values, uint8_t flags, uint32_t count);

/* Adds each row of the batch to its group's state. The accumulator must not be a DISTINCT one. */
void intake_accumulate(const Accumulator *accumulator, Targets targets, Batch *batch);

#endif
