#include "engine/aggregate/distinct_values.h"

void distinct_values_init(Grouping *values, const Accumulator *accumulator,
                          const GroupLayout *of_groups, Arena *arena) {
    ValueForm keys[MOST_GROUP_KEYS];
    memcpy(keys, of_groups->key_forms, sizeof keys);
    keys[of_groups->key_count] = type_form(accumulator->argument->type);
    grouping_init(values, keys, of_groups->key_count + 1, arena);
}

void distinct_values_collect(Grouping *values, const Accumulator *accumulator, const Vector *keys,
                             SpecialKey special_key, Batch *batch) {
    int last = values->layout.key_count - 1;
    uint32_t count = batch->row_count, groups[BATCH_ROWS];
    Vector pairs[MOST_GROUP_KEYS];
    Taken taken;

    take_filtered(accumulator, (Targets){.count = count}, batch, &taken);
    memcpy(pairs, keys, (size_t)last * sizeof *keys);
    pairs[last] =
        intake_key(accumulator->argument, special_key, batch, taken.is_all ? NULL : taken.mask);
    leave_out_flagged(&taken, &pairs[last], FLAG_NULL, count);
    if (!taken.is_all) {
        uint16_t kept[BATCH_ROWS + 8];
        count = mask_to_indexes(taken.mask, count, kept);
        for (int key = 0; key <= last; key++)
            pairs[key] = vector_select(&pairs[key], values->layout.key_forms[key], kept, count,
                                       &batch->scratch);
    }
    if (count > 0)
        grouping_find(values, pairs, count, groups, &batch->scratch);
}

void distinct_values_add(Grouping *values, const Accumulator *accumulator, Grouping *groups,
                         Scratch *scratch) {
    const GroupTable *table = &values->table;
    while (grouping_next_part(values)) {
        for (uint32_t first = 0; first < table->count; first += BATCH_ROWS) {
            uint32_t count = LESSER(table->count - first, BATCH_ROWS), found[BATCH_ROWS];
            Vector pairs[MOST_GROUP_KEYS];
            host_poll();
            scratch_reset(scratch);
            for (int key = 0; key < values->layout.key_count; key++)
                pairs[key] = group_keys_unpack(&values->layout, key, group_row(table, first), count,
                                               scratch);
            accumulator_add(accumulator, grouping_find(groups, pairs, count, found, scratch),
                            &pairs[groups->layout.key_count], scratch);
        }
    }
}
