#include "engine/file/pick.h"

#define NO_ENTRY UINT32_MAX

ALWAYS_INLINE uint32_t entry_with_key(const Pick *pick, const PickInput *input, ValueForm form,
                                      uint32_t row) {
    const LeafRecords *keys = input->keys;
    uint32_t found = NO_ENTRY, value = keys->first_value[row];
    for (uint32_t entry = keys->first_entry[row]; entry < keys->first_entry[row + 1]; entry++)
        if (keys->definitions.data[entry] == input->key_leaf->max_definition)
            found = pick_key_equals(form, keys, value++, pick->key) ? entry : found;
    return found;
}

static uint32_t entry_of(const Pick *pick, const PickInput *input, uint32_t row) {
    const LeafRecords *records = input->records;
    uint32_t first = records->first_entry[row], count = records->first_entry[row + 1] - first;
    if (pick->entry == PICK_FIRST)
        return first;
    if (input->keys)
        return input->key_leaf->physical >= PHYSICAL_BYTE_ARRAY
                   ? entry_with_key(pick, input, FORM_BYTES, row)
                   : entry_with_key(pick, input, FORM_INT, row);
    int64_t index = pick->index < 0 ? pick->index + count : pick->index;
    return records->definitions.data[first] >= pick->filled_level && index >= 0 && index < count
               ? first + (uint32_t)index
               : NO_ENTRY;
}

static Scalar value_at(const PickInput *input, ValueForm form, uint32_t row, uint32_t entry) {
    const LeafRecords *records = input->records;
    uint32_t value = records->first_value[row];
    for (uint32_t before = records->first_entry[row]; before < entry; before++)
        value += records->definitions.data[before] == input->leaf->max_definition;
    return values_get(records->values.data, form, value);
}

/* The entries of lists within the elements have higher repetition levels. */
static int64_t length_of(const Pick *pick, const PickInput *input, uint32_t row) {
    const LeafRecords *records = input->records;
    uint32_t first = records->first_entry[row], count = records->first_entry[row + 1] - first;
    if (records->definitions.data[first] < pick->filled_level)
        return 0;
    return input->leaf->max_repetition == 1
               ? count
               : 1 + (int64_t)count_bytes_equal(records->repetitions.data + first, count, 1);
}

Vector pick_apply(const Pick *pick, const PickInput *input, Scratch *scratch) {
    const LeafRecords *records = input->records;
    if (input->keys && memcmp(input->keys->first_entry, records->first_entry,
                              (input->count + 1) * sizeof *records->first_entry) != 0)
        host_fail(FAIL_CORRUPT, input->place, "a map has more keys than values, or fewer");
    ValueForm form = pick->gives == PICK_VALUE ? leaf_form(input->leaf) : FORM_INT;
    Vector result = vector_repeat(form, scalar_placeholder(form), FLAG_NULL, input->count, scratch);
    for (uint32_t row = 0; row < input->count; row++) {
        uint32_t entry = entry_of(pick, input, row);
        if (entry == NO_ENTRY)
            continue;
        uint8_t level = records->definitions.data[entry];
        if (level < pick->present_level) {
            result.flags[row] = level < pick->doubtful_level ? FLAG_NULL : FLAG_DEFERRED;
            continue;
        }
        result.flags[row] = 0;
        if (pick->gives == PICK_VALUE)
            values_set(result.values, form, row, value_at(input, form, row, entry));
        else if (pick->gives == PICK_LENGTH)
            ((int64_t *)result.values)[row] = length_of(pick, input, row);
    }
    return result;
}

Vector pick_all_entries(const PickInput *input, Scratch *scratch) {
    const LeafRecords *records = input->records;
    uint32_t count = records->first_entry[input->count];
    if (records->value_count == count)
        return (Vector){.values = records->values.data};
    ValueForm form = leaf_form(input->leaf);
    Vector entries = vector_repeat(form, scalar_placeholder(form), FLAG_NULL, count, scratch);
    for (uint32_t entry = 0, value = 0; entry < count; entry++) {
        if (records->definitions.data[entry] < input->leaf->max_definition)
            continue;
        values_set(entries.values, form, entry, values_get(records->values.data, form, value++));
        entries.flags[entry] = 0;
    }
    return entries;
}

Vector pick_lists(const Pick *pick, const PickInput *input, Vector elements, Scratch *scratch) {
    const LeafRecords *records = input->records;
    const Vector *kept = memcpy(SCRATCH_ARRAY(scratch, Vector, 1), &elements, sizeof elements);
    Vector lists = vector_allocate(FORM_WIDE, input->count, scratch);
    lists.flags = scratch_alloc(scratch, input->count);
    for (uint32_t row = 0; row < input->count; row++) {
        uint32_t first = records->first_entry[row];
        uint8_t level = records->definitions.data[first];
        ((ListView *)lists.values)[row] = (ListView){
            kept, first, level < pick->filled_level ? 0 : records->first_entry[row + 1] - first};
        lists.flags[row] = level < pick->present_level ? FLAG_NULL : 0;
    }
    return lists;
}
