#include "engine/aggregate/best_in_group.h"

#include "engine/aggregate/group_finder.h"
#include "engine/rows/row_buffer.h"
#include "engine/rows/stored_batch.h"

/* A smaller buffer is not thinned out, unless memory is short. */
#define FEWEST_THINNED_ROWS (1 << 15)

/*
 * The columns of a kept row. The keys come last. When a row is spilled, its group becomes a hash.
 */
enum { GROUP_COLUMN, RANK_COLUMN, FIRST_GIVEN_COLUMN };

typedef struct GroupBound {
    int64_t count;      /* of the best ranks so far, up to the limit */
    int64_t bound;      /* the worst of them */
    GrowingBytes ranks; /* ascending; a row has no room for them if the limit is 1 */
} GroupBound;

typedef struct SpilledPart {
    BlockReader blocks;
    int level; /* at which it would be spilled again */
} SpilledPart;

typedef struct BestInGroup {
    BatchSource source; /* must be first: its method casts it to the BestInGroup */
    BestSetup setup;
    Arena *arena;
    Scratch scratch;
    GroupLayout layout;
    GroupTable table;
    GroupFinder finder;
    RowBuffer kept, spare;
    uint32_t next_thinning; /* the size of `kept` at which it is due */
    int64_t rows_seen;

    SpilledPart part; /* what is being read; at level 0 that is the input */
    bool part_has_ended, has_spilled;
    BlockChains overflow; /* what has been spilled of the part */
    ByteBuffer pending;   /* of SpilledPart */
    ByteBuffer block;
    StoredRows block_rows;

    StoredBatch batch;
    uint32_t given, to_give; /* rows of `kept` */
} BestInGroup;

static int column_of_key(const BestInGroup *best, int key) {
    return FIRST_GIVEN_COLUMN + best->setup.columns.count + key;
}

static GroupBound *bound_of(const BestInGroup *best, uint32_t group) {
    return (GroupBound *)(group_row(&best->table, group) + best->layout.keys_end);
}

static bool is_within(const BestInGroup *best, const GroupBound *group, int64_t rank) {
    return group->count < (int64_t)best->setup.limit || rank <= group->bound;
}

static void offer_rank(BestInGroup *best, GroupBound *group, int64_t rank) {
    if (best->setup.limit == 1) {
        group->count = 1;
        group->bound = rank;
        return;
    }
    int64_t at = group->count, *ranks = (int64_t *)group->ranks.bytes.data;
    while (at > 0 && ranks[at - 1] > rank)
        at--;
    if (at == (int64_t)best->setup.limit ||
        (best->setup.counts_ties_once && at > 0 && ranks[at - 1] == rank))
        return;
    if (group->count < (int64_t)best->setup.limit) {
        group_table_extend(&best->table, &group->ranks, sizeof rank);
        ranks = (int64_t *)group->ranks.bytes.data;
        group->count++;
    }
    memmove(ranks + at + 1, ranks + at, (size_t)(group->count - 1 - at) * sizeof rank);
    ranks[at] = rank;
    group->bound = ranks[group->count - 1];
}

/* The rows of a batch or a block that are within their groups' bounds. */
typedef struct Admitted {
    uint32_t count;
    uint16_t rows[BATCH_ROWS + 8];
    int64_t groups[BATCH_ROWS];
} Admitted;

static void admit(BestInGroup *best, const Vector *keys, const int64_t *ranks, uint32_t count,
                  Admitted *admitted) {
    uint32_t groups[BATCH_ROWS];
    uint8_t mask[BATCH_ROWS];
    size_t step = !group_finder_find(&best->finder, keys, count, groups, &best->scratch).is_single;
    /* On sorted data, starting from the better end lets fewer rows in. */
    bool goes_backward = count > 1 && ranks[count - 1] < ranks[0];
    for (uint32_t done = 0; done < count; done++) {
        uint32_t i = goes_backward ? count - 1 - done : done;
        GroupBound *group = bound_of(best, groups[i * step]);
        mask[i] = is_within(best, group, ranks[i]);
        if (mask[i] && ranks[i] != UNKNOWN_RANK)
            offer_rank(best, group, ranks[i]);
    }
    admitted->count = mask_to_indexes(mask, count, admitted->rows);
    for (uint32_t i = 0; i < admitted->count; i++)
        admitted->groups[i] = groups[admitted->rows[i] * step];
    *best->setup.rows_removed += count - admitted->count;
}

/* A stored row cannot have a special key, so NaN and the infinities become numbers out of range. */
static Vector storable_key(const BestSetup *setup, int key, Batch *batch) {
    ValueType type = setup->keys[key]->type;
    Vector vector = intake_key(setup->keys[key], setup->special_key, batch, NULL);
    if (type.id != TYPE_DECIMAL || vector.codes)
        return vector;
    for (uint32_t row = 0; vector.flags && row < batch->row_count; row++) {
        if (vector.flags[row] != FLAG_DEFERRED)
            continue;
        set_exact(vector.values, type_form(type), row,
                  type_highest(type) + exact_at(vector.values, type_form(type), row));
        vector.flags[row] = 0;
    }
    return vector;
}

static void take_batch(BestInGroup *best, Batch *batch) {
    const BestSetup *setup = &best->setup;
    size_t size = (size_t)best->kept.rows.column_count * sizeof(Vector);
    Vector *columns = scratch_alloc(&best->scratch, size), *keys = columns + column_of_key(best, 0),
           *images = scratch_alloc_zeroed(&best->scratch, size);
    int64_t ranks[BATCH_ROWS];
    Admitted admitted;
    for (int key = 0; key < setup->key_count; key++)
        keys[key] = storable_key(setup, key, batch);
    if (setup->order)
        cutoff_rank_rows(setup->order, batch, ranks);
    for (uint32_t row = 0; !setup->order && row < batch->row_count; row++)
        ranks[row] = best->rows_seen++;
    admit(best, keys, ranks, batch->row_count, &admitted);
    if (admitted.count == 0)
        return;

    for (int key = 0; key < setup->key_count; key++)
        keys[key] = vector_select(&keys[key], best->layout.key_forms[key], admitted.rows,
                                  admitted.count, &best->scratch);
    columns[GROUP_COLUMN] = (Vector){admitted.groups};
    columns[RANK_COLUMN] =
        vector_select(&(Vector){ranks}, FORM_INT, admitted.rows, admitted.count, &best->scratch);
    batch_keep(batch, admitted.rows, admitted.count);
    row_capture_evaluate(&setup->columns, batch, columns + FIRST_GIVEN_COLUMN,
                         images + FIRST_GIVEN_COLUMN);
    row_buffer_append(&best->kept, columns, images, admitted.count);
}

static int64_t *integers_in(const StoredRows *rows, int column) {
    return rows->columns[column].values;
}

static void take_block(BestInGroup *best) {
    StoredRows *rows = &best->block_rows;
    Vector keys[MOST_GROUP_KEYS];
    uint32_t indexes[BATCH_ROWS], first = best->kept.rows.count;
    Admitted admitted;
    stored_rows_read(rows, &best->part.blocks, &best->block);
    for (int key = 0; key < best->setup.key_count; key++)
        keys[key] =
            stored_rows_gather(rows, column_of_key(best, key), NULL, rows->count, &best->scratch);
    admit(best, keys, integers_in(rows, RANK_COLUMN), rows->count, &admitted);
    if (admitted.count == 0)
        return;
    for (uint32_t i = 0; i < admitted.count; i++)
        indexes[i] = admitted.rows[i];
    row_buffer_append_chosen(&best->kept, rows, indexes, admitted.count, &best->scratch);
    memcpy(integers_in(&best->kept.rows, GROUP_COLUMN) + first, admitted.groups,
           admitted.count * sizeof *admitted.groups);
}

/* Takes one more batch or block of the current part. Returns false at its end. */
static bool take_more(BestInGroup *best) {
    BatchSource *input = best->setup.input;
    scratch_reset(&best->scratch);
    if (best->part.level == 0 ? !input->next(input) : !blocks_remain(&best->part.blocks))
        return false;
    if (best->part.level == 0)
        take_batch(best, input->batch);
    else
        take_block(best);
    return true;
}

static void thin_out(BestInGroup *best) {
    const StoredRows *rows = &best->kept.rows;
    for (uint32_t row = 0; row < rows->count;) {
        uint32_t indexes[BATCH_ROWS], count = 0;
        host_poll();
        scratch_reset(&best->scratch);
        for (; row < rows->count && count < BATCH_ROWS; row++) {
            indexes[count] = row;
            count += is_within(best, bound_of(best, (uint32_t)integers_in(rows, GROUP_COLUMN)[row]),
                               integers_in(rows, RANK_COLUMN)[row]);
        }
        if (count > 0)
            row_buffer_append_chosen(&best->spare, rows, indexes, count, &best->scratch);
    }
    *best->setup.rows_removed += rows->count - best->spare.rows.count;
    RowBuffer thinned = best->spare;
    best->spare = best->kept;
    best->kept = thinned;
    row_buffer_clear(&best->spare, false);
    best->next_thinning = (uint32_t)LESSER(
        GREATER(3 * (size_t)best->kept.rows.count, FEWEST_THINNED_ROWS), UINT32_MAX / 2);
}

static void spill(BestInGroup *best) {
    StoredRows *rows = &best->kept.rows;
    for (uint32_t row = 0; row < rows->count; row++) {
        int64_t *group = &integers_in(rows, GROUP_COLUMN)[row];
        group_keys_hash(&best->layout, group_row(&best->table, (uint32_t)*group), 0, 1,
                        (uint64_t *)group);
    }
    stored_rows_spill(rows, best->setup.exchange, best->part.level, &best->overflow, best->arena);
    row_buffer_clear(&best->kept, false);
    group_table_clear(&best->table, false);
    best->has_spilled = true;
}

/* Thinning out needs room for a second copy of the rows. */
static size_t footprint(const BestInGroup *best) {
    return group_table_footprint(&best->table) + 2 * stored_rows_size(&best->kept.rows);
}

/* Returns false if the kept rows must be given to make room. */
static bool make_room(BestInGroup *best) {
    size_t limit = GREATER(best->setup.memory_limit, (size_t)1 << 20);
    if (footprint(best) <= limit && best->kept.rows.count < best->next_thinning)
        return true;
    thin_out(best);
    if (footprint(best) <= limit / 4 * 3)
        return true;
    if (best->part.level > DEEPEST_LEVEL || best->table.count <= PARTITIONS)
        return false;
    spill(best);
    return true;
}

static void end_part(BestInGroup *best) {
    best->part_has_ended = true;
    thin_out(best);
    if (!best->has_spilled)
        return;
    spill(best);
    for (int partition = 0; partition < PARTITIONS; partition++)
        *BUFFER_PUSH(&best->pending, SpilledPart) = (SpilledPart){
            blocks_of_own(best->setup.exchange, &best->overflow, partition), best->part.level + 1};
    best->overflow = (BlockChains){0};
}

/* Fills `kept` with the next rows to give, which may be none. Returns false at the end. */
static bool gather_rows(BestInGroup *best) {
    row_buffer_clear(&best->kept, false);
    if (best->part_has_ended) {
        if (best->pending.size == 0)
            return false;
        best->part = BUFFER_POP(&best->pending, SpilledPart);
        best->part_has_ended = best->has_spilled = false;
        group_table_clear(&best->table, false);
    }
    while (take_more(best))
        if (!make_room(best))
            return true;
    end_part(best);
    return true;
}

static bool next_batch(BatchSource *source) {
    BestInGroup *best = (BestInGroup *)source;
    while (best->given == best->to_give) {
        best->given = best->to_give = 0;
        if (!gather_rows(best))
            return false;
        best->to_give = best->kept.rows.count;
    }
    uint32_t count = LESSER(best->to_give - best->given, BATCH_ROWS);
    stored_batch_start(&best->batch, best->given, count);
    best->given += count;
    return true;
}

BatchSource *best_in_group_create(const BestSetup *setup, Arena *arena) {
    BestInGroup *best = ARENA_NEW(arena, BestInGroup, 1);
    best->source = (BatchSource){&best->batch.base, next_batch};
    best->setup = *setup;
    best->arena = arena;
    best->scratch = scratch_in(arena);
    best->pending = best->block = buffer_in(arena);

    int count = column_of_key(best, setup->key_count);
    ValueType *types = ARENA_NEW(arena, ValueType, count);
    ValueForm forms[MOST_GROUP_KEYS];
    types[GROUP_COLUMN] = types[RANK_COLUMN] = type_of(TYPE_INT8);
    for (int i = 0; i < setup->columns.count; i++)
        types[FIRST_GIVEN_COLUMN + i] = setup->columns.values[i]->type;
    for (int key = 0; key < setup->key_count; key++)
        forms[key] = type_form(types[column_of_key(best, key)] = setup->keys[key]->type);
    best->kept = row_buffer_in(types, count, arena);
    best->spare = row_buffer_in(types, count, arena);
    best->block_rows = stored_rows_view(types, count, arena);
    stored_batch_init(&best->batch, &best->kept.rows, FIRST_GIVEN_COLUMN, setup->columns.count,
                      setup->input->batch->zone, arena);

    best->layout = group_layout_of(forms, setup->key_count, arena);
    best->layout.row_size += setup->limit == 1 ? offsetof(GroupBound, ranks) : sizeof(GroupBound);
    best->table = group_table_in(&best->layout, arena);
    best->finder = group_finder_for(&best->table, setup->memory_limit, arena);
    return &best->source;
}
