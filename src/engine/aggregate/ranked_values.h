/*
 * Keeps all the values of each group, so that the one at any rank can be found. Percentiles need
 * that. A value is held as a 64-bit integer that sorts as the value does.
 *
 * A group may have more values than fit in memory. So its state holds only the last few, and links
 * to *slices*, which have a fixed number each. A slice is written once, to shared memory while
 * there is room and then to the process's file. Spilling a group or handing it to another process
 * moves only the links.
 *
 * Nothing is sorted. A rank is found by counting the values in buckets, and narrowing the range to
 * the bucket that holds it, until few enough are left to be picked from in memory.
 */
#ifndef ENGINE_RANKED_VALUES_H
#define ENGINE_RANKED_VALUES_H

#include "engine/aggregate/group_table.h"
#include "engine/exchange/exchange.h"

typedef struct RankedState {
    GrowingBytes last_values;
    GrowingBytes slices;
} RankedState;

/* Where one process puts slices. It serves all the states of an aggregation. */
typedef struct SliceStore {
    Exchange *exchange;
    size_t memory_left;
    SharedAddress next; /* the unused part of the newest allocation */
    size_t room;
    ByteBuffer slice, candidates;
} SliceStore;

SliceStore slice_store_in(Exchange *exchange, size_t memory_limit, Arena *arena);

/* Maps a float to an integer of the same order, in which NaN is the greatest. */
static inline int64_t ordered_bits_of(double value) {
    int64_t bits = INT64_MAX;
    if (value == value)
        memcpy(&bits, &value, sizeof bits);
    return bits ^ (bits >> 63 & INT64_MAX);
}

static inline double float_of_ordered_bits(int64_t bits) {
    double value;
    bits ^= bits >> 63 & INT64_MAX;
    memcpy(&value, &bits, sizeof value);
    return value;
}

#define SLICE_VALUES 1024
#define SLICE_BYTES (SLICE_VALUES * sizeof(int64_t))

void ranked_values_end_slice(SliceStore *store, GroupTable *table, RankedState *state);

static inline void ranked_values_add(SliceStore *store, GroupTable *table, RankedState *state,
                                     int64_t value) {
    *(int64_t *)group_table_extend(table, &state->last_values, sizeof value) = value;
    if (RARELY(state->last_values.bytes.size == SLICE_BYTES))
        ranked_values_end_slice(store, table, state);
}

void ranked_values_merge(SliceStore *store, GroupTable *table, RankedState *state,
                         const RankedState *other);

int64_t ranked_values_count(const RankedState *state);

/* The value at some rank, and the one after it. After the greatest comes INT64_MAX. */
typedef struct Neighbours {
    int64_t at, next;
} Neighbours;

/* `rank` counts from 0, and must be below the number of values. */
Neighbours ranked_values_find(SliceStore *store, const RankedState *state, int64_t rank);

#endif
