#include "engine/unnest/unnester.h"

static Vector load_elements(Unnester *unnester, ValueType type) {
    Batch *batch = &unnester->batch;
    ValueForm form = type_form(type);
    if (!unnester->setup.keeps_rows_without_elements) {
        Vector elements = *unnester->elements;
        elements.codes = unnester->positions;
        return vector_flatten(&elements, form, batch->row_count, &batch->scratch);
    }
    Vector rows =
        vector_repeat(form, scalar_placeholder(form), FLAG_NULL, batch->row_count, &batch->scratch);
    rows.scales = type.is_loose ? scratch_alloc_zeroed(&batch->scratch, batch->row_count) : NULL;
    for (uint32_t row = 0; row < batch->row_count; row++)
        if (unnester->positions[row] != NO_ELEMENT)
            cell_put(&rows, form, row, cell_at(unnester->elements, type, unnester->positions[row]));
    return rows;
}

static Vector load_ordinality(Unnester *unnester) {
    Batch *batch = &unnester->batch;
    Vector numbers = vector_allocate(FORM_INT, batch->row_count, &batch->scratch);
    uint8_t *flags = vector_own_flags(&numbers, batch->row_count, &batch->scratch);
    for (uint32_t row = 0; row < batch->row_count; row++) {
        uint32_t position = unnester->positions[row];
        ((int64_t *)numbers.values)[row] =
            (int64_t)position - unnester->lists[unnester->rows[row]].first + 1;
        flags[row] = position == NO_ELEMENT ? FLAG_NULL : 0;
    }
    return numbers;
}

static void load_column(Batch *batch, int index) {
    Unnester *unnester = (Unnester *)batch;
    Batch *input = unnester->setup.input->batch;
    BatchColumn *column = &batch->columns[index];
    int origin = unnester->setup.origins[index];
    if (origin < 0) {
        column->rows = origin == FROM_ELEMENT ? load_elements(unnester, column->type)
                                              : load_ordinality(unnester);
        return;
    }
    column->rows = vector_select(batch_column(input, origin), type_form(column->type),
                                 unnester->rows, batch->row_count, &batch->scratch);
    column->entries = input->columns[origin].entries;
    column->has_deferred_entries = input->columns[origin].has_deferred_entries;
}

static void keep_rows(Batch *batch, const uint16_t *kept, uint32_t count) {
    Unnester *unnester = (Unnester *)batch;
    for (uint32_t i = 0; i < count; i++) {
        unnester->rows[i] = unnester->rows[kept[i]];
        unnester->positions[i] = unnester->positions[kept[i]];
    }
}

/* Takes as many of the loaded lists' elements as a batch holds, and returns their number. */
static uint32_t take_elements(Unnester *unnester) {
    uint32_t count = 0;
    while (unnester->next_row < unnester->loaded_rows && count < BATCH_ROWS) {
        ListView list = unnester->lists[unnester->next_row];
        uint32_t taken = LESSER(list.count - unnester->next_element, BATCH_ROWS - count);
        for (uint32_t i = 0; i < taken; i++) {
            unnester->rows[count + i] = (uint16_t)unnester->next_row;
            unnester->positions[count + i] = list.first + unnester->next_element + i;
        }
        if (list.count > 0) {
            unnester->elements = list.elements;
        } else if (unnester->setup.keeps_rows_without_elements) {
            unnester->rows[count] = (uint16_t)unnester->next_row;
            unnester->positions[count++] = NO_ELEMENT;
        }
        count += taken;
        unnester->next_element += taken;
        if (unnester->next_element == list.count) {
            unnester->next_row++;
            unnester->next_element = 0;
        }
    }
    return count;
}

static bool next_batch(BatchSource *source) {
    Unnester *unnester = (Unnester *)source->batch;
    const UnnestSetup *setup = &unnester->setup;
    uint32_t count;
    while ((count = take_elements(unnester)) == 0) {
        if (unnester->loaded_rows == unnester->input_rows) {
            if (!setup->input->next(setup->input))
                return false;
            unnester->input_rows = setup->input->batch->row_count;
            unnester->next_row = 0;
        }
        unnester->loaded_rows = setup->load_lists(setup->host, unnester->next_row, unnester->lists);
    }
    host_poll();
    batch_start(&unnester->batch, count);
    return true;
}

Unnester *unnester_create(const UnnestSetup *setup, Arena *arena) {
    static const BatchProducer producer = {load_column, keep_rows};
    Unnester *unnester = ARENA_NEW(arena, Unnester, 1);
    batch_init(&unnester->batch, &producer, setup->types, setup->column_count, setup->zone, arena);
    unnester->source = (BatchSource){&unnester->batch, next_batch};
    unnester->setup = *setup;
    return unnester;
}
