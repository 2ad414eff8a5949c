/*
 * Defines the types that kernels compute with. Each holds the values of a PostgreSQL type, in one
 * of a vector's four forms. A decimal is held as a scaled integer: its value times 10 to
 * the power of its scale. Dates and timestamps count days and microseconds from 2000-01-01, as in
 * PostgreSQL.
 */
#ifndef ENGINE_TYPE_H
#define ENGINE_TYPE_H

#include "base/decimal.h"
#include "base/vector.h"

/* The order matters, because code tests for ranges of these. */
typedef enum TypeId {
    TYPE_OPAQUE, /* any other type; its bytes mean something only to the host */
    TYPE_BOOL,
    TYPE_INT2,
    TYPE_INT4,
    TYPE_INT8,
    TYPE_FLOAT4,
    TYPE_FLOAT8,
    TYPE_DECIMAL,
    TYPE_DATE,
    TYPE_TIME,
    TYPE_TIMESTAMP,
    TYPE_TIMESTAMPTZ,
    TYPE_DURATION, /* an interval without months, as microseconds */
    TYPE_TEXT,
    TYPE_BYTEA,
    TYPE_UUID,
    /* These stay as the file stores them, and only the host converts them. */
    TYPE_JSON,
    TYPE_INTERVAL,
    TYPE_LONG_DECIMAL
} TypeId;

typedef struct ValueType {
    TypeId id;
    int precision; /* decimals: every magnitude is below 10 to this power */
    int scale;
    /*
     * A loose decimal's values may each show fewer digits after the point than `scale`, as those of
     * a numeric without a type modifier do. The vector's `scales` say how many.
     */
    bool is_loose;
    /*
     * For text, this is the most characters allowed. A timestamp is rounded to a multiple of this
     * many microseconds. 0 means no limit.
     */
    int limit;
    /* This is set for durations that are whole days, and are shown as days and not as hours. */
    bool is_in_days;
    /* Each value is a ListView of elements that have this type otherwise. */
    bool is_list;
} ValueType;

static inline ValueType type_of(TypeId id) {
    return (ValueType){.id = id};
}

static inline ValueType element_type_of(ValueType type) {
    type.is_list = false;
    return type;
}

static inline ValueType decimal_type(int precision, int scale, bool is_loose) {
    return (ValueType){TYPE_DECIMAL, LESSER(precision, WIDE_DIGITS), scale, is_loose};
}

static inline bool type_is_integer(ValueType type) {
    return type.id >= TYPE_INT2 && type.id <= TYPE_INT8;
}
static inline bool type_is_exact(ValueType type) {
    return type_is_integer(type) || type.id == TYPE_DECIMAL;
}
static inline bool type_is_float(ValueType type) {
    return type.id == TYPE_FLOAT4 || type.id == TYPE_FLOAT8;
}
static inline bool type_is_timestamp(ValueType type) {
    return type.id == TYPE_TIMESTAMP || type.id == TYPE_TIMESTAMPTZ;
}

static inline ValueForm type_form(ValueType type) {
    if (type.is_list)
        return FORM_WIDE;
    if (type.id == TYPE_DECIMAL)
        return type.precision <= NARROW_DIGITS ? FORM_INT : FORM_WIDE;
    if (type_is_float(type))
        return FORM_FLOAT;
    return type.id == TYPE_OPAQUE || type.id >= TYPE_TEXT ? FORM_BYTES : FORM_INT;
}

/*
 * Returns the greatest value of an integer type, or the greatest scaled integer of a
 * decimal type.
 */
static inline Int128 type_highest(ValueType type) {
    if (type.id == TYPE_DECIMAL)
        return decimal_power(type.precision) - 1;
    return type.id == TYPE_INT2 ? INT16_MAX : type.id == TYPE_INT4 ? INT32_MAX : INT64_MAX;
}

static inline Int128 type_lowest(ValueType type) {
    return -type_highest(type) - type_is_integer(type);
}

/* Returns the decimal type that can hold an integer type. A decimal type is returned as it is. */
static inline ValueType type_as_decimal(ValueType type) {
    if (type.id == TYPE_DECIMAL)
        return type;
    return decimal_type(type.id == TYPE_INT2 ? 5 : type.id == TYPE_INT4 ? 10 : 19, 0, false);
}

/*
 * Returns a decimal type that holds both types, with `spare` more digits before the point. Its
 * precision stops at WIDE_DIGITS, so some values may not fit.
 */
static inline ValueType common_decimal(ValueType a, ValueType b, int spare, bool is_loose) {
    a = type_as_decimal(a);
    b = type_as_decimal(b);
    int scale = GREATER(a.scale, b.scale);
    return decimal_type(GREATER(a.precision - a.scale, b.precision - b.scale) + scale + spare,
                        scale, is_loose);
}

/* Reads an integer or a scaled integer, from a form of either width. */
static inline Int128 exact_at(const void *values, ValueForm form, size_t position) {
    return form == FORM_WIDE ? ((const Int128 *)values)[position]
                             : ((const int64_t *)values)[position];
}

static inline void set_exact(void *values, ValueForm form, size_t position, Int128 value) {
    if (form == FORM_WIDE)
        ((Int128 *)values)[position] = value;
    else
        ((int64_t *)values)[position] = (int64_t)value;
}

/* Returns how many digits a decimal shows after the point. */
static inline int shown_scale(ValueType type, const Vector *vector, uint32_t position) {
    return vector->scales ? vector->scales[position] : type.scale;
}

#endif
