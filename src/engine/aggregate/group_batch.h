/*
 * A batch of the finished groups of an aggregation. A column is a key, the result of an
 * accumulator or a value of GROUPING(), and is read from the groups' rows when it is first asked
 * for. Where only the host can finish an aggregate, as for a mean, the values are deferred.
 */
#ifndef ENGINE_GROUP_BATCH_H
#define ENGINE_GROUP_BATCH_H

#include "engine/aggregate/aggregation.h"

typedef struct GroupResult {
    enum { RESULT_OF_HOST, RESULT_OF_KEY, RESULT_OF_STATE, RESULT_OF_SET } origin;
    int index;             /* of the key or the accumulator */
    const int64_t *by_set; /* for RESULT_OF_SET: an integer for each grouping set */
} GroupResult;

typedef struct GroupBatch {
    Batch base; /* must be first: the producer's methods cast it to the GroupBatch */
    Aggregation *aggregation;
    const GroupResult *results; /* for each column */
    const GroupTable *table;    /* NULL before the first batch */
    uint32_t next_group;
    const uint8_t *rows[BATCH_ROWS];
} GroupBatch;

/* Returns the type of an exact sum of values of the given type. */
static inline ValueType type_of_exact_sum(ValueType addend) {
    return decimal_type(WIDE_DIGITS, addend.scale, addend.is_loose);
}

/* Returns the type of what an accumulator's state holds, or the opaque type if it is no result. */
ValueType type_of_state(const Accumulator *accumulator);

/* A column that is not the host's must have the type of its key or state. */
GroupBatch *group_batch_create(Aggregation *aggregation, const GroupResult *results,
                               const ValueType *types, int column_count, TimeZone *zone,
                               Arena *arena);

/* Fills the batch with the next groups, after aggregation_run(). Returns false at the end. */
bool group_batch_next(GroupBatch *batch);

#endif
