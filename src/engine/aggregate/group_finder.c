#include "engine/aggregate/group_finder.h"

#include "engine/kernels/kernel_output.h"

/*
 * Room for this many numbers is cheap enough to make at once. More must be earned by as many rows.
 */
#define FEW_NUMBERS (1 << 16)
#define MOST_NUMBERS (1 << 21)
/* This many rows are looked at to decide whether a batch has runs of equal keys. */
#define ROWS_TRIED_FOR_RUNS 32

GroupFinder group_finder_for(GroupTable *table, size_t memory_limit, Arena *arena) {
    return (GroupFinder){
        table, GREATER(LESSER(memory_limit / 8 / sizeof(uint32_t), MOST_NUMBERS), FEW_NUMBERS),
        .known = buffer_in(arena), .lowest_seen = INT64_MAX, .highest_seen = INT64_MIN};
}

static void find_by_value(const GroupFinder *finder, const Vector *keys, uint32_t count,
                          uint32_t *groups, Scratch *scratch) {
    const GroupLayout *layout = finder->table->layout;
    Vector flat[MOST_GROUP_KEYS];
    for (int key = 0; key < layout->key_count; key++)
        flat[key] = vector_flatten(&keys[key], layout->key_forms[key], count, scratch);
    (finder->only_appends ? group_table_append : group_table_find)(
        finder->table, group_keys_pack(layout, flat, count, scratch), layout->keys_end, count,
        groups);
}

static void find_chosen(const GroupFinder *finder, const Vector *keys, const uint16_t *rows,
                        uint32_t count, uint32_t *groups, Scratch *scratch) {
    const GroupTable *table = finder->table;
    Vector chosen[MOST_GROUP_KEYS];
    for (int key = 0; key < table->layout->key_count; key++)
        chosen[key] =
            vector_select(&keys[key], table->layout->key_forms[key], rows, count, scratch);
    find_by_value(finder, chosen, count, groups, scratch);
}

/*
 * Returns true if a quick test shows that all rows have the same keys. That is so when there are no
 * keys, for partition columns, and often for sorted data.
 */
static bool keys_are_uniform(const GroupLayout *layout, const Vector *keys, uint32_t count) {
    for (int i = 0; i < layout->key_count; i++) {
        const Vector *key = &keys[i];
        const int64_t *integers = key->values;
        if (key->codes ? key->entries > 1
                       : layout->key_forms[i] != FORM_INT || key->flags ||
                             integers[0] != integers[count - 1] ||
                             !integers_within(integers, count, integers[0], integers[0]))
            return false;
    }
    return true;
}

/* Marks each row whose keys may differ from those of the row before. */
static void mark_run_starts(const GroupLayout *layout, const Vector *keys, uint32_t count,
                            uint8_t *restrict starts) {
    memset(starts, 0, count);
    starts[0] = 1;
    for (int key = 0; key < layout->key_count; key++) {
        const uint32_t *codes = keys[key].codes;
        const int64_t *bits = keys[key].values;
        const uint8_t *flags = keys[key].flags;
        bool is_wide = form_width(layout->key_forms[key]) > sizeof *bits;
        for (size_t i = 1; codes && i < count; i++)
            starts[i] |= codes[i] != codes[i - 1];
        for (size_t i = 1; !codes && !is_wide && i < count; i++)
            starts[i] |= bits[i] != bits[i - 1];
        /* Strings count as equal only if they are the very same bytes, as a kernel's often are. */
        for (size_t i = 2; !codes && is_wide && i < 2 * (size_t)count; i += 2)
            starts[i / 2] |= (bits[i] != bits[i - 2]) | (bits[i + 1] != bits[i - 1]);
        for (size_t i = 1; !codes && flags && i < count; i++)
            starts[i] |= flags[i] != flags[i - 1];
    }
}

/* Returns false, and does nothing, unless most of the first rows repeat the one before. */
static bool find_by_runs(const GroupFinder *finder, const Vector *keys, uint32_t count,
                         uint32_t *groups, Scratch *scratch) {
    uint8_t starts[BATCH_ROWS];
    uint16_t first_rows[BATCH_ROWS + 8];
    uint32_t found[BATCH_ROWS], tried = LESSER(count, ROWS_TRIED_FOR_RUNS);
    mark_run_starts(finder->table->layout, keys, tried, starts);
    if (2 * mask_to_indexes(starts, tried, first_rows) > tried)
        return false;
    mark_run_starts(finder->table->layout, keys, count, starts);
    find_chosen(finder, keys, first_rows, mask_to_indexes(starts, count, first_rows), found,
                scratch);
    for (uint32_t i = 0, runs = 0; i < count; i++) {
        runs += starts[i];
        groups[i] = found[runs - 1];
    }
    return true;
}

/*
 * Numbers the combinations of codes, if every key has them. The columns of a join's build side all
 * have the same codes, and so count as one.
 */
static bool numbering_of_codes(const GroupFinder *finder, const Vector *keys, uint32_t count,
                               KeyNumbering *numbering) {
    *numbering = (KeyNumbering){1};
    for (int key = 0; key < finder->table->layout->key_count; key++) {
        if (!keys[key].codes)
            return false;
        bool is_implied =
            key > 0 && keys[key].entries == keys[key - 1].entries &&
            memcmp(keys[key].codes, keys[key - 1].codes, count * sizeof(uint32_t)) == 0;
        numbering->implied_keys |= (uint64_t)is_implied << key;
        numbering->dictionaries[key] = keys[key].dictionary;
        numbering->count *= is_implied ? 1 : keys[key].entries;
        if (numbering->count > finder->most_numbers)
            return false;
    }
    return true;
}

/* Numbers the only key by its distance from an integer below all that have been seen. */
static bool numbering_of_integers(GroupFinder *finder, const Vector *keys, uint32_t count,
                                  KeyNumbering *numbering) {
    const GroupLayout *layout = finder->table->layout;
    if (layout->key_count != 1 || layout->key_forms[0] != FORM_INT || keys->codes || keys->flags)
        return false;
    *numbering = finder->numbering;
    if (numbering->count > 0 && !numbering->dictionaries[0] &&
        integers_within(keys->values, count, numbering->lowest,
                        numbering->lowest + (int64_t)numbering->count - 1))
        return true;

    /* Once the keys have lain too far apart, they are not looked at again. */
    if ((Int128)finder->highest_seen - finder->lowest_seen < (Int128)finder->most_numbers)
        integers_widen_range(keys, count, &finder->lowest_seen, &finder->highest_seen);
    Int128 span = (Int128)finder->highest_seen - finder->lowest_seen + 1;
    if (span > (Int128)finder->most_numbers / 2)
        return false;
    /* With room to spare on both sides, a growing range is seldom numbered anew. */
    Int128 lowest = GREATER(finder->lowest_seen - span / 2, INT64_MIN),
           highest = LESSER(finder->highest_seen + span / 2, INT64_MAX - 1);
    *numbering = (KeyNumbering){(uint64_t)(highest - lowest + 1), .lowest = (int64_t)lowest};
    return finder->highest_seen <= highest;
}

/* Makes `known` serve a numbering. Returns false if that does not pay yet. */
static bool adopt(GroupFinder *finder, const KeyNumbering *numbering, uint32_t count) {
    if (memcmp(numbering, &finder->numbering, sizeof *numbering) != 0 ||
        finder->generation != finder->table->generation) {
        finder->numbering = *numbering;
        finder->generation = finder->table->generation;
        finder->rows_numbered = finder->known.size = 0;
    }
    finder->rows_numbered += count;
    size_t bytes = numbering->count * sizeof(uint32_t);
    if (finder->known.size == 0 &&
        (numbering->count <= FEW_NUMBERS || numbering->count <= 4 * finder->rows_numbered))
        memset(buffer_replace(&finder->known, bytes), 0, bytes);
    return finder->known.size > 0;
}

static const uint32_t *numbers_of(const GroupFinder *finder, const Vector *keys, uint32_t count,
                                  Scratch *scratch) {
    if (!keys->codes) {
        uint32_t *restrict distances = SCRATCH_ARRAY(scratch, uint32_t, count);
        for (size_t i = 0; i < count; i++)
            distances[i] =
                (uint32_t)(((const int64_t *)keys->values)[i] - finder->numbering.lowest);
        return distances;
    }
    const uint32_t *numbers = keys->codes;
    for (int key = 1; key < finder->table->layout->key_count; key++) {
        if (finder->numbering.implied_keys >> key & 1)
            continue;
        uint32_t *restrict combined = SCRATCH_ARRAY(scratch, uint32_t, count),
                           entries = keys[key].entries;
        for (size_t i = 0; i < count; i++)
            combined[i] = numbers[i] * entries + keys[key].codes[i];
        numbers = combined;
    }
    return numbers;
}

static void find_by_number(GroupFinder *finder, const Vector *keys, uint32_t count,
                           uint32_t *restrict groups, Scratch *scratch) {
    const uint32_t *numbers = numbers_of(finder, keys, count, scratch);
    uint32_t *known = BUFFER_ITEMS(&finder->known, uint32_t), found[BATCH_ROWS];
    uint8_t is_missing[BATCH_ROWS];
    uint16_t missing[BATCH_ROWS + 8];
    gather_by_u32(found, known, sizeof *known, numbers, count);
    for (size_t i = 0; i < count; i++) {
        groups[i] = found[i] - 1;
        is_missing[i] = found[i] == 0;
    }
    uint32_t missing_count = mask_to_indexes(is_missing, count, missing);
    if (missing_count == 0)
        return;
    find_chosen(finder, keys, missing, missing_count, found, scratch);
    for (uint32_t i = 0; i < missing_count; i++)
        known[numbers[missing[i]]] = (groups[missing[i]] = found[i]) + 1;
}

Targets group_finder_find(GroupFinder *finder, const Vector *keys, uint32_t count, uint32_t *groups,
                          Scratch *scratch) {
    GroupTable *table = finder->table;
    Targets targets = {table, groups, keys_are_uniform(table->layout, keys, count), count};
    KeyNumbering numbering;
    if (targets.is_single) {
        find_by_value(finder, keys, 1, groups, scratch);
    } else if (numbering_of_codes(finder, keys, count, &numbering) &&
               adopt(finder, &numbering, count)) {
        find_by_number(finder, keys, count, groups, scratch);
    } else if (!find_by_runs(finder, keys, count, groups, scratch)) {
        if (numbering_of_integers(finder, keys, count, &numbering) &&
            adopt(finder, &numbering, count))
            find_by_number(finder, keys, count, groups, scratch);
        else
            find_by_value(finder, keys, count, groups, scratch);
    }
    return targets;
}
