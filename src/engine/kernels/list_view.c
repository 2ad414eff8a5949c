#include "engine/kernels/list_view.h"

ALWAYS_INLINE bool are_equal(ValueForm form, Scalar a, Scalar b) {
    if (form == FORM_BYTES)
        return bytes_equal_with_slack(a.bytes, b.bytes);
    return form == FORM_INT ? a.integer == b.integer : scalar_compare(form, a, b) == 0;
}

ALWAYS_INLINE void search_lists(ValueForm form, const Vector *lists, const Vector *values,
                                uint32_t count, Vector *result) {
    for (uint32_t row = 0; row < count; row++) {
        ListView list = ((const ListView *)lists->values)[row];
        Scalar value = values_get(values->values, form, row);
        uint8_t of_value = vector_flag(values, row), of_others = 0;
        bool is_found = false;
        for (uint32_t at = list.first; at < list.first + list.count; at++) {
            uint8_t flag = vector_flag(list.elements, at) | of_value;
            is_found |= !flag & are_equal(form, values_get(list.elements->values, form, at), value);
            of_others |= flag;
        }
        /*
         * A NULL leaves the answer open only if there is no match, and nothing is in an empty list.
         */
        ((int64_t *)result->values)[row] = is_found;
        result->flags[row] = vector_flag(lists, row) | (of_value & FLAG_DEFERRED) |
                             (of_others & (is_found ? FLAG_DEFERRED : FLAG_DEFERRED | FLAG_NULL));
    }
}

Vector list_contains(ValueForm form, const Vector *lists, const Vector *values, uint32_t count,
                     Scratch *scratch) {
    Vector result = vector_allocate(FORM_INT, count, scratch);
    result.flags = scratch_alloc(scratch, count);
    if (form == FORM_BYTES)
        search_lists(FORM_BYTES, lists, values, count, &result);
    else if (form == FORM_INT)
        search_lists(FORM_INT, lists, values, count, &result);
    else
        search_lists(form, lists, values, count, &result);
    return result;
}
