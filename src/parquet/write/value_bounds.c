#include "parquet/write/value_bounds.h"

#include <math.h>

#include "base/decimal.h"
#include "base/utf8.h"

static NewBound exact_bound(const void *value, size_t size) {
    NewBound bound = {.size = (uint8_t)size, .is_exact = true};
    memcpy(bound.bytes, value, size);
    return bound;
}

ALWAYS_INLINE int64_t integer_at(const uint8_t *at, size_t width) {
    return width == 1 ? *at : width == 4 ? load_i32(at) : load_i64(at);
}

ALWAYS_INLINE double real_at(const uint8_t *at, size_t width) {
    return width == 4 ? load_float(at) : load_double(at);
}

ALWAYS_INLINE ValueBounds bounds_of_integers(PlainValues values, size_t width) {
    int64_t min = INT64_MAX, max = INT64_MIN;
    for (size_t i = 0; i < values.count; i++) {
        int64_t value = integer_at(values.bytes.data + i * width, width);
        min = LESSER(min, value);
        max = GREATER(max, value);
    }
    return (ValueBounds){exact_bound(&min, width), exact_bound(&max, width), true};
}

static NewBound real_bound(double value, size_t width) {
    return width == 4 ? exact_bound(&(float){(float)value}, 4) : exact_bound(&value, 8);
}

/* The specification asks for the zero that lies further out. */
ALWAYS_INLINE ValueBounds bounds_of_reals(PlainValues values, size_t width) {
    double min = INFINITY, max = -INFINITY;
    int64_t nan_count = 0;
    for (size_t i = 0; i < values.count; i++) {
        double value = real_at(values.bytes.data + i * width, width);
        min = value < min ? value : min;
        max = value > max ? value : max;
        nan_count += value != value;
    }
    return (ValueBounds){real_bound(min == 0 ? -0.0 : min, width),
                         real_bound(max == 0 ? 0.0 : max, width), true, nan_count > 0, nan_count};
}

/* Text is cut between characters, so that its bounds are text too. */
static NewBound start_of(const SchemaNode *leaf, Bytes value) {
    size_t size = LESSER(value.size, LONGEST_BOUND);
    while (leaf->meaning.kind == LOGICAL_STRING && size > 0 && size < value.size &&
           utf8_is_continuation(value.data[size]))
        size--;
    NewBound bound = exact_bound(value.data, size);
    bound.is_exact = size == value.size;
    return bound;
}

/* Makes the start of a value greater than the whole. Returns false if no byte of it can rise. */
static bool round_up(const SchemaNode *leaf, NewBound *bound) {
    bool is_text = leaf->meaning.kind == LOGICAL_STRING;
    while (bound->size > 0) {
        uint8_t *last = &bound->bytes[bound->size - 1];
        if (is_text ? *last != 0x7f && *last != 0xbf : *last != 0xff) {
            ++*last;
            return true;
        }
        do
            bound->size--;
        while (is_text && bound->size > 0 && utf8_is_continuation(bound->bytes[bound->size]));
    }
    return false;
}

/* Both need slack. Most strings differ within their first eight bytes. */
ALWAYS_INLINE int compare_strings(Bytes a, Bytes b) {
    uint64_t start_a = load_u64(a.data), start_b = load_u64(b.data);
    size_t shared = (size_t)__builtin_ctzll((start_a ^ start_b) | (uint64_t)1 << 63) / 8;
    return shared < LESSER(a.size, b.size) && start_a != start_b ? a.data[shared] - b.data[shared]
                                                                 : bytes_compare(a, b);
}

static ValueBounds bounds_of_strings(const SchemaNode *leaf, PlainValues values) {
    bool is_decimal = leaf->meaning.kind == LOGICAL_DECIMAL;
    const uint8_t *at = values.bytes.data;
    Bytes min = take_plain_value(&at, values.width), max = min;
    for (size_t i = 1; i < values.count; i++) {
        Bytes value = take_plain_value(&at, values.width);
        if ((is_decimal ? decimal_compare_big_endian(value, min) : compare_strings(value, min)) < 0)
            min = value;
        if ((is_decimal ? decimal_compare_big_endian(value, max) : compare_strings(value, max)) > 0)
            max = value;
    }
    ValueBounds bounds = {start_of(leaf, min), start_of(leaf, max), true};
    bounds.is_unbounded = !bounds.max.is_exact && !round_up(leaf, &bounds.max);
    return bounds;
}

ValueBounds bounds_of_values(const SchemaNode *leaf, PlainValues values) {
    if (values.count == 0 || leaf->meaning.kind == LOGICAL_JSON)
        return (ValueBounds){.has_values = values.count > 0, .is_unbounded = values.count > 0};
    switch (leaf->physical) {
    case PHYSICAL_BOOLEAN:
        return bounds_of_integers(values, 1);
    case PHYSICAL_INT32:
        return bounds_of_integers(values, 4);
    case PHYSICAL_INT64:
        return bounds_of_integers(values, 8);
    case PHYSICAL_FLOAT:
        return bounds_of_reals(values, 4);
    case PHYSICAL_DOUBLE:
        return bounds_of_reals(values, 8);
    default:
        return bounds_of_strings(leaf, values);
    }
}

int new_bound_compare(const SchemaNode *leaf, const NewBound *a, const NewBound *b) {
    if (leaf_form(leaf) == FORM_INT)
        return THREE_WAY(integer_at(a->bytes, a->size), integer_at(b->bytes, b->size));
    if (leaf_form(leaf) == FORM_FLOAT)
        return THREE_WAY(real_at(a->bytes, a->size), real_at(b->bytes, b->size));
    return (leaf->meaning.kind == LOGICAL_DECIMAL ? decimal_compare_big_endian : bytes_compare)(
        new_bound_bytes(a), new_bound_bytes(b));
}

void bounds_widen(const SchemaNode *leaf, ValueBounds *bounds, const ValueBounds *other) {
    bounds->nan_count += other->nan_count;
    bounds->is_unbounded |= other->is_unbounded;
    if (!other->has_values || bounds->is_unbounded)
        return;
    if (!bounds->has_values || new_bound_compare(leaf, &other->min, &bounds->min) < 0)
        bounds->min = other->min;
    if (!bounds->has_values || new_bound_compare(leaf, &other->max, &bounds->max) > 0)
        bounds->max = other->max;
    bounds->has_values = true;
}
