#include "engine/aggregate/grouping.h"

#include "engine/aggregate/held_values.h"

/* Once looking rows up has saved next to nothing, it is tried again only after this many spills. */
#define FILLS_WITHOUT_LOOK_UPS 15

/* Spilled groups that are yet to be merged. */
typedef struct PendingPart {
    BlockReader blocks;
    int level; /* the spill level at which it was written */
} PendingPart;

void grouping_init(Grouping *grouping, const ValueForm *keys, int key_count, Arena *arena) {
    grouping->layout = group_layout_of(keys, key_count, arena);
    for (int i = 0; i < grouping->accumulator_count; i++) {
        Accumulator *each = &grouping->accumulators[i];
        (accumulator_holds_values(each) ? held_values_place : accumulator_place)(each,
                                                                                 &grouping->layout);
    }
    grouping->table = group_table_in(&grouping->layout, arena);
    grouping->finder = group_finder_for(&grouping->table, grouping->memory_limit, arena);
    grouping->pending = grouping->block = buffer_in(arena);
}

/*
 * However low the limit is, a batch's worth of groups
 * may stay unless their strings are large, or else nothing would ever be finished.
 */
bool grouping_is_full(const Grouping *grouping) {
    const GroupTable *table = &grouping->table;
    return (table->count > BATCH_ROWS ||
            table->strings.capacity > GREATER(grouping->memory_limit, (size_t)1 << 20)) &&
           group_table_footprint(table) > grouping->memory_limit;
}

void grouping_spill(Grouping *grouping) {
    Exchange *exchange = grouping->exchange;
    spill_table(exchange, &grouping->table, 0, 0, false,
                &grouping->board->chains[exchange->process]);
    if (grouping->fills_without_look_ups > 0)
        grouping->fills_without_look_ups--;
    else if (grouping->table.count > grouping->rows_in_table / 8 * 7 && grouping->rows_in_table > 0)
        grouping->fills_without_look_ups = FILLS_WITHOUT_LOOK_UPS;
    grouping->finder.only_appends = grouping->fills_without_look_ups > 0;
    grouping->rows_in_table = 0;
    group_table_clear(&grouping->table, false);
    grouping->has_spilled = true;
}

Targets grouping_find(Grouping *grouping, const Vector *keys, uint32_t count, uint32_t *groups,
                      Scratch *scratch) {
    if (grouping_is_full(grouping))
        grouping_spill(grouping);
    grouping->rows_in_table += count;
    return group_finder_find(&grouping->finder, keys, count, groups, scratch);
}

void grouping_merge(Grouping *grouping, const uint8_t *keys, size_t stride, const uint8_t *rows,
                    uint32_t count) {
    uint32_t groups[BATCH_ROWS];
    group_table_find(&grouping->table, keys, stride, count, groups);
    for (int i = 0; i < grouping->accumulator_count; i++) {
        const Accumulator *each = &grouping->accumulators[i];
        (accumulator_holds_values(each) ? held_values_merge : accumulator_merge)(
            each, (Targets){&grouping->table, groups, false, count}, rows);
    }
}

static KeySummary *summaries_of(const Grouping *grouping) {
    return (KeySummary *)(grouping->board->chains + grouping->exchange->processes);
}

void grouping_summarise(Grouping *grouping) {
    Exchange *exchange = grouping->exchange;
    KeySummary *own = &summaries_of(grouping)[exchange->process];
    if (grouping->has_spilled ||
        group_table_footprint(&grouping->table) >
            exchange->methods->shared_room(exchange) / exchange->processes) {
        grouping_spill(grouping);
        own->may_have_any_key = true;
    } else if (exchange->processes > 1) {
        *own = key_summary_of(&grouping->table, exchange);
    }
}

void grouping_publish(Grouping *grouping) {
    Exchange *exchange = grouping->exchange;
    GroupTable *table = &grouping->table;
    if (exchange->processes > 1) {
        uint32_t own_count = key_summaries_pick_own(summaries_of(grouping), exchange, table);
        spill_table(exchange, table, own_count, 0, true,
                    &grouping->board->chains[exchange->process]);
        grouping->groups_published = table->count - own_count;
        table->count = own_count;
    }
    if (table->count == 0)
        group_table_clear(table, true);
}

/*
 * Merges a part's groups into the table. Whenever the table is full, its groups are spilled one
 * level deeper, and the smaller parts that result are left pending.
 */
static void merge_part(Grouping *grouping, PendingPart part) {
    BlockChains overflow = {0};
    bool has_overflowed = false;
    while (blocks_remain(&part.blocks)) {
        if (part.level < DEEPEST_LEVEL && grouping->table.count > 1 && grouping_is_full(grouping)) {
            spill_table(grouping->exchange, &grouping->table, 0, part.level + 1, false, &overflow);
            group_table_clear(&grouping->table, false);
            has_overflowed = true;
        }
        uint32_t count;
        const uint8_t *rows =
            spill_read_block(&part.blocks, &grouping->layout, &grouping->block, &count);
        grouping_merge(grouping, rows, grouping->layout.row_size, rows, count);
    }
    if (!has_overflowed)
        return;

    spill_table(grouping->exchange, &grouping->table, 0, part.level + 1, false, &overflow);
    group_table_clear(&grouping->table, true);
    for (int partition = 0; partition < PARTITIONS; partition++)
        *BUFFER_PUSH(&grouping->pending, PendingPart) =
            (PendingPart){blocks_of_own(grouping->exchange, &overflow, partition), part.level + 1};
}

/*
 * Merges one pending part, or else claims and merges a partition. Returns false when neither is
 * left. The table comes out empty if the part had no groups, or was too large and has been split.
 */
static bool merge_one_part(Grouping *grouping) {
    if (grouping->pending.size > 0) {
        merge_part(grouping, BUFFER_POP(&grouping->pending, PendingPart));
        return true;
    }
    if (grouping->exchange->processes == 1 && !grouping->has_spilled)
        return false;
    uint32_t partition = grouping->board->next_partition++;
    if (partition < PARTITIONS)
        merge_part(grouping, (PendingPart){blocks_of_all(grouping->exchange,
                                                         grouping->board->chains, (int)partition)});
    return partition < PARTITIONS;
}

bool grouping_next_part(Grouping *grouping) {
    /* The first part may be the table of the whole input, which is much larger than a partition. */
    if (grouping->parts_given > 0)
        group_table_clear(&grouping->table, grouping->parts_given == 1);
    grouping->parts_given++;
    while (grouping->table.count == 0) {
        if (merge_one_part(grouping))
            continue;
        group_table_clear(&grouping->table, true);
        return false;
    }
    return true;
}
