#include "engine/aggregate/group_batch.h"

#include "engine/kernels/kernel_output.h"

ValueType type_of_state(const Accumulator *accumulator) {
    switch (accumulator->kind) {
    case ACCUMULATE_COUNT:
    case ACCUMULATE_SMALL_SUM:
        return type_of(TYPE_INT8);
    case ACCUMULATE_FLOAT_MEAN:
    case ACCUMULATE_MOMENTS:
    case ACCUMULATE_RANKED:
    case ACCUMULATE_MODE:
    case ACCUMULATE_LIST:
        return type_of(TYPE_OPAQUE);
    case ACCUMULATE_EXACT_SUM:
        return type_is_exact(accumulator->argument->type)
                   ? type_of_exact_sum(accumulator->argument->type)
                   : type_of(TYPE_OPAQUE);
    default:
        return accumulator->argument->type;
    }
}

static Vector values_at(GroupBatch *batch, size_t offset, ValueForm form) {
    uint32_t count = batch->base.row_count;
    Vector vector = vector_allocate(form, count, &batch->base.scratch);
    vector.flags = scratch_alloc_zeroed(&batch->base.scratch, count);
    if (form_width(form) == sizeof(int64_t))
        for (uint32_t i = 0; i < count; i++)
            values_set(vector.values, FORM_INT, i,
                       values_get(batch->rows[i] + offset, FORM_INT, 0));
    else
        for (uint32_t i = 0; i < count; i++)
            values_set(vector.values, FORM_WIDE, i,
                       values_get(batch->rows[i] + offset, FORM_WIDE, 0));
    return vector;
}

static Vector keys_of(GroupBatch *batch, int key) {
    const GroupLayout *layout = batch->table->layout;
    Vector vector = values_at(batch, layout->key_offset[key], layout->key_forms[key]);
    for (uint32_t i = 0; i < batch->base.row_count; i++)
        vector.flags[i] = group_key_flag(batch->rows[i], key);
    return vector;
}

/* Defers the decimals of which the host holds a part, or that have outgrown their type. */
static void complete_decimals(GroupBatch *batch, size_t offset, ValueType type, Vector *vector) {
    Int128 highest = type_highest(type);
    if (type.is_loose)
        vector->scales = scratch_alloc(&batch->base.scratch, batch->base.row_count);
    for (uint32_t i = 0; i < batch->base.row_count; i++) {
        const PartState *state = (const PartState *)(batch->rows[i] + offset);
        Int128 value = exact_at(vector->values, type_form(type), i);
        if (type.is_loose)
            vector->scales[i] = (uint8_t)state->shown_scale;
        if (RARELY(state->remainder.size > 0 || value > highest || value < -highest)) {
            vector->flags[i] = FLAG_DEFERRED;
            set_exact(vector->values, type_form(type), i, 0);
        }
    }
}

static Vector results_of(GroupBatch *batch, const Accumulator *accumulator, ValueType type) {
    ValueForm form = type_form(type);
    if (accumulator->kind == ACCUMULATE_COUNT)
        return values_at(batch, accumulator->offset, form);

    /* Every other state starts with its count, and then has its value. */
    Vector vector = values_at(batch, accumulator->offset + offsetof(PartState, value), form);
    for (uint32_t i = 0; i < batch->base.row_count; i++) {
        if (load_i64(batch->rows[i] + accumulator->offset) > 0)
            continue;
        vector.flags[i] = FLAG_NULL;
        values_set(vector.values, form, i, scalar_placeholder(form));
    }
    if (type.id == TYPE_DECIMAL)
        complete_decimals(batch, accumulator->offset, type, &vector);
    return vector;
}

static void load_column(Batch *base, int index) {
    GroupBatch *batch = (GroupBatch *)base;
    GroupResult result = batch->results[index];
    BatchColumn *column = &base->columns[index];
    const Aggregation *aggregation = batch->aggregation;
    ValueForm form = type_form(column->type);
    /* The keys come first. One that is kept in a state has a value even where it is left out. */
    if (index < aggregation->setup.key_count &&
        aggregation->sets[aggregation->giving].absent_keys >> index & 1) {
        column->rows = vector_repeat(form, scalar_placeholder(form), FLAG_NULL, base->row_count,
                                     &base->scratch);
        return;
    }
    if (result.origin == RESULT_OF_SET) {
        column->rows = vector_repeat(form, (Scalar){result.by_set[aggregation->giving]}, 0,
                                     base->row_count, &base->scratch);
        return;
    }
    if (result.origin == RESULT_OF_HOST) {
        column->rows = vector_deferred(column->type, NULL, base->row_count, &base->scratch);
        return;
    }
    column->rows =
        result.origin == RESULT_OF_KEY
            ? keys_of(batch, result.index)
            : results_of(batch, &aggregation->setup.accumulators[result.index], column->type);
    if (!flags_summary(column->rows.flags, base->row_count))
        column->rows.flags = NULL;
}

static void keep_rows(Batch *base, const uint16_t *kept, uint32_t count) {
    GroupBatch *batch = (GroupBatch *)base;
    gather_by_u16(batch->rows, batch->rows, sizeof *batch->rows, kept, count);
}

GroupBatch *group_batch_create(Aggregation *aggregation, const GroupResult *results,
                               const ValueType *types, int column_count, TimeZone *zone,
                               Arena *arena) {
    static const BatchProducer producer = {load_column, keep_rows};
    GroupBatch *batch = arena_alloc(arena, sizeof *batch);
    batch_init(&batch->base, &producer, types, column_count, zone, arena);
    batch->aggregation = aggregation;
    batch->results = results;
    batch->table = NULL;
    return batch;
}

bool group_batch_next(GroupBatch *batch) {
    if (!batch->table || batch->next_group >= batch->table->count) {
        batch->table = aggregation_next_part(batch->aggregation);
        if (!batch->table)
            return false;
        batch->next_group = 0;
    }
    uint32_t count = LESSER(batch->table->count - batch->next_group, BATCH_ROWS);
    host_poll();
    batch_start(&batch->base, count);
    for (uint32_t i = 0; i < count; i++)
        batch->rows[i] = group_row(batch->table, batch->next_group++);
    return true;
}
