#include "engine/cutoff.h"

#include <math.h>

#include "engine/evaluate.h"

#define FIRST_RANK (UNKNOWN_RANK + 1)
/* An ignored NULL ranks above every bound. */
#define LAST_RANK (INT64_MAX - 1)

ALWAYS_INLINE int64_t rank_of_value(Storage storage, bool is_descending, Scalar value) {
    int64_t rank = value.integer;
    if (storage == STORE_FLOAT) {
        double real = canonical_float(value.real);
        rank = load_i64(&real);
        rank ^= rank >> 63 & INT64_MAX;
    } else if (storage == STORE_WIDE) {
        rank = (int64_t)GREATER(LESSER(value.wide, INT64_MAX), INT64_MIN);
    } else if (storage == STORE_BYTES) {
        uint64_t head = 0;
        memcpy(&head, value.bytes.data, LESSER(value.bytes.size, sizeof head));
        rank = (int64_t)(__builtin_bswap64(head) ^ (uint64_t)INT64_MIN);
    }
    rank = is_descending ? ~rank : rank;
    return GREATER(LESSER(rank, LAST_RANK), FIRST_RANK);
}

static int64_t rank_of_null(const Cutoff *cutoff) {
    return cutoff->nulls == NULLS_COME_FIRST  ? FIRST_RANK
           : cutoff->nulls == NULLS_COME_LAST ? LAST_RANK
                                              : INT64_MAX;
}

int64_t cutoff_bound(const Cutoff *cutoff) {
    return BUFFER_COUNT(&cutoff->best, int64_t) < cutoff->limit
               ? LAST_RANK
               : BUFFER_ITEMS(&cutoff->best, int64_t)[0];
}

int64_t cutoff_best_rank(const Cutoff *cutoff, ValueRange range) {
    Storage storage = type_storage(cutoff->key->type);
    bool is_descending = cutoff->is_descending;
    int64_t best = range.may_be_null ? rank_of_null(cutoff) : INT64_MAX;
    if (range.may_be_nan)
        best = LESSER(best, rank_of_value(STORE_FLOAT, is_descending, (Scalar){.real = NAN}));
    if (!range.may_be_ordinary)
        return best;
    if (!(is_descending ? range.has_max : range.has_min))
        return FIRST_RANK;
    return LESSER(best,
                  rank_of_value(storage, is_descending, is_descending ? range.max : range.min));
}

ALWAYS_INLINE void rank_values(Storage storage, bool is_descending, const void *values,
                               uint32_t count, int64_t *restrict ranks) {
    for (uint32_t i = 0; i < count; i++)
        ranks[i] = rank_of_value(storage, is_descending, values_get(values, storage, i));
}

void cutoff_rank_rows(const Cutoff *cutoff, Batch *batch, int64_t *ranks) {
    Storage storage = type_storage(cutoff->key->type);
    uint32_t count = batch->rows.count;
    Vector keys = expr_evaluate(cutoff->key, batch);
    keys = vector_flatten(&keys, storage, count, &batch->scratch);
    if (storage == STORE_INT)
        rank_values(STORE_INT, cutoff->is_descending, keys.values, count, ranks);
    else if (storage == STORE_FLOAT)
        rank_values(STORE_FLOAT, cutoff->is_descending, keys.values, count, ranks);
    else
        rank_values(storage, cutoff->is_descending, keys.values, count, ranks);

    int64_t of_null = rank_of_null(cutoff);
    for (uint32_t i = 0; keys.flags && i < count; i++)
        if (keys.flags[i])
            ranks[i] = keys.flags[i] & FLAG_DEFERRED ? UNKNOWN_RANK : of_null;
}

static void add_to_heap(Cutoff *cutoff, int64_t rank) {
    size_t at = BUFFER_COUNT(&cutoff->best, int64_t);
    buffer_extend(&cutoff->best, sizeof rank);
    int64_t *heap = BUFFER_ITEMS(&cutoff->best, int64_t);
    for (; at > 0 && heap[(at - 1) / 2] < rank; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = rank;
}

static void replace_heap_top(Cutoff *cutoff, int64_t rank) {
    int64_t *heap = BUFFER_ITEMS(&cutoff->best, int64_t);
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < cutoff->limit; at = child) {
        child += child + 1 < cutoff->limit && heap[child + 1] > heap[child];
        if (heap[child] <= rank)
            break;
        heap[at] = heap[child];
    }
    heap[at] = rank;
}

void cutoff_offer(Cutoff *cutoff, const int64_t *ranks, uint32_t count) {
    /* Starting from the better end saves heap work on sorted data. */
    bool goes_backward = count > 0 && ranks[count - 1] < ranks[0];
    int64_t bound = cutoff_bound(cutoff);
    for (uint32_t i = 0; i < count; i++) {
        int64_t rank = ranks[goes_backward ? count - 1 - i : i];
        if (rank >= bound || rank == UNKNOWN_RANK)
            continue;
        if (BUFFER_COUNT(&cutoff->best, int64_t) < cutoff->limit)
            add_to_heap(cutoff, rank);
        else
            replace_heap_top(cutoff, rank);
        bound = cutoff_bound(cutoff);
    }
}

void cutoffs_narrow(Cutoff *cutoffs, int count, Batch *batch, bool offers) {
    uint32_t rows = batch->rows.count;
    uint8_t mask[BATCH_ROWS] = {0};
    if (rows == 0)
        return;
    for (Cutoff *cutoff = cutoffs; cutoff < cutoffs + count; cutoff++) {
        int64_t ranks[BATCH_ROWS];
        if (!offers && cutoff_bound(cutoff) == LAST_RANK)
            return;
        cutoff_rank_rows(cutoff, batch, ranks);
        if (offers)
            cutoff_offer(cutoff, ranks, rows);
        int64_t bound = cutoff_bound(cutoff);
        for (uint32_t i = 0; i < rows; i++)
            mask[i] |= ranks[i] <= bound;
    }
    batch_narrow(batch, mask);
}
