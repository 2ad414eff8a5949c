#include "engine/kernels/compare.h"

#include "base/cpu.h"

#define FOR_EACH_PAIR(type, test)                                \
    for (uint32_t i = 0; i < count; i++) {                       \
        type x = ((const type *)a)[i], y = ((const type *)b)[i]; \
        out[i] = (int64_t)(test) ^ invert;                       \
    }

/*
 * Every comparison is "equal" or "less", perhaps with its operands swapped or its result inverted.
 * As in PostgreSQL, NaN equals itself and is greater than every other float.
 */
ALWAYS_INLINE void compare_values_body(ValueForm form, bool tests_equality, int64_t invert,
                                       const void *a, const void *b, uint32_t count,
                                       int64_t *restrict out) {
    switch (form * 2 + tests_equality) {
    case FORM_INT * 2:
        FOR_EACH_PAIR(int64_t, x < y)
        break;
    case FORM_INT * 2 + 1:
        FOR_EACH_PAIR(int64_t, x == y)
        break;
    case FORM_FLOAT * 2:
        FOR_EACH_PAIR(double, (x == x) & !(x >= y))
        break;
    case FORM_FLOAT * 2 + 1:
        FOR_EACH_PAIR(double, (x == y) | ((x != x) & (y != y)))
        break;
    case FORM_WIDE * 2:
        FOR_EACH_PAIR(Int128, x < y)
        break;
    case FORM_WIDE * 2 + 1:
        FOR_EACH_PAIR(Int128, x == y)
        break;
    case FORM_BYTES * 2:
        FOR_EACH_PAIR(Bytes, bytes_compare(x, y) < 0)
        break;
    default:
        FOR_EACH_PAIR(Bytes, bytes_equal_with_slack(x, y))
        break;
    }
}
CPU_DISPATCHED(void, compare_values,
               (ValueForm form, bool tests_equality, int64_t invert, const void *a, const void *b,
                uint32_t count, int64_t *out),
               (form, tests_equality, invert, a, b, count, out))

Vector compare_apply(Comparison comparison, ValueForm form, const Vector *a, const Vector *b,
                     uint32_t count, Scratch *scratch) {
    bool tests_equality = comparison == COMPARE_EQUAL || comparison == COMPARE_UNEQUAL;
    bool swaps = comparison == COMPARE_GREATER || comparison == COMPARE_AT_MOST;
    bool inverts = comparison == COMPARE_UNEQUAL || comparison == COMPARE_AT_MOST ||
                   comparison == COMPARE_AT_LEAST;
    Vector result = vector_allocate(FORM_INT, count, scratch);
    compare_values(form, tests_equality, inverts, (swaps ? b : a)->values, (swaps ? a : b)->values,
                   count, result.values);
    result.flags = flags_unite(a->flags, b->flags, count, scratch);
    return result;
}

Vector logic_not(const Vector *input, uint32_t count, Scratch *scratch) {
    Vector result = vector_allocate(FORM_INT, count, scratch);
    int64_t *restrict out = result.values;
    for (uint32_t i = 0; i < count; i++)
        out[i] = ((const int64_t *)input->values)[i] ^ 1;
    result.flags = input->flags;
    return result;
}

/*
 * Allocates the result of a test that is never NULL, so it keeps only the input's
 * deferred flags.
 */
static Vector deferred_only(const Vector *input, uint32_t count, Scratch *scratch) {
    Vector result = vector_allocate(FORM_INT, count, scratch);
    result.flags = flags_only_deferred(input->flags, count, scratch);
    return result;
}

Vector logic_is_null(const Vector *input, uint32_t count, Scratch *scratch) {
    Vector result = deferred_only(input, count, scratch);
    int64_t *restrict out = result.values;
    for (uint32_t i = 0; i < count; i++)
        out[i] = vector_flag(input, i) & FLAG_NULL;
    return result;
}

Vector logic_is_true(const Vector *input, uint32_t count, Scratch *scratch) {
    if (!input->flags)
        return *input;
    Vector result = deferred_only(input, count, scratch);
    int64_t *restrict out = result.values;
    for (uint32_t i = 0; i < count; i++)
        out[i] = ((const int64_t *)input->values)[i] & !input->flags[i];
    return result;
}

Vector logic_combine(int64_t decisive, const Vector *a, const Vector *b, uint32_t count,
                     Scratch *scratch) {
    Vector result = vector_allocate(FORM_INT, count, scratch);
    const int64_t *x = a->values, *y = b->values;
    int64_t *restrict out = result.values;
    if (!a->flags && !b->flags) {
        for (uint32_t i = 0; i < count; i++)
            out[i] = decisive ? x[i] | y[i] : x[i] & y[i];
        return result;
    }
    result.flags = scratch_alloc(scratch, count);
    for (uint32_t i = 0; i < count; i++) {
        uint8_t first = vector_flag(a, i), second = vector_flag(b, i);
        bool is_decided = (!first & (x[i] == decisive)) |
                          (!second & (y[i] == decisive) & (first < FLAG_DEFERRED));
        out[i] = decisive ^ !is_decided;
        result.flags[i] = is_decided ? 0 : first | second;
    }
    return result;
}

static uint8_t *choose_bytes(const uint8_t *takes_a, const uint8_t *a, const uint8_t *b,
                             uint8_t absent, uint32_t count, Scratch *scratch) {
    if (!a && !b)
        return NULL;
    uint8_t *restrict out = scratch_alloc(scratch, count);
    for (uint32_t i = 0; i < count; i++) {
        uint8_t x = a ? a[i] : absent, y = b ? b[i] : absent;
        out[i] = takes_a[i] ? x : y;
    }
    return out;
}

Vector logic_choose(ValueForm form, int scale, const Vector *condition, const Vector *a,
                    const Vector *b, uint32_t count, Scratch *scratch) {
    uint8_t takes_a[BATCH_ROWS];
    Vector truth = logic_is_true(condition, count, scratch);
    logic_may_be_true(&truth, count, takes_a);

    Vector result = vector_allocate(form, count, scratch);
    const void *const sides[] = {b->values, a->values};
    if (form_width(form) == sizeof(int64_t))
        for (uint32_t i = 0; i < count; i++)
            ((int64_t *)result.values)[i] = ((const int64_t *)sides[takes_a[i]])[i];
    else
        for (uint32_t i = 0; i < count; i++)
            ((Int128 *)result.values)[i] = ((const Int128 *)sides[takes_a[i]])[i];
    result.flags = flags_unite(choose_bytes(takes_a, a->flags, b->flags, 0, count, scratch),
                               truth.flags, count, scratch);
    result.scales = choose_bytes(takes_a, a->scales, b->scales, (uint8_t)scale, count, scratch);
    return result;
}

ALWAYS_INLINE void mask_of_flat_body(const int64_t *values, const uint8_t *flags, uint32_t count,
                                     uint8_t *restrict mask) {
    for (uint32_t i = 0; i < count; i++)
        mask[i] = values[i] & 1;
    /* FLAG_NULL is 1, and clears the mask. FLAG_DEFERRED is 2, and sets it. */
    for (uint32_t i = 0; flags && i < count; i++)
        mask[i] = (mask[i] & ~flags[i]) | flags[i] >> 1;
}
CPU_DISPATCHED(void, mask_of_flat,
               (const int64_t *values, const uint8_t *flags, uint32_t count, uint8_t *mask),
               (values, flags, count, mask))

void logic_may_be_true(const Vector *input, uint32_t count, uint8_t *mask) {
    if (!input->codes) {
        mask_of_flat(input->values, input->flags, count, mask);
    } else if (!input->flags) {
        const uint32_t *codes = input->codes;
        const int64_t *truths = input->values;
#pragma GCC unroll 4
        for (size_t i = 0; i < count; i++)
            mask[i] = (uint8_t)truths[codes[i]];
    } else if (input->entries <= BATCH_ROWS) {
        uint8_t of_entries[BATCH_ROWS];
        mask_of_flat(input->values, input->flags, input->entries, of_entries);
        gather_by_u32(mask, of_entries, 1, input->codes, count);
    } else {
        for (uint32_t i = 0; i < count; i++) {
            uint8_t flag = vector_flag(input, input->codes[i]);
            mask[i] = (((const int64_t *)input->values)[input->codes[i]] & 1 & ~flag) | flag >> 1;
        }
    }
}
