#include "engine/aggregate/ranked_values.h"

#include "engine/kernels/kernel_output.h"

#define LARGEST_ALLOCATION (64 * SLICE_BYTES)
#define BUCKET_BITS 12
#define MOST_CANDIDATES (1 << 15)

typedef struct SliceLink {
    int64_t place; /* an offset in the writer's file, or if negative, ~ of a SharedAddress */
    int64_t process;
    int64_t lowest, highest;
} SliceLink;

SliceStore slice_store_in(Exchange *exchange, size_t memory_limit, Arena *arena) {
    size_t shared_room = exchange->methods->shared_room(exchange) / (size_t)exchange->processes;
    return (SliceStore){exchange, LESSER(memory_limit, shared_room), .slice = buffer_in(arena),
                        .candidates = buffer_in(arena)};
}

static int64_t store_slice(SliceStore *store, Bytes values) {
    Exchange *exchange = store->exchange;
    if (store->room < SLICE_BYTES && store->memory_left >= SLICE_BYTES) {
        store->room = LESSER(store->memory_left, LARGEST_ALLOCATION);
        store->memory_left -= store->room;
        store->next = exchange->methods->allocate(exchange, store->room);
    }
    if (store->room < SLICE_BYTES) {
        exchange->methods->append(exchange, values);
        return exchange->file_size - (int64_t)SLICE_BYTES;
    }
    memcpy(exchange->methods->locate(exchange, store->next), values.data, SLICE_BYTES);
    store->next += SLICE_BYTES;
    store->room -= SLICE_BYTES;
    return ~(int64_t)(store->next - SLICE_BYTES);
}

static SliceLink range_of(Bytes values) {
    SliceLink link = {.lowest = INT64_MAX, .highest = INT64_MIN};
    integers_widen_range(&(Vector){.values = (void *)values.data},
                         (uint32_t)(values.size / sizeof(int64_t)), &link.lowest, &link.highest);
    return link;
}

void ranked_values_end_slice(SliceStore *store, GroupTable *table, RankedState *state) {
    SliceLink link = range_of(state->last_values.bytes);
    link.place = store_slice(store, state->last_values.bytes);
    link.process = store->exchange->process;
    memcpy(group_table_extend(table, &state->slices, sizeof link), &link, sizeof link);
    state->last_values.bytes.size = 0;
}

void ranked_values_merge(SliceStore *store, GroupTable *table, RankedState *state,
                         const RankedState *other) {
    Bytes slices = other->slices.bytes, values = other->last_values.bytes;
    if (slices.size > 0)
        memcpy(group_table_extend(table, &state->slices, slices.size), slices.data, slices.size);
    for (size_t at = 0; at < values.size; at += sizeof(int64_t))
        ranked_values_add(store, table, state, load_i64(values.data + at));
}

static size_t slice_count(const RankedState *state) {
    return state->slices.bytes.size / sizeof(SliceLink);
}

int64_t ranked_values_count(const RankedState *state) {
    return (int64_t)(slice_count(state) * SLICE_VALUES +
                     state->last_values.bytes.size / sizeof(int64_t));
}

/* The part of a group's values in which the wanted rank is known to lie. */
typedef struct Search {
    SliceStore *store;
    const RankedState *state;
    int64_t lowest, highest;
    int64_t count; /* of the values in that range */
    int64_t rank;  /* among them */
} Search;

/* Returns the values of a slice. After the last slice come the state's own. */
static const int64_t *read_part(const Search *search, size_t index, size_t *count) {
    const RankedState *state = search->state;
    Exchange *exchange = search->store->exchange;
    *count =
        index < slice_count(state) ? SLICE_VALUES : state->last_values.bytes.size / sizeof(int64_t);
    if (index == slice_count(state))
        return (const int64_t *)state->last_values.bytes.data;
    SliceLink link = ((const SliceLink *)state->slices.bytes.data)[index];
    host_poll();
    if (link.place < 0)
        return (const int64_t *)exchange->methods->locate(exchange, (SharedAddress)~link.place);
    uint8_t *values = buffer_replace(&search->store->slice, SLICE_BYTES);
    exchange->methods->read(exchange, (int)link.process, link.place, SLICE_BYTES, values);
    return (const int64_t *)values;
}

static void narrow_to_bucket(Search *search) {
    uint64_t lowest = (uint64_t)search->lowest, span = (uint64_t)search->highest - lowest;
    int shift = GREATER(64 - __builtin_clzll(span) - BUCKET_BITS, 0);
    int64_t counts[1 << BUCKET_BITS] = {0};
    for (size_t part = 0, count; part <= slice_count(search->state); part++) {
        const int64_t *values = read_part(search, part, &count);
        for (size_t i = 0; i < count; i++)
            if ((uint64_t)values[i] - lowest <= span)
                counts[((uint64_t)values[i] - lowest) >> shift]++;
    }
    uint64_t bucket = 0;
    for (; search->rank >= counts[bucket]; bucket++)
        search->rank -= counts[bucket];
    search->count = counts[bucket];
    search->lowest = (int64_t)(lowest + (bucket << shift));
    search->highest =
        (int64_t)(lowest + LESSER((bucket << shift) + (((uint64_t)1 << shift) - 1), span));
}

/* Copies the values in the range to `to`, unless that is NULL. Returns the least one above it. */
static int64_t collect(const Search *search, int64_t *to) {
    uint64_t lowest = (uint64_t)search->lowest, span = (uint64_t)search->highest - lowest;
    int64_t above = INT64_MAX, highest = search->highest;
    for (size_t part = 0, count; part <= slice_count(search->state); part++) {
        const int64_t *values = read_part(search, part, &count);
        for (size_t i = 0; to && i < count; i++)
            if ((uint64_t)values[i] - lowest <= span)
                *to++ = values[i];
        for (size_t i = 0; i < count; i++)
            above = LESSER(above, values[i] > highest ? values[i] : INT64_MAX);
    }
    return above;
}

/* Moves the values until the one at `rank` is in its place, with no lesser one after it. */
static void put_in_place(int64_t *values, int64_t count, int64_t rank) {
    for (int64_t first = 0, last = count - 1; first < last;) {
        int64_t pivot = values[rank], left = first, right = last;
        while (left <= right) {
            while (values[left] < pivot)
                left++;
            while (values[right] > pivot)
                right--;
            if (left > right)
                break;
            int64_t moved = values[left];
            values[left++] = values[right];
            values[right--] = moved;
        }
        first = right < rank ? left : first;
        last = rank < left ? right : last;
    }
}

Neighbours ranked_values_find(SliceStore *store, const RankedState *state, int64_t rank) {
    SliceLink all = range_of(state->last_values.bytes);
    for (size_t i = 0; i < slice_count(state); i++) {
        const SliceLink *link = (const SliceLink *)state->slices.bytes.data + i;
        all.lowest = LESSER(all.lowest, link->lowest);
        all.highest = GREATER(all.highest, link->highest);
    }
    Search search = {store, state, all.lowest, all.highest, ranked_values_count(state), rank};
    while (search.count > MOST_CANDIDATES && search.lowest < search.highest)
        narrow_to_bucket(&search);
    if (search.lowest == search.highest)
        return (Neighbours){search.lowest, search.rank + 1 < search.count ? search.lowest
                                                                          : collect(&search, NULL)};

    int64_t *candidates =
        buffer_replace(&store->candidates, (size_t)search.count * sizeof(int64_t));
    int64_t next = collect(&search, candidates);
    put_in_place(candidates, search.count, search.rank);
    for (int64_t i = search.rank + 1; i < search.count; i++)
        next = LESSER(next, candidates[i]);
    return (Neighbours){candidates[search.rank], next};
}
