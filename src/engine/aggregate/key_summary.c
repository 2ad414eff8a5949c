#include "engine/aggregate/key_summary.h"

/* At most one in this many bits is set. */
#define BITS_PER_KEY 16

/* A slot has only this much of a hash. */
#define MOST_BITS (UINT64_C(1) << 32)

/*
 * Both loops below take the hashes from the table's slots. Those are nearly in the order of the
 * hashes' low bits, so the bitmap is visited in a few ascending runs, and not at random.
 */
KeySummary key_summary_of(const GroupTable *table, Exchange *exchange) {
    KeySummary summary = {.bit_count = 64};
    if (table->count == 0)
        return (KeySummary){0};
    while (summary.bit_count < LESSER((uint64_t)table->count * BITS_PER_KEY, MOST_BITS))
        summary.bit_count *= 2;
    summary.bitmap = exchange->methods->allocate(exchange, summary.bit_count / 8);
    uint8_t *bitmap =
        memset(exchange->methods->locate(exchange, summary.bitmap), 0, summary.bit_count / 8);
    host_poll();
    for (size_t i = 0; i < table->slot_count; i++) {
        uint64_t slot = table->slots[i], bit = slot >> 32 & (summary.bit_count - 1);
        bitmap[bit / 8] |= (uint8_t)((slot != 0) << bit % 8);
    }
    return summary;
}

/* `is_shared` is indexed by a slot's lower half, which is 0 or a group's index plus 1. */
static void mark_shared(const KeySummary *summary, Exchange *exchange, const GroupTable *table,
                        uint8_t *restrict is_shared) {
    const uint8_t *bitmap = exchange->methods->locate(exchange, summary->bitmap);
    host_poll();
    for (size_t i = 0; i < table->slot_count; i++) {
        uint64_t slot = table->slots[i], bit = slot >> 32 & (summary->bit_count - 1);
        is_shared[(uint32_t)slot & -(uint32_t)(bitmap[bit / 8] >> bit % 8 & 1)] = true;
    }
}

/* Swaps groups until the shared ones come last, and returns where those start. */
static uint32_t move_shared_last(GroupTable *table, const uint8_t *is_shared) {
    size_t words = table->layout->row_size / sizeof(uint64_t);
    for (uint32_t front = 0, back = table->count;; front++, back--) {
        while (front < back && !is_shared[front])
            front++;
        while (front < back && is_shared[back - 1])
            back--;
        if (front == back)
            return front;
        uint64_t *a = (uint64_t *)group_row(table, front),
                 *b = (uint64_t *)group_row(table, back - 1);
        for (size_t i = 0; i < words; i++) {
            uint64_t word = a[i];
            a[i] = b[i];
            b[i] = word;
        }
    }
}

uint32_t key_summaries_pick_own(const KeySummary *summaries, Exchange *exchange,
                                GroupTable *table) {
    for (int process = 0; process < exchange->processes; process++)
        if (summaries[process].may_have_any_key)
            return 0;
    uint8_t *is_shared = ARENA_NEW(table->rows.arena, uint8_t, 1 + (size_t)table->count);
    for (int process = 0; process < exchange->processes; process++)
        if (process != exchange->process && summaries[process].bitmap)
            mark_shared(&summaries[process], exchange, table, is_shared);
    uint32_t own_count = move_shared_last(table, is_shared + 1);
    arena_free(is_shared);
    return own_count;
}
