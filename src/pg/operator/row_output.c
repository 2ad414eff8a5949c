#include "pg/operator/row_output.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "engine/expr/evaluate.h"
#include "engine/expr/filter.h"
#include "pg/host/host.h"
#include "pg/values/datum.h"

/* A block's Datums should stay in the first-level cache. */
#define BLOCK_BYTES (12 << 10)
#define FEWEST_BLOCK_ROWS 8
#define MOST_BLOCK_ROWS 512
/*
 * A longer string is copied only when its row is fetched. Many rows can point to the same
 * dictionary entry, so a small batch may still have more bytes of Datums than a block should hold.
 */
#define LONGEST_EAGER_STRING 4096

RowOutput *row_output_create(BatchInput *input, const FieldOutput *fields, MemoryContext context) {
    MemoryContext caller = MemoryContextSwitchTo(context);
    const BatchLayout *layout = input->layout;
    TupleDesc descriptor = fields ? fields->descriptor : layout->descriptor;
    int width = descriptor->natts, field_count = fields ? list_length(fields->values) : 0,
        column_count = layout->column_count + field_count;
    uint32_t capacity =
        Max(Min(BLOCK_BYTES / (sizeof(Datum) * Max(width, 1)), MOST_BLOCK_ROWS), FEWEST_BLOCK_ROWS);
    size_t cells = (size_t)capacity * width;

    RowOutput *output = palloc(sizeof *output);
    *output = (RowOutput){
        input,
        MakeSingleTupleTableSlot(descriptor, &TTSOpsVirtual),
        width,
        capacity,
        palloc0(cells * sizeof(Datum)),
        memset(palloc(cells), true, cells),
        palloc(capacity),
        palloc0(column_count),
        memset(palloc(column_count), true, column_count),
        .fields = fields,
        .field_values = palloc(field_count * sizeof(Vector)),
        .block_memory = scratch_in(arena_of(context)),
        .row_memory = scratch_in(arena_of(context)),
        .row_context = AllocSetContextCreate(context, "parquet_fdw row", ALLOCSET_DEFAULT_SIZES)};
    MemoryContextSwitchTo(caller);
    return output;
}

void row_output_reset(RowOutput *output) {
    output->block_first = output->block_size = output->next_in_block = output->batch_size = 0;
}

/* One column of the block. */
typedef struct BlockColumn {
    RowOutput *output;
    int index;
    Datum *values; /* the column's Datum in the block's first row */
    size_t stride; /* the distance to that of the next row */
    uint32_t count;
} BlockColumn;

static BlockColumn block_column_at(RowOutput *output, int index, size_t attribute) {
    output->is_pending[index] = false;
    return (BlockColumn){output, index, output->values + attribute, (size_t)output->width,
                         output->block_size};
}

static void leave_pending(const BlockColumn *column, uint32_t row) {
    column->output->needs_care[row] = true;
    column->output->is_pending[column->index] = true;
    column->values[row * column->stride] = 0;
}

/* Fills a column whose values are their own Datums. */
static void fill_with_bits(const BlockColumn *column, const Vector *vector, uint32_t first) {
    const Datum *bits = vector->values;
    Datum *restrict to = column->values;
    size_t stride = column->stride, count = column->count;
    if (vector->codes)
        for (size_t i = 0; i < count; i++)
            to[i * stride] = bits[vector->codes[first + i]];
    else
        for (size_t i = 0; i < count; i++)
            to[i * stride] = bits[first + i];
}

/*
 * Fills a column of dictionary codes, making each entry's Datum only once. This also serves columns
 * that only PostgreSQL can convert: an entry is pending until some row has used it.
 */
static void fill_by_entry(const BlockColumn *column, EntryDatums *datums, ValueType type,
                          const Vector *vector, uint32_t first, bool kernels_suffice) {
    const uint32_t *codes = vector->codes + first;
    Datum *known = datums->values, *to = column->values;
    for (size_t i = 0, count = column->count, stride = column->stride; i < count; i++) {
        uint32_t code = codes[i];
        to[i * stride] = known[code];
        if (RARELY(!known[code])) {
            if (kernels_suffice && !vector_flag(vector, code))
                to[i * stride] = known[code] = datum_at(type, vector, code, &datums->memory);
            else if (!kernels_suffice || vector_flag(vector, code) != FLAG_NULL)
                leave_pending(column, (uint32_t)i);
        }
    }
}

static void fill_with_strings(const BlockColumn *column, const Bytes *strings) {
    Scratch memory = column->output->block_memory;
    Datum *restrict to = column->values;
    for (size_t i = 0, count = column->count, stride = column->stride; i < count; i++) {
        if (RARELY(strings[i].size > LONGEST_EAGER_STRING))
            leave_pending(column, (uint32_t)i);
        else
            to[i * stride] = datum_of_string(strings[i], &memory);
    }
    column->output->block_memory = memory;
}

static void fill_one_by_one(const BlockColumn *column, ValueType type, const Vector *vector,
                            uint32_t first) {
    Scratch *memory = &column->output->block_memory;
    if (type.id == TYPE_DECIMAL && type_form(type) == FORM_INT && !vector->scales) {
        const int64_t *numbers = (const int64_t *)vector->values + first;
        uint8_t *room = scratch_alloc(memory, (size_t)column->count * NUMERIC_ROOM);
        for (size_t i = 0; i < column->count; i++)
            column->values[i * column->stride] =
                numeric_write(numbers[i], type.scale, room + i * NUMERIC_ROOM);
        return;
    }
    for (uint32_t i = 0; i < column->count; i++)
        if (!vector_flag(vector, first + i))
            column->values[i * column->stride] = datum_at(type, vector, first + i, memory);
}

/* The vector must be flat, unless its values are their own Datums. */
static void fill_by_type(const BlockColumn *column, ValueType type, const Vector *vector,
                         uint32_t first) {
    if (type_is_its_datum(type))
        fill_with_bits(column, vector, first);
    else if (type.id == TYPE_TEXT || type.id == TYPE_BYTEA)
        fill_with_strings(column, (const Bytes *)vector->values + first);
    else
        fill_one_by_one(column, type, vector, first);
}

static void fill_nulls(const BlockColumn *column, bool *nulls, const Vector *vector,
                       uint32_t first) {
    RowOutput *output = column->output;
    if (!vector->flags && output->has_nulls[column->index])
        for (size_t i = 0; i < output->block_capacity; i++)
            nulls[i * column->stride] = false;
    for (uint32_t i = 0; vector->flags && i < column->count; i++)
        nulls[i * column->stride] = vector->flags[vector_position(vector, first + i)] == FLAG_NULL;
    output->has_nulls[column->index] = vector->flags != NULL;
}

static void fill_column(RowOutput *output, int index) {
    BatchInput *input = output->input;
    Batch *batch = input->source->batch;
    DatumRule rule = input->rule_for(input, index);
    ValueType type = input->layout->types[index];
    size_t at = input->layout->attributes[index] - 1;
    BlockColumn column = block_column_at(output, index, at);
    const Vector *vector = batch_column(batch, index);
    uint32_t first = output->block_first;
    bool kernels_suffice = !rule.needs_make_datum;

    fill_nulls(&column, output->nulls + at, vector, first);
    if (rule.constant) {
        for (size_t i = 0; i < column.count; i++)
            column.values[i * column.stride] = rule.constant->value;
        return;
    }
    if (vector->codes && !(kernels_suffice && type_is_its_datum(type) &&
                           !batch->columns[index].has_deferred_entries)) {
        fill_by_entry(&column, batch_input_entry_datums(input, index, vector), type, vector, first,
                      kernels_suffice);
        return;
    }

    if (kernels_suffice)
        fill_by_type(&column, type, vector, first);
    bool may_defer = vector->flags && !vector->codes &&
                     (flags_summary(vector->flags + first, column.count) & FLAG_DEFERRED);
    for (uint32_t i = 0; (may_defer || !kernels_suffice) && i < column.count; i++)
        if (!kernels_suffice || (vector->flags[first + i] & FLAG_DEFERRED))
            leave_pending(&column, i);
}

/* The entries of a dictionary are copied only once, and so may be of any length. */
static bool is_left_to_postgresql(const Vector *vector, ValueForm form, uint32_t row) {
    return vector_flag(vector, vector_position(vector, row)) >= FLAG_DEFERRED ||
           (form == FORM_BYTES && !vector->codes &&
            ((const Bytes *)vector->values)[row].size > LONGEST_EAGER_STRING);
}

/* Returns a field's values, with NULL for those that are left to PostgreSQL. */
static Vector evaluate_field(RowOutput *output, BatchExpr *value, Batch *batch) {
    ValueForm form = type_form(value->type);
    Vector vector = expr_evaluate(value, batch);
    uint32_t row = vector.flags || (form == FORM_BYTES && !vector.codes) ? 0 : batch->row_count;
    while (row < batch->row_count && !is_left_to_postgresql(&vector, form, row))
        row++;
    if (row == batch->row_count)
        return vector;
    if (!output->needs_whole)
        output->needs_whole = scratch_alloc_zeroed(&batch->scratch, batch->row_count);
    vector = vector_private_copy(&vector, value->type, batch->row_count, &batch->scratch);
    for (row = 0; row < batch->row_count; row++) {
        if (!is_left_to_postgresql(&vector, form, row))
            continue;
        output->needs_whole[row] = true;
        cell_put(&vector, form, row, (Cell){scalar_placeholder(form), FLAG_NULL});
    }
    return vector;
}

static void fill_field(RowOutput *output, int field) {
    const BatchLayout *layout = output->input->layout;
    const BatchExpr *value = list_nth(output->fields->values, field);
    const Vector *vector = &output->field_values[field];
    size_t at = (size_t)layout->descriptor->natts + field;
    BlockColumn column = block_column_at(output, layout->column_count + field, at);
    fill_nulls(&column, output->nulls + at, vector, output->block_first);
    if (vector->codes && !type_is_its_datum(value->type))
        fill_by_entry(&column, batch_input_entry_datums(output->input, value->column, vector),
                      value->type, vector, output->block_first, true);
    else
        fill_by_type(&column, value->type, vector, output->block_first);
}

static void fill_spared_column(RowOutput *output, int index) {
    size_t at = output->input->layout->attributes[index] - 1;
    BlockColumn column = block_column_at(output, index, at);
    for (uint32_t i = 0; i < column.count; i++) {
        /* Any Datum but zero marks the NULL as final. */
        column.values[i * column.stride] = 1;
        output->nulls[at + i * column.stride] = true;
        if (output->needs_whole && output->needs_whole[output->block_first + i])
            leave_pending(&column, i);
    }
}

static bool fill_block(RowOutput *output) {
    BatchSource *source = output->input->source;
    const FieldOutput *fields = output->fields;
    int field_count = fields ? list_length(fields->values) : 0;
    output->block_first += output->block_size;
    output->block_size = output->next_in_block = 0;
    if (output->block_first == output->batch_size) {
        row_output_reset(output);
        if (!source->next(source))
            return false;
        output->batch_size = source->batch->row_count;
        output->needs_whole = NULL;
        for (int i = 0; i < field_count; i++)
            output->field_values[i] =
                evaluate_field(output, list_nth(fields->values, i), source->batch);
    }
    output->block_size = Min(output->batch_size - output->block_first, output->block_capacity);
    scratch_reset(&output->block_memory);

    const uint32_t *undecided = source->batch->undecided;
    uint32_t worth_settling =
        undecided ? filters_worth_settling(source->open_filters.list, source->batch) : 0;
    memset(output->needs_care, false, output->block_size);
    for (uint32_t i = 0; worth_settling && i < output->block_size; i++)
        output->needs_care[i] = (undecided[output->block_first + i] & worth_settling) != 0;
    for (int i = 0; i < output->input->layout->output_count; i++)
        (fields && bms_is_member(i, fields->spared) ? fill_spared_column : fill_column)(output, i);
    for (int i = 0; i < field_count; i++)
        fill_field(output, i);
    return true;
}

static bool passes_open_filters(const BatchSource *source, uint32_t row) {
    const OpenFilters *open = &source->open_filters;
    uint32_t undecided = !open->kernels_have_run    ? UINT32_MAX
                         : source->batch->undecided ? source->batch->undecided[row]
                                                    : 0;
    if (!open->list || !undecided || filters_settle_row(open->list, source->batch, row, undecided))
        return true;
    ++*open->rows_removed;
    return false;
}

/*
 * Makes the pending values of the next row, or returns false if it fails a filter. The filters come
 * first, so that a value that does not fit raises its error only for a row that is wanted.
 */
static bool finish_row(RowOutput *output) {
    BatchInput *input = output->input;
    uint32_t row = output->block_first + output->next_in_block;
    CHECK_FOR_INTERRUPTS();
    if (!passes_open_filters(input->source, row))
        return false;

    MemoryContextReset(output->row_context);
    scratch_reset(&output->row_memory);
    MemoryContext caller = MemoryContextSwitchTo(output->row_context);
    for (int i = 0; i < input->layout->output_count; i++) {
        size_t at =
            (size_t)output->next_in_block * output->width + input->layout->attributes[i] - 1;
        if (!output->is_pending[i] || output->values[at])
            continue;
        output->values[at] =
            batch_input_datum(input, i, row, &output->nulls[at], &output->row_memory);
        output->has_nulls[i] |= output->nulls[at];
    }
    MemoryContextSwitchTo(caller);
    return true;
}

bool row_output_prepare(RowOutput *output) {
    for (;; output->next_in_block++) {
        if (output->next_in_block == output->block_size && !fill_block(output))
            return false;
        if (!output->needs_care[output->next_in_block] || finish_row(output))
            return true;
    }
}
