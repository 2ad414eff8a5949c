#include "engine/aggregate/distinct_values.h"

#include "engine/aggregate/held_values.h"

static int count_arguments(const Accumulator *accumulator) {
    return accumulator->fields ? accumulator->field_count : 1;
}

static BatchExpr *argument_at(const Accumulator *accumulator, int index) {
    return accumulator->fields ? accumulator->fields[index] : accumulator->argument;
}

/* A key of -0 is stored as 0, so a float that will be shown is also kept as it came. */
static bool keeps_first(const Accumulator *accumulator) {
    return accumulator_holds_values(accumulator) && type_is_float(accumulator->argument->type);
}

void distinct_values_init(Grouping *values, const Accumulator *accumulator,
                          const GroupLayout *of_groups, Arena *arena) {
    ValueForm keys[MOST_GROUP_KEYS];
    memcpy(keys, of_groups->key_forms, sizeof keys);
    for (int i = 0; i < count_arguments(accumulator); i++)
        keys[of_groups->key_count + i] = type_form(argument_at(accumulator, i)->type);
    values->accumulators = ARENA_NEW(arena, Accumulator, 2);
    if (accumulator->kind == ACCUMULATE_MODE)
        values->accumulators[values->accumulator_count++] = (Accumulator){ACCUMULATE_COUNT};
    if (keeps_first(accumulator))
        values->accumulators[values->accumulator_count++] =
            (Accumulator){ACCUMULATE_FIRST, accumulator->argument};
    grouping_init(values, keys, of_groups->key_count + count_arguments(accumulator), arena);
}

void distinct_values_collect(Grouping *values, const Accumulator *accumulator, const Vector *keys,
                             SpecialKey special_key, Batch *batch) {
    int width = values->layout.key_count, first = width - count_arguments(accumulator);
    uint32_t count = batch->row_count, groups[BATCH_ROWS];
    Vector pairs[MOST_GROUP_KEYS];
    Taken taken;

    take_filtered(accumulator, (Targets){.count = count}, batch, &taken);
    memcpy(pairs, keys, (size_t)first * sizeof *keys);
    for (int key = first; key < width; key++)
        pairs[key] = intake_key(argument_at(accumulator, key - first), special_key, batch,
                                taken.is_all ? NULL : taken.mask);
    if (!accumulator->fields && accumulator->kind != ACCUMULATE_LIST)
        leave_out_flagged(&taken, &pairs[first], FLAG_NULL, count);
    if (!taken.is_all) {
        uint16_t kept[BATCH_ROWS + 8];
        count = mask_to_indexes(taken.mask, count, kept);
        for (int key = 0; key < width; key++)
            pairs[key] = vector_select(&pairs[key], values->layout.key_forms[key], kept, count,
                                       &batch->scratch);
    }
    if (count == 0)
        return;
    Targets targets = grouping_find(values, pairs, count, groups, &batch->scratch);
    if (keeps_first(accumulator))
        pairs[first] = vector_flatten(&pairs[first], FORM_FLOAT, count, &batch->scratch);
    for (int i = 0; i < values->accumulator_count; i++)
        accumulator_add(&values->accumulators[i], targets, &pairs[first], &batch->scratch);
}

/* Copies eight bytes from each of `count` rows. */
static void *words_at(const GroupTable *table, uint32_t first, uint32_t count, size_t offset,
                      Scratch *scratch) {
    int64_t *words = SCRATCH_ARRAY(scratch, int64_t, count);
    for (uint32_t i = 0; i < count; i++)
        words[i] = load_i64(group_row(table, first + i) + offset);
    return words;
}

static void add_some(const Grouping *values, uint32_t first, const Accumulator *accumulator,
                     Grouping *groups, Scratch *scratch) {
    const GroupTable *table = &values->table;
    uint32_t count = LESSER(table->count - first, BATCH_ROWS), found[BATCH_ROWS];
    Vector pairs[MOST_GROUP_KEYS], *value = &pairs[groups->layout.key_count];
    for (int key = 0; key <= groups->layout.key_count; key++)
        pairs[key] = group_keys_unpack(table->layout, key, group_row(table, first), count, scratch);
    Targets targets = grouping_find(groups, pairs, count, found, scratch);
    if (!accumulator_holds_values(accumulator)) {
        accumulator_add(accumulator, targets, value, scratch);
        return;
    }
    if (keeps_first(accumulator))
        value->values = words_at(table, first, count,
                                 values->accumulators[values->accumulator_count - 1].offset +
                                     offsetof(PartState, value),
                                 scratch);
    held_values_add(accumulator, targets, value,
                    accumulator->kind == ACCUMULATE_MODE
                        ? words_at(table, first, count, values->accumulators->offset, scratch)
                        : NULL);
}

void distinct_values_add(Grouping *values, const Accumulator *accumulator, Grouping *groups,
                         Scratch *scratch) {
    while (grouping_next_part(values)) {
        for (uint32_t first = 0; first < values->table.count; first += BATCH_ROWS) {
            host_poll();
            scratch_reset(scratch);
            add_some(values, first, accumulator, groups, scratch);
        }
    }
}
