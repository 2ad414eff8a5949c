#include "engine/join/prober.h"

#include "engine/join/join_input.h"

void prober_init(Prober *prober, JoinSetup *setup, Arena *arena) {
    prober->setup = setup;
    join_batch_init(&prober->batch, setup, arena);
}

/* Returns whether a probe row is done with once it has one match. */
static bool one_match_ends_probe_row(JoinRules rules) {
    return rules.pairs == ONE_PAIR_PER_PROBE_ROW ||
           (rules.pairs == NO_PAIRS && !rules.gives_unmatched[BUILD_SIDE]);
}

static bool one_match_ends_build_row(JoinRules rules) {
    return rules.pairs == ONE_PAIR_PER_BUILD_ROW ||
           (rules.pairs == NO_PAIRS && rules.gives_unmatched[BUILD_SIDE]);
}

void prober_start(Prober *prober, JoinInput input, JoinTable *table, SliceMatches *slices) {
    JoinRules rules = prober->setup->rules;
    prober->input = input;
    prober->table = table;
    prober->slices =
        rules.gives_unmatched[PROBE_SIDE] || rules.pairs == ONE_PAIR_PER_PROBE_ROW ? slices : NULL;
    prober->rows_before = prober->next_unmatched = 0;
    prober->is_in_batch = false;
    join_batch_use(&prober->batch, &prober->input, &table->rows);
}

static void recall_matches(Prober *prober) {
    ByteBuffer *bits = &prober->slices->bits;
    size_t needed = (prober->rows_before + prober->row_count + 7) / 8;
    if (needed > bits->size) {
        size_t added = needed - bits->size;
        memset(buffer_extend(bits, added), 0, added);
    }
    for (uint64_t row = 0, at = prober->rows_before; row < prober->row_count; row++, at++)
        prober->is_matched[row] = bits->data[at / 8] >> at % 8 & 1;
}

static void remember_matches(Prober *prober) {
    for (uint64_t row = 0, at = prober->rows_before; row < prober->row_count; row++, at++)
        prober->slices->bits.data[at / 8] |= (uint8_t)(prober->is_matched[row] << at % 8);
    prober->rows_before += prober->row_count;
}

/* Returns whether no open row can make more than one pair. */
static bool needs_one_round(const Prober *prober) {
    const JoinSetup *setup = prober->setup;
    return !prober->table->has_duplicates ||
           (one_match_ends_probe_row(setup->rules) && setup->conditions.count == 0);
}

static void look_up_batch(Prober *prober) {
    const JoinSetup *setup = prober->setup;
    Batch *probe = prober->input.source->batch;
    uint32_t count = prober->row_count = probe->row_count, *cursors = prober->cursors;
    Vector words = join_input_words(&prober->input);
    uint8_t is_open[BATCH_ROWS];
    join_table_find(prober->table, &words, count, cursors);
    for (uint32_t i = 0; i < count; i++)
        is_open[i] = cursors[i] != 0;

    memset(prober->is_matched, 0, count);
    if (prober->slices)
        recall_matches(prober);
    for (uint32_t i = 0; prober->null_key_matches && words.flags && i < count; i++)
        prober->is_matched[i] |= words.flags[i] != 0;
    for (uint32_t i = 0; prober->slices && one_match_ends_probe_row(setup->rules) && i < count; i++)
        is_open[i] &= !prober->is_matched[i];

    prober->open_count = mask_to_indexes(is_open, count, prober->open_rows);
    if (prober->open_count < count)
        gather_by_u16(cursors, cursors, sizeof *cursors, prober->open_rows, prober->open_count);
    bool all_will_match = prober->open_count == count && setup->conditions.count == 0;
    prober->marks_rows =
        prober->slices || (setup->rules.gives_unmatched[PROBE_SIDE] && !all_will_match);
    prober->is_in_batch = true;
    prober->round = 0;
    if (prober->marks_rows || prober->open_count == count)
        return;
    batch_keep(probe, prober->open_rows, prober->open_count);
    for (uint32_t i = 0; i < prober->open_count; i++)
        prober->open_rows[i] = (uint16_t)i;
}

/*
 * Returns the first row from `number` on that has no match yet, and takes those that it passes out
 * of the chain. Without that, many equal keys on both sides would take quadratic time. Processes
 * may do this at once: whichever link is stored last, it passes over matched rows only.
 */
static uint32_t skip_matched(const JoinTable *table, uint32_t number) {
    uint32_t found = number;
    while (found && __atomic_load_n(&table->is_matched[found - 1], __ATOMIC_RELAXED))
        found = __atomic_load_n(&table->next[found - 1], __ATOMIC_RELAXED);
    if (found != number && table->next[number - 1] != found)
        __atomic_store_n(&table->next[number - 1], found, __ATOMIC_RELAXED);
    return found;
}

/*
 * Lists up to a batch of pairs, at most `quota` for each open row, and returns their number. The
 * rows that may have more partners stay open.
 */
ALWAYS_INLINE uint32_t list_pairs(Prober *prober, uint32_t quota, bool skips_matched) {
    const JoinTable *table = prober->table;
    JoinBatch *batch = &prober->batch;
    uint32_t count = 0, still_open = 0;
    for (uint32_t i = 0; i < prober->open_count; i++) {
        uint16_t row = prober->open_rows[i];
        uint32_t number = prober->cursors[i], end = LESSER(count + quota, BATCH_ROWS);
        while (count < end && (number = skips_matched ? skip_matched(table, number) : number)) {
            batch->probe_rows[count] = row;
            batch->build_rows[count++] = number - 1;
            number = __atomic_load_n(&table->next[number - 1], __ATOMIC_RELAXED);
        }
        prober->open_rows[still_open] = row;
        prober->cursors[still_open] = number;
        still_open += number != 0;
    }
    prober->open_count = still_open;
    return count;
}

static void make_pairs(Prober *prober) {
    JoinRules rules = prober->setup->rules;
    JoinBatch *batch = &prober->batch;
    uint32_t count = prober->open_count;
    bool is_one_round = needs_one_round(prober);
    if (is_one_round) {
        for (uint32_t i = 0; i < count; i++)
            batch->build_rows[i] = prober->cursors[i] - 1;
        memcpy(batch->probe_rows, prober->open_rows, count * sizeof *batch->probe_rows);
        prober->open_count = 0;
    } else if (one_match_ends_build_row(rules)) {
        count = list_pairs(prober, BATCH_ROWS, true);
    } else if (one_match_ends_probe_row(rules)) {
        /* The first partner often matches, so each round tries twice as many as the last. */
        count = list_pairs(prober, 1U << LESSER(prober->round, 11), false);
        prober->round++;
    } else {
        count = list_pairs(prober, BATCH_ROWS, false);
    }
    join_batch_start(batch, count, true, true, is_one_round && !prober->marks_rows);
}

static bool passes(Prober *prober, FilterList *filters) {
    Batch *batch = &prober->batch.base;
    uint32_t before = batch->row_count;
    filters_keep_passing(filters, batch);
    prober->rows_removed += before - batch->row_count;
    return batch->row_count > 0;
}

static void close_matched_rows(Prober *prober) {
    uint32_t still_open = 0;
    for (uint32_t i = 0; i < prober->open_count; i++) {
        uint16_t row = prober->open_rows[still_open] = prober->open_rows[i];
        prober->cursors[still_open] = prober->cursors[i];
        still_open += !prober->is_matched[row];
    }
    prober->open_count = still_open;
}

/* Marks the rows of the batch's pairs as matched, and drops the pairs that are not to be given. */
static void note_matches(Prober *prober) {
    JoinRules rules = prober->setup->rules;
    JoinBatch *batch = &prober->batch;
    uint32_t count = batch->base.row_count;
    uint8_t *is_first = scratch_alloc(&batch->base.scratch, count);
    if (!batch->is_aligned && (prober->marks_rows || one_match_ends_probe_row(rules))) {
        for (uint32_t i = 0; i < count; i++) {
            is_first[i] = !prober->is_matched[batch->probe_rows[i]];
            prober->is_matched[batch->probe_rows[i]] = true;
        }
        if (one_match_ends_probe_row(rules))
            close_matched_rows(prober);
        if (rules.pairs == ONE_PAIR_PER_PROBE_ROW)
            batch_narrow(&batch->base, is_first);
    }
    if (rules.pairs == ONE_PAIR_PER_BUILD_ROW || rules.gives_unmatched[BUILD_SIDE]) {
        for (uint32_t i = 0; i < count; i++) {
            /*
             * Only a semi join must know which process was first, which takes an atomic exchange.
             */
            uint8_t *mark = &prober->table->is_matched[batch->build_rows[i]];
            is_first[i] = !__atomic_load_n(mark, __ATOMIC_RELAXED);
            if (is_first[i] && rules.pairs == ONE_PAIR_PER_BUILD_ROW)
                is_first[i] = !__atomic_exchange_n(mark, true, __ATOMIC_RELAXED);
            else if (is_first[i])
                __atomic_store_n(mark, true, __ATOMIC_RELAXED);
        }
        if (rules.pairs == ONE_PAIR_PER_BUILD_ROW)
            batch_narrow(&batch->base, is_first);
    }
}

static bool give_pairs(Prober *prober) {
    JoinSetup *setup = prober->setup;
    make_pairs(prober);
    if (!passes(prober, &setup->conditions))
        return false;
    note_matches(prober);
    return setup->rules.pairs != NO_PAIRS && passes(prober, &setup->filters);
}

/* Ends the input's batch. Returns true if that gives unmatched rows. */
static bool finish_batch(Prober *prober) {
    prober->is_in_batch = false;
    if (prober->slices)
        remember_matches(prober);
    if (!prober->marks_rows || !prober->setup->rules.gives_unmatched[PROBE_SIDE] ||
        (prober->slices && !prober->slices->is_last_slice))
        return false;
    Batch *probe = prober->input.source->batch;
    uint8_t is_unmatched[BATCH_ROWS];
    for (uint32_t i = 0; i < prober->row_count; i++)
        is_unmatched[i] = !prober->is_matched[i];
    batch_narrow(probe, is_unmatched);
    join_batch_start(&prober->batch, probe->row_count, true, false, true);
    return passes(prober, &prober->setup->filters);
}

bool prober_next(Prober *prober) {
    BatchSource *source = prober->input.source;
    for (;;) {
        host_poll();
        if (!prober->is_in_batch) {
            if (!source || !source->next(source))
                return false;
            look_up_batch(prober);
        }
        if (prober->open_count > 0 ? give_pairs(prober) : finish_batch(prober))
            return true;
    }
}

bool prober_next_unmatched(Prober *prober) {
    const JoinTable *table = prober->table;
    JoinBatch *batch = &prober->batch;
    while (prober->setup->rules.gives_unmatched[BUILD_SIDE] &&
           prober->next_unmatched < table->rows.count) {
        uint32_t count = 0, row = prober->next_unmatched;
        host_poll();
        for (; row < table->rows.count && count < BATCH_ROWS; row++) {
            batch->build_rows[count] = row;
            count += !table->is_matched[row];
        }
        prober->next_unmatched = row;
        join_batch_start(batch, count, false, true, false);
        if (passes(prober, &prober->setup->filters))
            return true;
    }
    return false;
}
