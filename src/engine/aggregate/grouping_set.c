#include "engine/aggregate/grouping_set.h"

/* Of two equal sets, the later is rolled up from the earlier. */
static bool can_roll_up(const SetOfGroups *finer, const SetOfGroups *coarser) {
    return (finer->absent_keys & ~coarser->absent_keys) == 0 &&
           (finer->absent_keys != coarser->absent_keys || finer < coarser);
}

void grouping_sets_link(SetOfGroups *sets, int count) {
    for (SetOfGroups *set = sets; set < sets + count; set++) {
        SetOfGroups *finer = NULL;
        for (SetOfGroups *other = sets; other < sets + count; other++)
            if (can_roll_up(other, set) && (!finer || __builtin_popcount(other->absent_keys) >
                                                          __builtin_popcount(finer->absent_keys)))
                finer = other;
        if (!finer)
            continue;
        set->is_rolled_up = true;
        set->next_sibling = finer->first_coarser;
        finer->first_coarser = set;
    }
}

void grouping_set_keys(const SetOfGroups *set, const Vector *keys, Vector *own) {
    static uint32_t first_entry_only[BATCH_ROWS + SLACK_BYTES];
    static uint8_t null_flag[SLACK_BYTES] = {FLAG_NULL};
    static Scalar no_value[SLACK_BYTES];
    for (int key = 0; key < set->groups.layout.key_count; key++)
        own[key] = set->absent_keys >> key & 1
                       ? (Vector){no_value, null_flag, NULL, first_entry_only, 1, UINT64_MAX}
                       : keys[key];
}

static void make_room(SetOfGroups *set);

static void roll_up(const SetOfGroups *set) {
    const GroupTable *table = &set->groups.table;
    if (!set->first_coarser)
        return;
    uint8_t *keys = arena_alloc(table->rows.arena, BATCH_ROWS * table->layout->keys_end);
    for (SetOfGroups *coarser = set->first_coarser; coarser; coarser = coarser->next_sibling) {
        for (uint32_t first = 0; first < table->count; first += BATCH_ROWS) {
            uint32_t count = LESSER(table->count - first, BATCH_ROWS);
            host_poll();
            make_room(coarser);
            group_keys_copy(table->layout, group_row(table, first), count, coarser->absent_keys,
                            keys);
            grouping_merge(&coarser->groups, keys, table->layout->keys_end, group_row(table, first),
                           count);
        }
    }
    arena_free(keys);
}

static void make_room(SetOfGroups *set) {
    if (!grouping_is_full(&set->groups))
        return;
    roll_up(set);
    grouping_spill(&set->groups);
}

Targets grouping_set_find(SetOfGroups *set, const Vector *keys, uint32_t count, uint32_t *groups,
                          Scratch *scratch) {
    make_room(set);
    return grouping_find(&set->groups, keys, count, groups, scratch);
}

void grouping_set_end_input(SetOfGroups *set) {
    roll_up(set);
    for (SetOfGroups *coarser = set->first_coarser; coarser; coarser = coarser->next_sibling)
        grouping_set_end_input(coarser);
}
