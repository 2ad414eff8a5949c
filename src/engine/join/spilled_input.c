#include "engine/join/spilled_input.h"

static bool next_block(BatchSource *source) {
    SpilledInput *spilled = (SpilledInput *)source->batch;
    if (!blocks_remain(&spilled->reader))
        return false;
    stored_rows_read(&spilled->rows, &spilled->reader, &spilled->block);
    stored_batch_start(&spilled->batch, 0, spilled->rows.count);
    return true;
}

SpilledInput *spilled_input_create(const StoredRows *columns, TimeZone *zone, Arena *arena) {
    SpilledInput *spilled = ARENA_NEW(arena, SpilledInput, 1);
    Scratch *memory = ARENA_NEW(arena, Scratch, 1);
    BatchExpr **stored = ARENA_NEW(arena, BatchExpr *, columns->column_count);
    *memory = scratch_in(arena);
    for (int i = 0; i < columns->column_count; i++)
        stored[i] = expr_column(i, columns->types[i], memory);

    spilled->rows = stored_rows_view(columns->types, columns->column_count, arena);
    stored_batch_init(&spilled->batch, &spilled->rows, 0, columns->column_count, zone, arena);
    spilled->source = (BatchSource){&spilled->batch.base, next_block};
    spilled->input =
        (JoinInput){&spilled->source, 1, stored + WORD_COLUMN, {stored + stored_column_of(0)}};
    spilled->block = buffer_in(arena);
    return spilled;
}
