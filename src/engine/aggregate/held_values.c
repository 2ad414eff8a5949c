#include "engine/aggregate/held_values.h"

#include "engine/aggregate/ranked_values.h"

static void *state_in_row(const Accumulator *accumulator, Targets targets, size_t row) {
    return group_row(targets.table, targets.groups[targets.is_single ? 0 : row]) +
           accumulator->offset;
}

static void add_string(GroupLayout *layout, size_t offset_in_state) {
    *BUFFER_PUSH(&layout->string_offsets, size_t) = layout->row_size + offset_in_state;
}

void held_values_place(Accumulator *accumulator, GroupLayout *layout) {
    accumulator->offset = layout->row_size;
    if (accumulator->kind == ACCUMULATE_RANKED) {
        add_string(layout, offsetof(RankedState, last_values.bytes));
        add_string(layout, offsetof(RankedState, slices.bytes));
        layout->row_size += sizeof(RankedState);
    } else if (accumulator->kind == ACCUMULATE_LIST) {
        add_string(layout, offsetof(ListState, entries.bytes));
        layout->row_size += sizeof(ListState);
    } else {
        if (type_form(accumulator->argument->type) == FORM_BYTES)
            add_string(layout, offsetof(ModeState, value));
        layout->row_size += sizeof(ModeState);
    }
}

/* Of values that are equally frequent, PostgreSQL gives the first in the aggregate's order. */
static void offer_mode(const Accumulator *accumulator, GroupTable *table, ModeState *state,
                       ModeState offered) {
    ValueForm form = type_form(accumulator->argument->type);
    if (offered.frequency == 0 || offered.frequency < state->frequency)
        return;
    if (offered.frequency == state->frequency) {
        int order = accumulator_compare(accumulator, offered.value, state->value);
        if (accumulator->is_descending ? order < 0 : order > 0)
            return;
    }
    state->frequency = offered.frequency;
    if (form == FORM_BYTES)
        group_table_keep(table, &state->value.bytes, offered.value.bytes);
    else
        state->value = offered.value;
}

/* An entry has its flag and its size, and then the bytes of the number or the string. */
typedef struct EntryHeader {
    uint32_t flag, size;
} EntryHeader;

static void add_entry(GroupTable *table, ListState *list, ValueForm form, Scalar value,
                      uint8_t flag) {
    Bytes bytes = form == FORM_BYTES ? value.bytes : (Bytes){(uint8_t *)&value, form_width(form)};
    EntryHeader header = {flag, (uint32_t)bytes.size};
    uint8_t *entry = group_table_extend(table, &list->entries, sizeof header + bytes.size);
    memcpy(entry, &header, sizeof header);
    memcpy(entry + sizeof header, bytes.data, bytes.size);
    list->count++;
}

Vector held_values_of_list(const ListState *list, ValueForm form, Scratch *scratch) {
    Vector values = vector_allocate(form, (uint32_t)list->count, scratch);
    const uint8_t *entry = list->entries.bytes.data;
    values.flags = scratch_alloc(scratch, (size_t)list->count);
    for (int64_t i = 0; i < list->count; i++) {
        EntryHeader header;
        memcpy(&header, entry, sizeof header);
        entry += sizeof header;
        values.flags[i] = (uint8_t)header.flag;
        values_set(values.values, form, (size_t)i,
                   form == FORM_BYTES ? (Scalar){.bytes = {entry, header.size}}
                                      : values_get(entry, form, 0));
        entry += header.size;
    }
    return values;
}

static void add_ranked(const Accumulator *accumulator, Targets targets, const Vector *values) {
    bool is_float = type_is_float(accumulator->argument->type);
    for (size_t i = 0; i < targets.count; i++)
        ranked_values_add(accumulator->slices, targets.table, state_in_row(accumulator, targets, i),
                          is_float ? ordered_bits_of(((const double *)values->values)[i])
                                   : ((const int64_t *)values->values)[i]);
}

void held_values_add(const Accumulator *accumulator, Targets targets, const Vector *values,
                     const int64_t *frequencies) {
    ValueType type = accumulator->argument->type;
    ValueForm form = type_form(type);
    if (accumulator->kind == ACCUMULATE_RANKED && !values->flags) {
        add_ranked(accumulator, targets, values);
        return;
    }
    for (uint32_t i = 0; i < targets.count; i++) {
        void *state = state_in_row(accumulator, targets, i);
        Scalar value = values_get(values->values, form, i);
        uint8_t flag = vector_flag(values, i);
        if (flag & FLAG_DEFERRED)
            set_exact(&value, form, 0, held_not_a_number(type));
        if (accumulator->kind == ACCUMULATE_RANKED)
            ranked_values_add(accumulator->slices, targets.table, state, value.integer);
        else if (accumulator->kind == ACCUMULATE_LIST)
            add_entry(targets.table, state, form, value, flag == FLAG_NULL);
        else
            offer_mode(accumulator, targets.table, state, (ModeState){frequencies[i], value});
    }
}

static void merge_lists(GroupTable *table, ListState *list, const ListState *other) {
    Bytes entries = other->entries.bytes;
    if (other->count > 0)
        memcpy(group_table_extend(table, &list->entries, entries.size), entries.data, entries.size);
    list->count += other->count;
}

void held_values_merge(const Accumulator *accumulator, Targets targets, const uint8_t *rows) {
    for (size_t i = 0; i < targets.count; i++) {
        void *state = state_in_row(accumulator, targets, i);
        const void *other = rows + i * targets.table->layout->row_size + accumulator->offset;
        if (accumulator->kind == ACCUMULATE_RANKED)
            ranked_values_merge(accumulator->slices, targets.table, state, other);
        else if (accumulator->kind == ACCUMULATE_LIST)
            merge_lists(targets.table, state, other);
        else
            offer_mode(accumulator, targets.table, state, *(const ModeState *)other);
    }
}
