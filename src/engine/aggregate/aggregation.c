#include "engine/aggregate/aggregation.h"

#include "engine/aggregate/distinct_values.h"

typedef enum Stage {
    STAGE_SCAN,
    STAGE_PUBLISH_VALUES,
    STAGE_DEDUPLICATE,
    STAGE_PUBLISH_GROUPS
} Stage;

#define FOR_EACH_SET(set, aggregation)           \
    for (SetOfGroups *set = (aggregation)->sets; \
         set < (aggregation)->sets + (aggregation)->setup.set_count; set++)

size_t aggregation_boards_size(int set_count, int distinct_count, int processes) {
    return (size_t)set_count * (size_t)(1 + distinct_count) * grouping_board_size(processes);
}

static int count_distinct(const AggregationSetup *setup) {
    int count = 0;
    for (int i = 0; i < setup->accumulator_count; i++)
        count += setup->accumulators[i].is_distinct;
    return count;
}

static bool has_ranked_values(const AggregationSetup *setup) {
    for (int i = 0; i < setup->accumulator_count; i++)
        if (setup->accumulators[i].kind == ACCUMULATE_RANKED)
            return true;
    return false;
}

static bool has_keys(const AggregationSetup *setup, uint32_t absent_keys) {
    return __builtin_popcount(absent_keys) < setup->key_count;
}

/* The memory for one grouping that takes rows, or for the slices; and for a rolled-up set. */
typedef struct MemoryShares {
    size_t taking_rows, rolled_up;
} MemoryShares;

/*
 * A table that is too small for the rows' groups spills the same ones again and again. A rolled-up
 * set sees each group only a few times, so all of those together get a quarter. A set without keys
 * has only one group, and needs none.
 */
static MemoryShares share_memory(const Aggregation *aggregation) {
    const AggregationSetup *setup = &aggregation->setup;
    size_t taking_rows =
               (size_t)setup->set_count * count_distinct(setup) + has_ranked_values(setup),
           rolled_up = 0;
    FOR_EACH_SET (set, aggregation) {
        rolled_up += has_keys(setup, set->absent_keys) && set->is_rolled_up;
        taking_rows += has_keys(setup, set->absent_keys) && !set->is_rolled_up;
    }
    size_t quarter = rolled_up > 0 ? setup->memory_limit / 4 : 0;
    return (MemoryShares){(setup->memory_limit - quarter) / GREATER(taking_rows, 1),
                          rolled_up > 0 ? quarter / rolled_up : 0};
}

/* Returns a copy of `next`, and moves that on to the following board. */
static Grouping take_board(Grouping *next) {
    Grouping taken = *next;
    next->board =
        (GroupingBoard *)((uint8_t *)next->board + grouping_board_size(next->exchange->processes));
    return taken;
}

Aggregation *aggregation_create(const AggregationSetup *setup, Arena *arena) {
    Aggregation *aggregation = ARENA_NEW(arena, Aggregation, 1);
    *aggregation =
        (Aggregation){*setup, scratch_in(arena), ARENA_NEW(arena, SetOfGroups, setup->set_count)};
    for (int i = 0; i < setup->set_count; i++)
        aggregation->sets[i].absent_keys = setup->absent_keys[i];
    grouping_sets_link(aggregation->sets, setup->set_count);
    MemoryShares shares = share_memory(aggregation);
    Grouping next = {.memory_limit = shares.taking_rows,
                     .exchange = setup->exchange,
                     .board = setup->exchange->board};
    ValueForm keys[MOST_GROUP_KEYS];
    for (int key = 0; key < setup->key_count; key++)
        keys[key] = type_form(setup->keys[key]->type);
    if (has_ranked_values(setup))
        aggregation->slices = slice_store_in(setup->exchange, next.memory_limit, arena);
    for (int i = 0; i < setup->accumulator_count; i++)
        setup->accumulators[i].slices = &aggregation->slices;

    FOR_EACH_SET (set, aggregation) {
        set->groups = take_board(&next);
        if (set->is_rolled_up && has_keys(setup, set->absent_keys))
            set->groups.memory_limit = shares.rolled_up;
        set->distincts = ARENA_NEW(arena, Grouping, setup->accumulator_count);
        set->groups.accumulators = setup->accumulators;
        set->groups.accumulator_count = setup->accumulator_count;
        grouping_init(&set->groups, keys, setup->key_count, arena);
        for (int i = 0; i < setup->accumulator_count; i++) {
            if (!setup->accumulators[i].is_distinct)
                continue;
            set->distincts[i] = take_board(&next);
            distinct_values_init(&set->distincts[i], &setup->accumulators[i], &set->groups.layout,
                                 arena);
        }
    }
    return aggregation;
}

static void take_batch(Aggregation *aggregation, Batch *batch) {
    const AggregationSetup *setup = &aggregation->setup;
    Vector all_keys[MOST_GROUP_KEYS], keys[MOST_GROUP_KEYS];
    uint32_t groups[BATCH_ROWS];
    for (int key = 0; key < setup->key_count; key++)
        all_keys[key] = intake_key(setup->keys[key], setup->special_key, batch, NULL);
    FOR_EACH_SET (set, aggregation) {
        Targets targets = {0};
        grouping_set_keys(set, all_keys, keys);
        if (!set->is_rolled_up)
            targets = grouping_set_find(set, keys, batch->row_count, groups, &batch->scratch);
        for (int i = 0; i < setup->accumulator_count; i++) {
            const Accumulator *accumulator = &setup->accumulators[i];
            if (accumulator->is_distinct)
                distinct_values_collect(&set->distincts[i], accumulator, keys, setup->special_key,
                                        batch);
            else if (!set->is_rolled_up)
                intake_accumulate(accumulator, targets, batch);
        }
    }
}

/* A set without keys has one group, even if there are no rows. */
static void add_lone_group(Aggregation *aggregation, SetOfGroups *set) {
    Vector keys[MOST_GROUP_KEYS];
    uint32_t group;
    grouping_set_keys(set, NULL, keys);
    grouping_find(&set->groups, keys, 1, &group, &aggregation->scratch);
}

static void take_source(Aggregation *aggregation, BatchSource *source) {
    const AggregationSetup *setup = &aggregation->setup;
    bool only_counts_rows = setup->key_count == 0 && source->count_rows;
    for (int i = 0; i < setup->accumulator_count; i++) {
        const Accumulator *accumulator = &setup->accumulators[i];
        only_counts_rows &=
            !accumulator->argument && !accumulator->filter && !accumulator->is_distinct;
    }
    FOR_EACH_SET (set, aggregation)
        if (!has_keys(setup, set->absent_keys))
            add_lone_group(aggregation, set);

    if (only_counts_rows) {
        int64_t rows = source->count_rows(source);
        for (int i = 0; i < setup->accumulator_count; i++)
            memcpy(group_row(&aggregation->sets->groups.table, 0) + setup->accumulators[i].offset,
                   &rows, sizeof rows);
    }
    while (!only_counts_rows && source->next(source))
        take_batch(aggregation, source->batch);
    FOR_EACH_SET (set, aggregation)
        if (!set->is_rolled_up)
            grouping_set_end_input(set);
}

static void run_stage(Aggregation *aggregation, Stage stage, SetOfGroups *set) {
    const AggregationSetup *setup = &aggregation->setup;
    if (stage == STAGE_PUBLISH_GROUPS)
        grouping_publish(&set->groups);
    for (int i = 0; i < setup->accumulator_count; i++) {
        if (!setup->accumulators[i].is_distinct)
            continue;
        if (stage == STAGE_SCAN)
            grouping_summarise(&set->distincts[i]);
        else if (stage == STAGE_PUBLISH_VALUES)
            grouping_publish(&set->distincts[i]);
        else if (stage == STAGE_DEDUPLICATE)
            distinct_values_add(&set->distincts[i], &setup->accumulators[i], &set->groups,
                                &aggregation->scratch);
    }
}

void aggregation_run(Aggregation *aggregation, BatchSource *source) {
    static const Stage plain[] = {STAGE_SCAN, STAGE_PUBLISH_GROUPS},
                       distinct[] = {STAGE_SCAN, STAGE_PUBLISH_VALUES, STAGE_DEDUPLICATE,
                                     STAGE_PUBLISH_GROUPS};
    Exchange *exchange = aggregation->setup.exchange;
    int finished = exchange->methods->enter(exchange);
    if (finished == PASS_IS_OVER) {
        aggregation->giving = aggregation->setup.set_count;
        return;
    }
    bool has_distinct = count_distinct(&aggregation->setup) > 0;
    const Stage *stages = has_distinct ? distinct : plain;
    for (int count = has_distinct ? COUNT_OF(distinct) : COUNT_OF(plain); finished < count;
         finished++) {
        if (stages[finished] == STAGE_SCAN)
            take_source(aggregation, source);
        FOR_EACH_SET (set, aggregation) {
            run_stage(aggregation, stages[finished], set);
            /* The groups are complete when only their publishing is left. */
            if (finished == count - 2)
                grouping_summarise(&set->groups);
        }
        exchange->methods->finish_stage(exchange);
    }
    exchange->methods->end_stages(exchange);
}

const GroupTable *aggregation_next_part(Aggregation *aggregation) {
    for (; aggregation->giving < aggregation->setup.set_count; aggregation->giving++)
        if (grouping_next_part(&aggregation->sets[aggregation->giving].groups))
            return &aggregation->sets[aggregation->giving].groups.table;
    return NULL;
}

int64_t aggregation_groups_published(const Aggregation *aggregation) {
    int64_t count = 0;
    FOR_EACH_SET (set, aggregation)
        count += set->groups.groups_published;
    return count;
}
