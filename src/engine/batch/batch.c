#include "engine/batch/batch.h"

void batch_init(Batch *batch, const BatchProducer *producer, const ValueType *types,
                int column_count, TimeZone *zone, Arena *arena) {
    *batch = (Batch){.producer = producer,
                     .column_count = column_count,
                     .columns = ARENA_NEW(arena, BatchColumn, column_count),
                     .zone = zone,
                     .scratch = scratch_in(arena),
                     .filter_scratch = scratch_in(arena)};
    for (int i = 0; i < column_count; i++)
        batch->columns[i].type = types[i];
}

void batch_start(Batch *batch, uint32_t row_count) {
    scratch_reset(&batch->scratch);
    batch->row_count = row_count;
    batch->undecided = NULL;
    for (int i = 0; i < batch->column_count; i++)
        batch->columns[i].is_loaded = batch->columns[i].is_copied = false;
}

const Vector *batch_column(Batch *batch, int index) {
    BatchColumn *column = &batch->columns[index];
    if (!column->is_loaded) {
        batch->producer->load_column(batch, index);
        column->is_loaded = true;
    }
    return &column->rows;
}

void batch_narrow(Batch *batch, const uint8_t *mask) {
    uint16_t kept[BATCH_ROWS + 8];
    batch_keep(batch, kept, mask_to_indexes(mask, batch->row_count, kept));
}

void batch_keep(Batch *batch, const uint16_t *kept, uint32_t count) {
    if (count == batch->row_count)
        return;

    for (int i = 0; i < batch->column_count && count > 0; i++) {
        BatchColumn *column = &batch->columns[i];
        if (!column->is_loaded)
            continue;
        column->rows = vector_select(&column->rows, type_form(column->type), kept, count,
                                     column->is_copied ? NULL : &batch->scratch);
        column->is_copied = true;
    }
    if (batch->undecided)
        gather_by_u16(batch->undecided, batch->undecided, sizeof *batch->undecided, kept, count);
    batch->row_count = count;
    batch->producer->keep_rows(batch, kept, count);
}

Vector vector_private_copy(const Vector *vector, ValueType type, uint32_t count, Scratch *scratch) {
    Vector flat = vector_flatten(vector, type_form(type), count, scratch);
    Vector copy = vector_allocate(type_form(type), count, scratch);
    memcpy(copy.values, flat.values, form_width(type_form(type)) * count);
    copy.flags = flat.flags;
    vector_own_flags(&copy, count, scratch);
    if (type.is_loose)
        copy.scales = scratch_alloc(scratch, count);
    for (uint32_t i = 0; type.is_loose && i < count; i++)
        copy.scales[i] = (uint8_t)shown_scale(type, &flat, i);
    return copy;
}
