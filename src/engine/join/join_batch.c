#include "engine/join/join_batch.h"

#include "engine/join/join_input.h"

/* What is kept for each entry of a larger dictionary would not stay in the processor's cache. */
#define MOST_DICTIONARY_ROWS (1 << 17)

static void load_probe_column(JoinBatch *batch, BatchColumn *column, int taken) {
    Batch *probe = batch->probe->source->batch;
    int index = batch->probe->taken.values[taken]->sole_column;
    const Vector *rows = batch_column(probe, index);
    column->rows = batch->is_aligned
                       ? *rows
                       : vector_select(rows, type_form(column->type), batch->probe_rows,
                                       batch->base.row_count, &batch->base.scratch);
    column->entries = probe->columns[index].entries;
    column->has_deferred_entries = probe->columns[index].has_deferred_entries;
}

static void load_build_column(JoinBatch *batch, int index, int stored) {
    const StoredRows *build = batch->build;
    BatchColumn *column = &batch->base.columns[index];
    if (build->count > MOST_DICTIONARY_ROWS) {
        column->rows = stored_rows_gather(build, stored, batch->build_rows, batch->base.row_count,
                                          &batch->base.scratch);
        return;
    }
    Vector *entries = &batch->dictionaries[index];
    if (!entries->dictionary) {
        *entries = stored_rows_gather(build, stored, NULL, build->count, &batch->dictionary_memory);
        entries->entries = build->count;
        entries->dictionary = vector_new_dictionary_id();
        column->has_deferred_entries = flags_summary(entries->flags, build->count) & FLAG_DEFERRED;
    }
    column->rows = column->entries = *entries;
    column->rows.codes = batch->build_rows;
}

static void load_column(Batch *base, int index) {
    JoinBatch *batch = (JoinBatch *)base;
    BatchColumn *column = &base->columns[index];
    JoinColumn origin = batch->columns[index];
    ValueForm form = type_form(column->type);
    if (!batch->has_side[origin.side])
        column->rows = vector_repeat(form, scalar_placeholder(form), FLAG_NULL, base->row_count,
                                     &base->scratch);
    else if (origin.side == PROBE_SIDE)
        load_probe_column(batch, column, origin.index);
    else
        load_build_column(batch, index, stored_column_of(origin.index));
}

/*
 * batch_narrow() has copied the loaded columns by now, so the arrays that they shared may change.
 */
static void keep_rows(Batch *base, const uint16_t *kept, uint32_t count) {
    JoinBatch *batch = (JoinBatch *)base;
    if (batch->has_side[BUILD_SIDE])
        gather_by_u16(batch->build_rows, batch->build_rows, sizeof *batch->build_rows, kept, count);
    if (batch->is_aligned)
        batch_keep(batch->probe->source->batch, kept, count);
    else
        for (uint32_t i = 0; batch->has_side[PROBE_SIDE] && i < count; i++)
            batch->probe_rows[i] = batch->probe_rows[kept[i]];
}

void join_batch_init(JoinBatch *batch, const JoinSetup *setup, Arena *arena) {
    static const BatchProducer producer = {load_column, keep_rows};
    batch_init(&batch->base, &producer, setup->types, setup->column_count, setup->zone, arena);
    batch->columns = setup->columns;
    batch->dictionaries = ARENA_NEW(arena, Vector, setup->column_count);
    batch->dictionary_memory = scratch_in(arena);
}

void join_batch_use(JoinBatch *batch, const JoinInput *probe, const StoredRows *build) {
    batch->probe = probe;
    batch->build = build;
    memset(batch->dictionaries, 0, (size_t)batch->base.column_count * sizeof *batch->dictionaries);
    scratch_reset(&batch->dictionary_memory);
}

void join_batch_start(JoinBatch *batch, uint32_t count, bool has_probe, bool has_build,
                      bool is_aligned) {
    batch_start(&batch->base, count);
    batch->has_side[PROBE_SIDE] = has_probe;
    batch->has_side[BUILD_SIDE] = has_build;
    batch->is_aligned = is_aligned;
}
