/*
 * A 64-bit bitmap is a list of 32-bit ones, each for the numbers that share their upper half. A
 * 32-bit one has a container for each 65,536 numbers: a sorted array, a bit set, or a list of runs.
 */
#include "lake/documents/roaring.h"

#define COOKIE_WITHOUT_RUNS 12346
#define COOKIE_WITH_RUNS 12347
#define CONTAINER_ROWS 65536
#define LONGEST_ARRAY 4096
/* A bitmap with runs lists its containers' offsets only if it has at least this many. */
#define FEWEST_WITH_OFFSETS 4

/* Returns the start of the next `size` bytes, or NULL. */
static const uint8_t *take(Bytes *in, size_t size) {
    const uint8_t *start = in->data;
    if (size > in->size)
        return NULL;
    *in = bytes_after(*in, size);
    return start;
}

typedef struct Container {
    RowBitmap *rows;
    int64_t base;
    int next;  /* the lowest number that may still come */
    int count; /* of the members so far */
} Container;

static bool add_run(Container *container, int first, int length) {
    if (first < container->next || first + length > CONTAINER_ROWS ||
        container->base + first + length > container->rows->row_count)
        return false;
    for (int i = 0; i < length; i++)
        row_bitmap_add(container->rows, container->base + first + i);
    container->next = first + length;
    container->count += length;
    return true;
}

static bool take_runs(Bytes *in, Container *container) {
    const uint8_t *count = take(in, 2),
                  *runs = count ? take(in, 4 * (size_t)load_u16(count)) : NULL;
    for (size_t i = 0; runs && i < load_u16(count); i++)
        if (!add_run(container, load_u16(runs + 4 * i), load_u16(runs + 4 * i + 2) + 1))
            return false;
    return runs != NULL;
}

static bool take_array(Bytes *in, Container *container, size_t count) {
    const uint8_t *values = take(in, 2 * count);
    for (size_t i = 0; values && i < count; i++)
        if (!add_run(container, load_u16(values + 2 * i), 1))
            return false;
    return values != NULL;
}

static bool take_bits(Bytes *in, Container *container) {
    const uint8_t *words = take(in, CONTAINER_ROWS / 8);
    for (int first = 0; words && first < CONTAINER_ROWS; first += 64)
        for (uint64_t bits = load_u64(words + first / 8); bits; bits &= bits - 1)
            if (!add_run(container, first + __builtin_ctzll(bits), 1))
                return false;
    return words != NULL;
}

static bool take_bitmap(Bytes *in, int64_t base, RowBitmap *rows) {
    const uint8_t *cookie = take(in, 4);
    bool has_runs = cookie && load_u16(cookie) == COOKIE_WITH_RUNS;
    const uint8_t *stated = cookie && load_u32(cookie) == COOKIE_WITHOUT_RUNS ? take(in, 4) : NULL;
    if (!has_runs && !stated)
        return false;
    size_t count = has_runs ? (size_t)load_u16(cookie + 2) + 1 : load_u32(stated);
    const uint8_t *run_flags = take(in, has_runs ? (count + 7) / 8 : 0),
                  *headers = take(in, 4 * count);
    if (!run_flags || !headers ||
        !take(in, !has_runs || count >= FEWEST_WITH_OFFSETS ? 4 * count : 0))
        return false;

    for (size_t i = 0; i < count; i++) {
        const uint8_t *header = headers + 4 * i;
        int members = load_u16(header + 2) + 1;
        Container container = {rows, base + (int64_t)load_u16(header) * CONTAINER_ROWS};
        host_poll();
        if (i > 0 && load_u16(header) <= load_u16(header - 4))
            return false;
        bool is_sound = has_runs && (run_flags[i / 8] >> i % 8 & 1) ? take_runs(in, &container)
                        : members <= LONGEST_ARRAY ? take_array(in, &container, (size_t)members)
                                                   : take_bits(in, &container);
        if (!is_sound || container.count != members)
            return false;
    }
    return true;
}

bool roaring_add_to(Bytes stored, RowBitmap *rows) {
    const uint8_t *count = take(&stored, 8);
    int64_t last_key = -1;
    for (uint64_t i = 0; count && i < load_u64(count); i++) {
        const uint8_t *key = take(&stored, 4);
        if (!key || load_i32(key) <= last_key || load_i32(key) == INT32_MAX)
            return false;
        last_key = load_i32(key);
        if (!take_bitmap(&stored, last_key << 32, rows))
            return false;
    }
    return count && stored.size == 0;
}
