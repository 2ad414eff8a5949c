#include "pg/expr/batch_input.h"

#include "pg/values/datum.h"

DatumRule rule_by_type(BatchInput *input, int column) {
    return (DatumRule){.needs_make_datum = input->layout->types[column].id == TYPE_OPAQUE};
}

void batch_input_use_arena(BatchInput *input, Arena *arena) {
    input->entry_datums = ARENA_NEW(arena, EntryDatums, input->layout->column_count);
    for (int i = 0; i < input->layout->column_count; i++)
        input->entry_datums[i].memory = scratch_in(arena);
}

EntryDatums *batch_input_entry_datums(BatchInput *input, int column, const Vector *vector) {
    EntryDatums *datums = &input->entry_datums[column];
    if (datums->dictionary != vector->dictionary) {
        scratch_reset(&datums->memory);
        datums->values = scratch_alloc_zeroed(&datums->memory, vector->entries * sizeof(Datum));
        datums->dictionary = vector->dictionary;
    }
    return datums;
}

Datum batch_input_datum(BatchInput *input, int column, uint32_t row, bool *is_null,
                        Scratch *memory) {
    DatumRule rule = input->rule_for(input, column);
    if (rule.constant) {
        *is_null = rule.constant->isnull;
        return rule.constant->value;
    }

    const Vector *values = batch_column(input->source->batch, column);
    uint32_t position = vector_position(values, row);
    EntryDatums *datums = values->codes ? batch_input_entry_datums(input, column, values) : NULL;
    *is_null = false;
    if (datums && datums->values[position])
        return datums->values[position];

    Datum value = vector_flag(values, position) || rule.needs_make_datum
                      ? input->make_datum(input, column, row, is_null, memory)
                      : datum_at(input->layout->types[column], values, position, memory);
    if (datums && !*is_null) {
        Form_pg_attribute attribute = batch_layout_attribute(input->layout, column);
        if (!attribute->attbyval)
            value = datum_copied(value, attribute->attlen, &datums->memory);
        datums->values[position] = value;
    }
    return value;
}
