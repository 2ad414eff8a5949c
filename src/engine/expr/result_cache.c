#include "engine/expr/result_cache.h"

#include <time.h>

#include "engine/kernels/key_words.h"

#define FIRST_SLOT_BITS 8
/* A table with more slots than this is beyond the processor's cache, so rows are fetched ahead. */
#define CACHED_SLOT_BITS 12
#define PREFETCHED_ROWS 32
/* The cache judges itself after every so many look-ups. */
#define TRIAL_LOOK_UPS 4096
/* While it has room, it gives up if its hits suggest more distinct values than this. */
#define MOST_DISTINCT_VALUES (1 << 21)
/* Once it is full, it gives up unless one look-up in so many is a hit. */
#define LOOK_UPS_FOR_A_HIT 8
/* Beyond the processor's cache, a hit takes about this long. A quicker function is not worth it. */
#define NANOSECONDS_OF_A_HIT 200
/* The host is timed on the first so many misses, of which the quickest counts. */
#define TIMED_MISSES 64

/* The bytes of the input, and then those of the result, follow. */
typedef struct Entry {
    Cell result;
    uint32_t input_size;
    uint8_t input_scale;
    uint8_t bytes[];
} Entry;

typedef struct Slot {
    uint64_t hash;
    const Entry *entry; /* NULL if the slot is free */
} Slot;

struct ResultCache {
    int column;
    ValueType input, result;
    size_t memory_limit;
    Scratch entries;
    Slot *slots;
    int slot_bits;
    size_t count;
    Cell missed;
    uint64_t missed_hash, first_dictionary;
    uint32_t last_row, prefetched_end;
    uint64_t look_ups, hits, hits_before_trial;
    int64_t missed_at, least_nanoseconds;
    bool is_full, has_given_up;
};

ResultCache *result_cache_create(const Batch *batch, int column, ValueType result,
                                 size_t memory_limit, Arena *arena) {
    ResultCache *cache = ARENA_NEW(arena, ResultCache, 1);
    *cache = (ResultCache){
        column,         batch->columns[column].type, result,
        memory_limit,   scratch_in(arena),           ARENA_NEW(arena, Slot, 1 << FIRST_SLOT_BITS),
        FIRST_SLOT_BITS};
    return cache;
}

bool result_cache_pays(const ResultCache *cache) {
    return !cache->has_given_up;
}

/* Values that are equal but print differently, such as the two zeros, have different bytes. */
static Bytes bytes_of_input(const ResultCache *cache, const Cell *input) {
    ValueForm form = type_form(cache->input);
    return form == FORM_BYTES ? input->value.bytes
                              : (Bytes){(const uint8_t *)&input->value, form_width(form)};
}

static size_t first_slot_of(const ResultCache *cache, uint64_t hash) {
    return hash >> (64 - cache->slot_bits);
}

static size_t next_slot(const ResultCache *cache, size_t slot) {
    return (slot + 1) & (((size_t)1 << cache->slot_bits) - 1);
}

static int64_t nanoseconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

/* Among n values that are drawn from d, about n * n / 2d repeat an earlier one. */
static void judge(ResultCache *cache) {
    double look_ups = (double)cache->look_ups;
    cache->has_given_up =
        cache->is_full
            ? (cache->hits - cache->hits_before_trial) * LOOK_UPS_FOR_A_HIT < TRIAL_LOOK_UPS
            : cache->hits * LOOK_UPS_FOR_A_HIT < cache->look_ups &&
                  look_ups * look_ups > 2.0 * MOST_DISTINCT_VALUES * (double)cache->hits;
    cache->has_given_up |=
        cache->slot_bits > CACHED_SLOT_BITS && cache->least_nanoseconds < NANOSECONDS_OF_A_HIT;
    cache->hits_before_trial = cache->hits;
}

static uint64_t hash_of(const ResultCache *cache, const Vector *rows, uint32_t row) {
    Scalar value = values_get(rows->values, type_form(cache->input), vector_position(rows, row));
    return (uint64_t)key_word_of(cache->input, value) * 0x9e3779b97f4a7c15;
}

/* A look-up misses the processor's cache twice. Those of several rows can wait at the same time. */
static void prefetch(ResultCache *cache, const Vector *rows, uint32_t first, uint32_t row_count) {
    const Slot *slots[PREFETCHED_ROWS];
    uint32_t count = LESSER(row_count - first, PREFETCHED_ROWS);
    for (uint32_t i = 0; i < count; i++)
        __builtin_prefetch(
            slots[i] = &cache->slots[first_slot_of(cache, hash_of(cache, rows, first + i))]);
    for (uint32_t i = 0; i < count; i++) {
        const char *entry = (const char *)slots[i]->entry;
        if (!entry)
            continue;
        __builtin_prefetch(entry);
        __builtin_prefetch(entry + 64);
    }
    cache->prefetched_end = first + count;
}

bool result_cache_find(ResultCache *cache, const Batch *batch, uint32_t row, Cell *result) {
    const Vector *rows = &batch->columns[cache->column].rows;
    uint64_t dictionary = rows->codes ? rows->dictionary : 0;
    /* The entries of one dictionary all differ, so those of the first say nothing of repeats. */
    if (cache->count == 0)
        cache->first_dictionary = dictionary;
    if ((!dictionary || dictionary != cache->first_dictionary) &&
        ++cache->look_ups % TRIAL_LOOK_UPS == 0)
        judge(cache);
    if (row < cache->last_row)
        cache->prefetched_end = 0;
    else if (cache->slot_bits > CACHED_SLOT_BITS && row >= cache->prefetched_end &&
             row <= cache->last_row + 2)
        prefetch(cache, rows, row, batch->row_count);
    cache->last_row = row;

    Cell input = cache->missed = cell_at(rows, cache->input, vector_position(rows, row));
    Bytes bytes = bytes_of_input(cache, &input);
    uint64_t hash = cache->missed_hash = hash_of(cache, rows, row);
    for (size_t at = first_slot_of(cache, hash); cache->slots[at].entry;
         at = next_slot(cache, at)) {
        const Entry *entry = cache->slots[at].entry;
        if (cache->slots[at].hash == hash && entry->input_scale == input.scale &&
            bytes_equal((Bytes){entry->bytes, entry->input_size}, bytes)) {
            cache->hits++;
            *result = entry->result;
            return true;
        }
    }
    if (cache->count < TIMED_MISSES)
        cache->missed_at = nanoseconds_now();
    return false;
}

static void put_in_slot(ResultCache *cache, Slot filled) {
    size_t at = first_slot_of(cache, filled.hash);
    while (cache->slots[at].entry)
        at = next_slot(cache, at);
    cache->slots[at] = filled;
}

static void double_slots(ResultCache *cache) {
    Slot *old = cache->slots;
    size_t count = (size_t)1 << cache->slot_bits++;
    cache->slots = ARENA_NEW(cache->entries.arena, Slot, 2 * count);
    for (size_t i = 0; i < count; i++)
        if (old[i].entry)
            put_in_slot(cache, old[i]);
    arena_free(old);
}

void result_cache_add(ResultCache *cache, Cell result) {
    if (cache->count < TIMED_MISSES) {
        int64_t taken = nanoseconds_now() - cache->missed_at;
        cache->least_nanoseconds =
            cache->count == 0 ? taken : LESSER(taken, cache->least_nanoseconds);
    }
    Cell input = cache->missed;
    Bytes bytes = bytes_of_input(cache, &input);
    bool has_bytes = type_form(cache->result) == FORM_BYTES && !result.flag,
         must_grow = 2 * cache->count >= (size_t)1 << cache->slot_bits;
    size_t size = sizeof(Entry) + bytes.size + (has_bytes ? result.value.bytes.size : 0);
    cache->is_full |=
        cache->entries.capacity + size + (sizeof(Slot) << (cache->slot_bits + must_grow)) >
        cache->memory_limit;
    if (cache->is_full || cache->has_given_up)
        return;
    if (must_grow)
        double_slots(cache);
    Entry *entry = scratch_alloc(&cache->entries, size);
    *entry = (Entry){result, (uint32_t)bytes.size, input.scale};
    memcpy(entry->bytes, bytes.data, bytes.size);
    if (has_bytes)
        entry->result.value.bytes.data =
            memcpy(entry->bytes + bytes.size, result.value.bytes.data, result.value.bytes.size);
    put_in_slot(cache, (Slot){cache->missed_hash, entry});
    cache->count++;
}
