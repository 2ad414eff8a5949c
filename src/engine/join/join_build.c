#include "engine/join/join_build.h"

#include "engine/kernels/kernel_output.h"

#include <stdatomic.h>

enum { STAGE_COLLECT, STAGE_ALLOCATE, STAGE_FILL, STAGE_SPLIT };

/* However low the limit is, this much may stay in memory. Less would only make tiny blocks. */
#define LEAST_MEMORY (64 << 10)
/* The key filters together may take this share of the memory. */
#define FILTER_SHARE 4
/* With up to this many rows, a key filter is too cheap to do without. */
#define FEW_ROWS (64 << 10)
#define MOST_SET_ROWS 1024

/*
 * The range of some words, in a form in which zeros mean that there are none: both members only
 * grow as words are added.
 */
typedef struct SharedRange {
    _Atomic uint64_t below_top, above_bottom;
} SharedRange;

struct JoinBoard {
    _Atomic bool build_is_claimed, spills, has_duplicates;
    _Atomic bool has_null_key;        /* is noted only if that matches all rows */
    _Atomic uint64_t bytes;           /* what the rows collected so far would need as a table */
    _Atomic uint64_t rows, heap_size; /* these count a process's rows when it has collected all */
    _Atomic uint64_t flagged;         /* see stored_rows_flagged() */
    SharedRange word_range, key_ranges[MOST_JOIN_KEYS];

    /* The process that allocates sets these, from which all work out the same layout. */
    size_t memory_limit;
    SharedAddress memory;

    _Atomic uint32_t next_partition;
    BlockChains chains[]; /* for each side, those of each process */
};

size_t join_board_size(int processes) {
    return sizeof(JoinBoard) + 2 * (size_t)processes * sizeof(BlockChains);
}

static BlockChains *chains_of(const JoinBuild *build, JoinSide side, int process) {
    return &build->board->chains[(int)side * build->setup->exchange->processes + process];
}

static void raise_to(_Atomic uint64_t *shared, uint64_t value) {
    for (uint64_t seen = *shared;
         seen < value && !atomic_compare_exchange_weak(shared, &seen, value);)
        continue;
}

static void widen(SharedRange *range, const Vector *words, uint32_t count) {
    int64_t lowest = INT64_MAX, highest = INT64_MIN;
    integers_widen_range(words, count, &lowest, &highest);
    raise_to(&range->below_top, (uint64_t)INT64_MAX - (uint64_t)lowest);
    raise_to(&range->above_bottom, (uint64_t)highest - (uint64_t)INT64_MIN);
}

static int64_t lowest_of(const SharedRange *range) {
    return (int64_t)((uint64_t)INT64_MAX - range->below_top);
}

static int64_t highest_of(const SharedRange *range) {
    return (int64_t)((uint64_t)INT64_MIN + range->above_bottom);
}

static const Vector *words_of_key(const JoinBuild *build, const StoredRows *rows, int key) {
    return &rows->columns[stored_column_of_key(rows, build->setup->key_count, key)];
}

/* Adds the buffer's rows to the figures on the board. */
static void count_buffer(JoinBuild *build) {
    const StoredRows *rows = &build->buffer.rows;
    JoinBoard *board = build->board;
    build->first_row = atomic_fetch_add(&board->rows, rows->count);
    build->heap_offset = atomic_fetch_add(&board->heap_size, rows->heap_size);
    board->flagged |= stored_rows_flagged(rows);
    widen(&board->word_range, &rows->columns[WORD_COLUMN], rows->count);
    for (int key = 0; build->setup->key_count > 1 && key < build->setup->key_count; key++)
        widen(&board->key_ranges[key], words_of_key(build, rows, key), rows->count);
}

static void spill_buffer(JoinBuild *build, JoinSide side, RowBuffer *buffer, bool shrinks) {
    Exchange *exchange = build->setup->exchange;
    stored_rows_spill(&buffer->rows, exchange, 0, chains_of(build, side, exchange->process),
                      build->arena);
    row_buffer_clear(buffer, shrinks);
}

static bool fills_a_run(const JoinBuild *build, const RowBuffer *buffer) {
    return stored_rows_size(&buffer->rows) >=
           LESSER(RUN_BYTES, GREATER(build->setup->memory_limit / 4, LEAST_MEMORY));
}

static size_t shared_memory_limit(const JoinSetup *setup) {
    Exchange *exchange = setup->exchange;
    size_t of_all = LESSER(setup->memory_limit, SIZE_MAX / 2 / (size_t)exchange->processes) *
                    (size_t)exchange->processes;
    return GREATER(LESSER(of_all, exchange->methods->shared_room(exchange)), LEAST_MEMORY);
}

static void collect(JoinBuild *build) {
    const JoinSetup *setup = build->setup;
    JoinBoard *board = build->board;
    const StoredRows *rows = &build->buffer.rows;
    if (setup->build_is_whole && atomic_exchange(&board->build_is_claimed, true))
        return;
    size_t limit =
               LESSER(shared_memory_limit(setup), (size_t)MOST_TABLE_ROWS * TABLE_BYTES_PER_ROW),
           reported = 0;
    bool has_spilled = false;
    JoinInput input = setup->open_input(setup->host, BUILD_SIDE);
    while (input.source->next(input.source)) {
        uint32_t offered = input.source->batch->row_count, before = rows->count;
        join_input_store(setup, BUILD_SIDE, &input, NULL, &build->buffer);
        if (setup->rules.null_matches_all && rows->count - before < offered)
            board->has_null_key = true;
        if (!board->spills) {
            size_t bytes = stored_rows_size(rows) + (size_t)rows->count * TABLE_BYTES_PER_ROW;
            board->bytes += bytes - reported;
            if (board->bytes > limit)
                board->spills = true;
            reported = bytes;
        }
        if (board->spills && fills_a_run(build, &build->buffer)) {
            count_buffer(build);
            spill_buffer(build, BUILD_SIDE, &build->buffer, !has_spilled);
            has_spilled = true;
        }
    }
    count_buffer(build);
}

static bool table_is_shared(const JoinBuild *build) {
    return build->setup->exchange->processes > 1;
}

static size_t plan_filters(JoinBuild *build, size_t room) {
    const JoinSetup *setup = build->setup;
    const JoinBoard *board = build->board;
    bool wants_bits = !setup->rules.gives_unmatched[PROBE_SIDE] &&
                      (build->spills || setup->expects_few_matches || board->rows <= FEW_ROWS);
    size_t bytes = 0;
    for (int key = 0; key < setup->key_count; key++) {
        const SharedRange *range =
            setup->key_count > 1 ? &board->key_ranges[key] : &board->word_range;
        build->filters[key] =
            key_filter_sized_for(lowest_of(range), highest_of(range), board->rows,
                                 wants_bits ? room / (size_t)setup->key_count : 0);
        bytes += build->filters[key].cell_count * sizeof(uint64_t);
    }
    return bytes;
}

/*
 * Lays out the filters, the slots and the rows in one piece of memory, and points this process at
 * it. A lone process leaves the rows in its buffer.
 */
static void lay_out(JoinBuild *build, bool allocates) {
    Exchange *exchange = build->setup->exchange;
    JoinBoard *board = build->board;
    JoinTable *table = &build->table;
    if (allocates)
        board->memory_limit = shared_memory_limit(build->setup);
    size_t limit = board->memory_limit,
           spare = build->spills ? limit : limit - LESSER(board->bytes, limit);
    uint32_t count = build->spills ? 0 : (uint32_t)board->rows;
    table->rows = table_is_shared(build)
                      ? stored_rows_view(build->buffer.rows.types, build->buffer.rows.column_count,
                                         build->arena)
                      : build->buffer.rows;

    size_t of_filters = plan_filters(build, LESSER(spare, limit / FILTER_SHARE)), of_slots = 0,
           of_rows = 0;
    if (!build->spills) {
        of_slots = join_table_plan(
            table, count, lowest_of(&board->word_range), highest_of(&board->word_range),
            spare - LESSER(of_filters, spare) + (size_t)count * TABLE_BYTES_PER_ROW);
        of_rows = stored_rows_place(&table->rows, count, board->heap_size, board->flagged, NULL);
    }
    build->bytes = of_filters + of_slots + of_rows;
    if (allocates)
        board->memory = exchange->methods->allocate(
            exchange, of_filters + of_slots + (table_is_shared(build) ? of_rows : 0));

    uint8_t *memory = exchange->methods->locate(exchange, board->memory);
    if (allocates)
        memset(memory, 0, of_filters);
    for (KeyFilter *filter = build->filters; filter < build->filters + build->setup->key_count;
         filter++) {
        filter->cells = (uint64_t *)memory;
        memory += filter->cell_count * sizeof(uint64_t);
    }
    if (build->spills)
        return;
    if (table_is_shared(build))
        stored_rows_place(&table->rows, count, board->heap_size, board->flagged, memory + of_slots);
    join_table_place(table, memory, allocates);
}

static void add_to_filters(JoinBuild *build, const StoredRows *rows) {
    for (int key = 0; key < build->setup->key_count; key++)
        key_filter_add(&build->filters[key], words_of_key(build, rows, key), rows->count,
                       table_is_shared(build));
}

static void add_spilled_to_filters(JoinBuild *build) {
    Exchange *exchange = build->setup->exchange;
    StoredRows rows =
        stored_rows_view(build->buffer.rows.types, build->buffer.rows.column_count, build->arena);
    ByteBuffer block = buffer_in(build->arena);
    for (int partition = 0; partition < PARTITIONS; partition++) {
        BlockReader reader =
            blocks_of_own(exchange, chains_of(build, BUILD_SIDE, exchange->process), partition);
        while (blocks_remain(&reader)) {
            stored_rows_read(&rows, &reader, &block);
            add_to_filters(build, &rows);
        }
    }
    buffer_release(&block);
}

static void fill(JoinBuild *build) {
    uint32_t first = (uint32_t)build->first_row, count = build->buffer.rows.count;
    add_to_filters(build, &build->buffer.rows);
    if (build->spills) {
        if (build->filters[0].cell_count > 0)
            add_spilled_to_filters(build);
        spill_buffer(build, BUILD_SIDE, &build->buffer, true);
        return;
    }
    if (table_is_shared(build)) {
        stored_rows_copy(&build->table.rows, first, build->heap_offset, &build->buffer.rows);
        row_buffer_clear(&build->buffer, true);
    }
    if (join_table_insert(&build->table, first, count, table_is_shared(build)))
        build->board->has_duplicates = true;
}

/* Gives the filter of each key its values as a set, if the table is small and the type allows. */
static void make_sets(JoinBuild *build) {
    const JoinSetup *setup = build->setup;
    const StoredRows *rows = &build->table.rows;
    Scratch memory = scratch_in(build->arena);
    if (build->spills || rows->count > MOST_SET_ROWS)
        return;
    for (int key = 0; key < setup->key_count; key++) {
        int column = setup->set_columns[key];
        if (column == NO_SET)
            continue;
        column = column == SET_OF_WORDS ? stored_column_of_key(rows, setup->key_count, key)
                                        : stored_column_of(column);
        ValueForm form = type_form(rows->types[column]);
        Vector values = stored_rows_gather(rows, column, NULL, rows->count, &memory);
        Scalar *members = SCRATCH_ARRAY(&memory, Scalar, rows->count);
        size_t count = 0;
        for (uint32_t row = 0; row < rows->count; row++)
            if (!vector_flag(&values, row))
                members[count++] = values_get(values.values, form, row);
        build->filters[key].set = value_set_create(form, members, count, false, &memory);
    }
}

static void split_probe_side(JoinBuild *build) {
    const JoinSetup *setup = build->setup;
    RowBuffer buffer = join_buffer_for(setup, PROBE_SIDE, build->arena);
    JoinInput input = setup->open_input(setup->host, PROBE_SIDE);
    while (input.source->next(input.source)) {
        join_input_store(setup, PROBE_SIDE, &input, build->filters, &buffer);
        if (fills_a_run(build, &buffer))
            spill_buffer(build, PROBE_SIDE, &buffer, false);
    }
    spill_buffer(build, PROBE_SIDE, &buffer, true);
}

bool join_build_run(JoinBuild *build, const JoinSetup *setup, Arena *arena) {
    Exchange *exchange = setup->exchange;
    const ExchangeMethods *methods = exchange->methods;
    *build = (JoinBuild){setup, arena, exchange->board, join_buffer_for(setup, BUILD_SIDE, arena)};
    int stage = methods->enter(exchange);
    if (stage == PASS_IS_OVER)
        return false;

    bool allocates = false;
    if (stage == STAGE_COLLECT) {
        collect(build);
        allocates = methods->finish_stage(exchange);
    }
    build->spills = build->board->spills;
    if (allocates)
        lay_out(build, true);
    if (stage <= STAGE_ALLOCATE)
        methods->finish_stage(exchange);
    if (!allocates)
        lay_out(build, false);
    if (stage <= STAGE_FILL) {
        fill(build);
        methods->finish_stage(exchange);
    }
    build->table.has_duplicates = build->board->has_duplicates;
    make_sets(build);
    if (build->spills && stage <= STAGE_SPLIT) {
        if (!join_build_rules_out_all(build))
            split_probe_side(build);
        methods->finish_stage(exchange);
    }
    methods->end_stages(exchange);
    return true;
}

bool join_build_rules_out_all(const JoinBuild *build) {
    return build->board->has_null_key ||
           (!join_build_has_rows(build) && !build->setup->rules.gives_unmatched[PROBE_SIDE]);
}

bool join_build_has_rows(const JoinBuild *build) {
    return build->board->rows > 0;
}

bool join_build_claim_partition(JoinBuild *build, BlockReader *sides) {
    uint32_t partition = build->board->next_partition++;
    for (JoinSide side = PROBE_SIDE; partition < PARTITIONS && side <= BUILD_SIDE; side++)
        sides[side] =
            blocks_of_all(build->setup->exchange, chains_of(build, side, 0), (int)partition);
    return partition < PARTITIONS;
}
