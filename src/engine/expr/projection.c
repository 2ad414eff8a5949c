#include "engine/expr/projection.h"

#include "engine/expr/evaluate.h"

static void load_constant(Projection *projection, int index, BatchExpr *constant) {
    Batch *batch = &projection->base;
    BatchColumn *column = &batch->columns[index];
    Cell *cell = &constant->constant;
    column->entries = (Vector){&cell->value, cell->flag ? &cell->flag : NULL,
                               constant->type.is_loose ? &cell->scale : NULL, .entries = 1,
                               .dictionary = projection->constant_ids[index]};
    column->has_deferred_entries = false;
    column->rows = column->entries;
    column->rows.codes = scratch_alloc_zeroed(&batch->scratch, batch->row_count * sizeof(uint32_t));
}

static void load_column(Batch *batch, int index) {
    Projection *projection = (Projection *)batch;
    Batch *input = projection->input;
    BatchColumn *column = &batch->columns[index];
    BatchExpr *value = projection->values[index]->args[0];
    if (value->kind == EXPR_CONSTANT) {
        load_constant(projection, index, value);
    } else if (value->kind == EXPR_COLUMN) {
        column->rows = *batch_column(input, value->column);
        column->entries = input->columns[value->column].entries;
        column->has_deferred_entries = input->columns[value->column].has_deferred_entries;
    } else {
        /* A memo lacks the entries that no row has had yet, so it cannot serve as a dictionary. */
        Vector result = expr_evaluate(projection->values[index], input);
        column->rows =
            vector_flatten(&result, type_form(column->type), batch->row_count, &batch->scratch);
    }
}

static void keep_rows(Batch *batch, const uint16_t *kept, uint32_t count) {
    batch_keep(((Projection *)batch)->input, kept, count);
}

void projection_init(Projection *projection, const ValueType *types, int column_count,
                     TimeZone *zone, Arena *arena) {
    static const BatchProducer producer = {load_column, keep_rows};
    batch_init(&projection->base, &producer, types, column_count, zone, arena);
    projection->constant_ids = ARENA_NEW(arena, uint64_t, column_count);
}

void projection_use(Projection *projection, Batch *input, BatchExpr **values) {
    projection->input = input;
    projection->values = values;
    for (int i = 0; i < projection->base.column_count; i++)
        projection->constant_ids[i] = vector_new_dictionary_id();
}
