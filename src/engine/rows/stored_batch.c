#include "engine/rows/stored_batch.h"

static void load_column(Batch *base, int column) {
    StoredBatch *batch = (StoredBatch *)base;
    base->columns[column].rows = stored_rows_gather(batch->rows, batch->first_column + column,
                                                    batch->has_indexes ? batch->indexes : NULL,
                                                    base->row_count, &base->scratch);
}

static void keep_rows(Batch *base, const uint16_t *kept, uint32_t count) {
    StoredBatch *batch = (StoredBatch *)base;
    for (uint32_t i = 0; i < count; i++)
        batch->indexes[i] = batch->has_indexes ? batch->indexes[kept[i]] : kept[i];
    batch->has_indexes = true;
}

void stored_batch_init(StoredBatch *batch, const StoredRows *rows, int first_column,
                       int column_count, TimeZone *zone, Arena *arena) {
    static const BatchProducer producer = {load_column, keep_rows};
    batch_init(&batch->base, &producer, rows->types + first_column, column_count, zone, arena);
    batch->rows = rows;
    batch->first_column = first_column;
}

void stored_batch_start(StoredBatch *batch, uint32_t first, uint32_t count) {
    batch_start(&batch->base, count);
    batch->has_indexes = first > 0;
    for (uint32_t i = 0; batch->has_indexes && i < count; i++)
        batch->indexes[i] = first + i;
}

void stored_batch_start_chosen(StoredBatch *batch, uint32_t count) {
    batch_start(&batch->base, count);
    batch->has_indexes = true;
}

Bytes stored_batch_image(StoredBatch *batch, int column, uint32_t row) {
    ValueForm form = type_form(batch->base.columns[column].type);
    Scalar value = values_get(batch_column(&batch->base, column)->values, form, row);
    return form == FORM_BYTES ? value.bytes
                              : stored_rows_entry(batch->rows, (uint64_t)value.integer);
}
