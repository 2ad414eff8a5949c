#include "engine/kernels/cast.h"

#include <math.h>

#include "base/utf8.h"
#include "engine/kernels/kernel_output.h"

static bool is_point_in_time(ValueType type) {
    return type.id == TYPE_DATE || type_is_timestamp(type);
}

bool cast_exists(ValueType from, ValueType to) {
    if (type_is_exact(from) && type_is_exact(to))
        return !to.is_loose || to.scale >= from.scale;
    if (type_is_float(to))
        return type_is_float(from) || type_is_integer(from) ||
               (from.id == TYPE_DECIMAL && to.id == TYPE_FLOAT8);
    if (is_point_in_time(from))
        return is_point_in_time(to);
    if (type_is_integer(to))
        return type_is_float(from) || (from.id == TYPE_BOOL && to.id == TYPE_INT4);
    return from.id == to.id && from.id != TYPE_OPAQUE && from.id < TYPE_JSON &&
           !(to.id == TYPE_TIME && to.limit) && from.is_in_days == to.is_in_days;
}

bool cast_keeps_values(ValueType from, ValueType to) {
    if (!cast_exists(from, to) || type_form(from) != type_form(to))
        return false;
    if (type_is_exact(from) && type_is_exact(to))
        return from.scale == to.scale;
    if (type_is_float(from))
        return from.id <= to.id;
    return from.id == to.id && (to.id == TYPE_TEXT || to.limit == 0);
}

static Vector rescale_slowly(ValueType from, ValueType to, const Vector *input, uint32_t count,
                             Scratch *scratch) {
    ValueForm in = type_form(from), out = type_form(to);
    KernelOutput output = kernel_output_allocate(out, input->flags, count, scratch);
    Int128 lowest = type_lowest(to), highest = type_highest(to);
    bool shrinks = to.scale < from.scale;
    Int128 factor = decimal_power(shrinks ? from.scale - to.scale : to.scale - from.scale),
           most = highest / factor + 1;
    for (uint32_t i = 0; i < count; i++) {
        Int128 value = exact_at(input->values, in, i);
        bool fits = shrinks || (value >= -most && value <= most);
        if (fits)
            value = shrinks ? decimal_divide_rounding(value, factor)
                            : (Int128)((UInt128)value * (UInt128)factor);
        if (RARELY(!fits || value < lowest || value > highest))
            kernel_output_defer(&output, i);
        set_exact(output.result.values, out, i, value);
    }
    return output.result;
}

static Vector rescale(ValueType from, ValueType to, const Vector *input, uint32_t count,
                      Scratch *scratch) {
    int added_digits = to.scale - from.scale;
    bool is_narrow = type_form(from) == FORM_INT && type_form(to) == FORM_INT;
    bool always_fits =
        added_digits == 0
            ? type_lowest(to) <= type_lowest(from)
            : added_digits > 0 && type_as_decimal(from).precision + added_digits <= to.precision;
    if (added_digits == 0 && type_form(from) == type_form(to) && (always_fits || is_narrow)) {
        KernelOutput output = kernel_output_over(input, count, scratch);
        if (!always_fits)
            kernel_output_require_range(&output, (int64_t)type_lowest(to),
                                        (int64_t)type_highest(to));
        return output.result;
    }
    if (!is_narrow || !always_fits)
        return rescale_slowly(from, to, input, count, scratch);
    KernelOutput output = kernel_output_allocate(FORM_INT, input->flags, count, scratch);
    kernel_output_scale(&output, input->values, (int64_t)decimal_power(added_digits), 0);
    return output.result;
}

static Vector cast_exact(ValueType from, ValueType to, const Vector *input, uint32_t count,
                         Scratch *scratch) {
    Vector result = rescale(from, to, input, count, scratch);
    result.scales = to.is_loose ? input->scales : NULL;
    if (to.is_loose && !result.scales && from.scale != to.scale)
        result.scales = memset(scratch_alloc(scratch, count), from.scale, count);
    return result;
}

static Vector cast_to_float(ValueType from, ValueType to, const Vector *input, uint32_t count,
                            Scratch *scratch) {
    if (cast_keeps_values(from, to))
        return *input;
    KernelOutput output = kernel_output_allocate(FORM_FLOAT, input->flags, count, scratch);
    double *out = output.result.values;
    if (type_is_integer(from)) {
        const int64_t *in = input->values;
        for (uint32_t i = 0; i < count; i++)
            out[i] = to.id == TYPE_FLOAT4 ? (float)in[i] : (double)in[i];
    } else if (type_is_float(from)) {
        const double *in = input->values;
        for (uint32_t i = 0; i < count; i++) {
            out[i] = (float)in[i];
            if (RARELY((isinf(out[i]) && !isinf(in[i])) || (out[i] == 0 && in[i] != 0)))
                kernel_output_defer(&output, i);
        }
    } else {
        for (uint32_t i = 0; i < count; i++)
            if (RARELY(!decimal_to_double(exact_at(input->values, type_form(from), i), from.scale,
                                          &out[i])))
                kernel_output_defer(&output, i);
    }
    return output.result;
}

static Vector cast_float_to_integer(ValueType to, const Vector *input, uint32_t count,
                                    Scratch *scratch) {
    KernelOutput output = kernel_output_allocate(FORM_INT, input->flags, count, scratch);
    double lowest = (double)type_lowest(to);
    for (uint32_t i = 0; i < count; i++) {
        double rounded = rint(((const double *)input->values)[i]);
        bool fits = rounded >= lowest && rounded < -lowest;
        ((int64_t *)output.result.values)[i] = fits ? (int64_t)rounded : 0;
        if (RARELY(!fits))
            kernel_output_defer(&output, i);
    }
    return output.result;
}

static bool crosses_zones(ValueType from, ValueType to) {
    return (from.id == TYPE_TIMESTAMPTZ) != (to.id == TYPE_TIMESTAMPTZ);
}

/*
 * Casts one date or timestamp in place, and returns false if it must be deferred. A NULL `zone`
 * stands for UTC.
 */
ALWAYS_INLINE bool cast_point(ValueType from, ValueType to, TimeZone *zone, int64_t *value) {
    int64_t micros = *value;
    if (from.id == TYPE_DATE ? days_infinite(micros) : micros_infinite(micros)) {
        if (to.id == TYPE_DATE)
            *value = micros > 0 ? INT32_MAX : INT32_MIN;
        else
            *value = micros > 0 ? INT64_MAX : INT64_MIN;
        return true;
    }
    if (from.id == TYPE_DATE && __builtin_mul_overflow(micros, MICROS_PER_DAY, &micros))
        return false;
    if (!micros_in_range(micros))
        return false;
    if (zone && crosses_zones(from, to) &&
        !(to.id == TYPE_TIMESTAMPTZ ? zone_to_instant : zone_to_local)(zone, micros, &micros))
        return false;

    if (to.id == TYPE_DATE)
        *value = floor_divide(micros, MICROS_PER_DAY);
    else
        *value = to.limit ? (micros + (micros < 0 ? -to.limit : to.limit) / 2) / to.limit * to.limit
                          : micros;
    return true;
}

/*
 * Casts timestamps that all have the same offset from UTC, as neighbouring rows mostly do. Returns
 * false, having done nothing, if they may not.
 */
static bool cast_within_period(ValueType from, ValueType to, TimeZone *zone, const int64_t *in,
                               KernelOutput *output) {
    const int64_t margin = 8 * MICROS_PER_DAY;
    ZonePeriod period = {FIRST_MICROS, END_MICROS};
    if (from.id == TYPE_DATE || to.limit || output->count == 0 || !micros_in_range(in[0]))
        return false;
    if (zone && crosses_zones(from, to)) {
        const ZonePeriod *found = zone_period_of(zone, in[0]);
        if (!found)
            return false;
        period = (ZonePeriod){GREATER(found->from, FIRST_MICROS), LESSER(found->until, END_MICROS),
                              found->offset};
    }
    if (!integers_within(in, output->count, period.from + margin, period.until - margin))
        return false;
    kernel_output_scale(output, in, 1, to.id == TYPE_TIMESTAMPTZ ? -period.offset : period.offset);
    int64_t *out = output->result.values;
    for (uint32_t i = 0; to.id == TYPE_DATE && i < output->count; i++)
        out[i] =
            (int64_t)(((uint64_t)out[i] - (uint64_t)FIRST_MICROS) / MICROS_PER_DAY) + FIRST_DAY;
    return true;
}

static Vector cast_points(ValueType from, ValueType to, TimeZone *zone, const Vector *input,
                          uint32_t count, Scratch *scratch) {
    KernelOutput output = kernel_output_allocate(FORM_INT, input->flags, count, scratch);
    if (cast_within_period(from, to, zone, input->values, &output))
        return output.result;
    int64_t *out = memcpy(output.result.values, input->values, count * sizeof *out);
    for (uint32_t i = 0; i < count; i++)
        if (RARELY(!cast_point(from, to, zone, &out[i])))
            kernel_output_defer(&output, i);
    return output.result;
}

/* Defers text that is too long. The host cuts it if only spaces must go, and otherwise fails. */
static Vector limit_text(size_t limit, const Vector *input, uint32_t count, Scratch *scratch) {
    KernelOutput output = kernel_output_over(input, count, scratch);
    const Bytes *text = input->values;
    for (uint32_t i = 0; i < count; i++)
        if (text[i].size > limit && utf8_length(text[i]) > limit)
            kernel_output_defer(&output, i);
    return output.result;
}

Vector cast_apply(ValueType from, ValueType to, TimeZone *zone, const Vector *input, uint32_t count,
                  Scratch *scratch) {
    if (type_is_exact(from) && type_is_exact(to))
        return cast_exact(from, to, input, count, scratch);
    if (type_is_float(to))
        return cast_to_float(from, to, input, count, scratch);
    if (type_is_float(from))
        return cast_float_to_integer(to, input, count, scratch);
    if (is_point_in_time(from) && !cast_keeps_values(from, to))
        return cast_points(from, to, zone, input, count, scratch);
    if (to.id == TYPE_TEXT && to.limit)
        return limit_text((size_t)to.limit, input, count, scratch);
    return *input;
}

bool cast_may_round(ValueType from, ValueType to) {
    if (type_is_exact(from) && type_is_exact(to))
        return to.scale < from.scale;
    bool is_small_integer = from.id == TYPE_INT2 || from.id == TYPE_INT4;
    if (to.id == TYPE_FLOAT8 && (is_small_integer || from.id == TYPE_FLOAT4))
        return false;
    return from.id != to.id && (type_is_exact(to) || type_is_float(to) || to.id == TYPE_DATE);
}

Vector cast_apply_unrounded(ValueType from, ValueType to, TimeZone *zone, const Vector *input,
                            uint32_t count, Scratch *scratch) {
    Vector result = cast_apply(from, to, zone, input, count, scratch);
    /*
     * No kernel casts a float back to a decimal, but the cast to float defers long decimals
     * itself.
     */
    if (!cast_exists(to, from))
        return result;
    Vector back = cast_apply(to, from, zone, &result, count, scratch);
    KernelOutput output = kernel_output_over(&result, count, scratch);
    ValueForm form = type_form(from);
    if (!back.flags && memcmp(back.values, input->values, count * form_width(form)) == 0)
        return result;
    for (uint32_t i = 0; i < count; i++)
        if (vector_flag(&back, i) || scalar_compare(form, values_get(back.values, form, i),
                                                    values_get(input->values, form, i)) != 0)
            kernel_output_defer(&output, i);
    return output.result;
}

/*
 * Where clocks go back, the cast does not keep the values' order. So the bound is moved by
 * whichever of the offsets around it takes it furthest outward.
 */
static bool cast_bound_across_zones(ValueType from, ValueType to, TimeZone *zone, bool is_upper,
                                    int64_t *bound) {
    ValueType clock = type_of(TYPE_TIMESTAMP);
    int64_t lowest = 0, highest = 0;
    if (!cast_point(from, clock, NULL, bound) ||
        (!micros_infinite(*bound) && !zone_offsets_near(zone, *bound, &lowest, &highest)))
        return false;
    if (to.id == TYPE_TIMESTAMPTZ)
        *bound -= is_upper ? lowest : highest;
    else
        *bound += is_upper ? highest : lowest;
    return cast_point(clock, to, NULL, bound);
}

bool cast_bound(ValueType from, ValueType to, TimeZone *zone, bool is_upper, Scalar *bound,
                Scratch *scratch) {
    if (type_form(from) == FORM_BYTES) {
        /* Cutting trailing spaces can only lower a string, and never below its first bytes. */
        if (to.limit && !is_upper)
            bound->bytes.size = LESSER(bound->bytes.size, (size_t)to.limit);
        return true;
    }
    if (is_point_in_time(from) && crosses_zones(from, to) && !zone->is_fixed)
        return cast_bound_across_zones(from, to, zone, is_upper, &bound->integer);

    Vector result = cast_apply(from, to, zone, &(Vector){.values = bound}, 1, scratch);
    *bound = values_get(result.values, type_form(to), 0);
    return !vector_flag(&result, 0);
}
