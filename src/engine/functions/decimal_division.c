#include "engine/functions/decimal_division.h"

#include <stdlib.h>

/* PostgreSQL gives a quotient at least this many significant digits. */
#define QUOTIENT_DIGITS 16
/* A numeric holds its digits in groups of four, counted from the point. */
#define GROUP_DIGITS 4

/* The first group of a number that is not zero, and how many groups stand after it to the point. */
typedef struct LeadingGroup {
    int weight, digits;
    uint64_t value;
} LeadingGroup;

/* Signs and sizes vary from row to row, so small numbers take no branch that depends on them. */
ALWAYS_INLINE LeadingGroup leading_group_of(UInt128 magnitude, int scale) {
    int digits = LESSER(digits_in(magnitude), WIDE_DIGITS),
        weight = (digits - 1 - scale + 10 * GROUP_DIGITS) / GROUP_DIGITS - 10,
        dropped = scale + GROUP_DIGITS * weight;
    UInt128 value = divide_magnitudes(magnitude * (uint64_t)decimal_power(GREATER(-dropped, 0)),
                                      (UInt128)decimal_power(GREATER(dropped, 0)))
                        .quotient;
    return (LeadingGroup){magnitude ? weight : 0, digits, (uint64_t)value};
}

/* Computes dividend * 10^shift / divisor, rounding halves up. Returns false if it may overflow. */
static bool divide_long(UInt128 dividend, UInt128 divisor, int shift, UInt128 *quotient) {
    if (shift < 0) {
        if (digits_in(divisor) - shift > WIDE_DIGITS)
            return false;
        divisor *= (UInt128)decimal_power(-shift);
        shift = 0;
    }
    if (divisor == 0 ||
        (dividend > 0 && digits_in(dividend) + shift - digits_in(divisor) >= WIDE_DIGITS))
        return false;
    /* This is long division, with as many digits in each step as 128 bits allow. */
    Division done = {0, dividend};
    do {
        int step = LESSER(shift, WIDE_DIGITS - digits_in(done.rest));
        if (step < 0 || (step == 0 && shift > 0 && done.rest < divisor))
            return false;
        Division next = divide_magnitudes(done.rest * (UInt128)decimal_power(step), divisor);
        done = (Division){done.quotient * (UInt128)decimal_power(step) + next.quotient, next.rest};
        shift -= step;
    } while (shift > 0);
    *quotient = done.quotient + (done.rest >= divisor - done.rest);
    return true;
}

/* Mostly the shifted dividend fits in 128 bits, and adding half the divisor does the rounding. */
ALWAYS_INLINE bool divide_shifted(UInt128 dividend, int digits, UInt128 divisor, int shift,
                                  UInt128 *quotient) {
    if (RARELY(shift < 0 || digits + shift >= WIDE_DIGITS))
        return divide_long(dividend, divisor, shift, quotient);
    *quotient = (dividend * (UInt128)decimal_power(shift) + divisor / 2) / divisor;
    return true;
}

void decimal_divide(KernelOutput *output, const Call *call) {
    const Operand *a = &call->args[0], *b = &call->args[1];
    ValueType type = call->type;
    uint8_t *scales = output->result.scales = scratch_alloc(output->scratch, output->count);
    LeadingGroup below = {0};
    for (uint32_t i = 0; i < output->count; i++) {
        Int128 x = exact_of(call, 0, i), y = exact_of(call, 1, i);
        UInt128 dividend = magnitude_of(x), divisor = magnitude_of(y), quotient = 0;
        LeadingGroup above = leading_group_of(dividend, a->type.scale);
        if (i == 0 || !b->is_constant)
            below = leading_group_of(divisor, b->type.scale);
        int weight = above.weight - below.weight - (above.value <= below.value);
        int shown = GREATER(
            QUOTIENT_DIGITS - GROUP_DIGITS * weight,
            GREATER(shown_scale(a->type, &a->vector, i), shown_scale(b->type, &b->vector, i)));
        if (RARELY(divisor == 0 || shown > type.scale ||
                   !divide_shifted(dividend, above.digits, divisor,
                                   shown + b->type.scale - a->type.scale, &quotient) ||
                   quotient >= (UInt128)decimal_power(type.precision - type.scale + shown))) {
            kernel_output_defer(output, i);
            quotient = 0;
            shown = 0;
        }
        Int128 scaled = (Int128)quotient * decimal_power(type.scale - shown);
        set_exact(output->result.values, type_form(type), i, (x < 0) != (y < 0) ? -scaled : scaled);
        scales[i] = (uint8_t)shown;
    }
}

/* Returns the power of ten that brings the quotient of two scaled integers to `digits`. */
static int shift_for(ValueType dividend, ValueType divisor, int digits) {
    return divisor.scale + digits - dividend.scale;
}

bool decimal_can_round(ValueType dividend, ValueType divisor, int digits) {
    return digits >= -NARROW_DIGITS && digits <= NARROW_DIGITS &&
           abs(shift_for(dividend, divisor, digits)) <= WIDE_DIGITS;
}

#define ROUNDS_AWAY(mode, is_negative, rest, divisor)            \
    ((mode) == ROUND_TO_NEAREST ? (rest) >= (divisor) - (rest)   \
                                : (mode) != ROUND_TOWARD_ZERO && \
                                      ((rest) != 0) & ((is_negative) == ((mode) == ROUND_DOWN)))

/*
 * PostgreSQL rounds a quotient twice: first to some sixteen digits, and then as asked. Returns true
 * if the first step might change the outcome of the second.
 */
static bool is_in_doubt(RoundingMode mode, UInt128 dividend, UInt128 divisor, Division division) {
    UInt128 up = divisor - division.rest,
            distance = mode == ROUND_TO_NEAREST
                           ? GREATER(up, division.rest) - LESSER(up, division.rest)
                           : LESSER(up, division.rest);
    return division.quotient >= (UInt128)decimal_power(QUOTIENT_DIGITS - 1) ||
           (distance > 0 && (double)distance * 0.9e16 <= (double)dividend);
}

static bool round_row(Int128 x, Int128 y, int shift, RoundingMode mode, bool is_quotient,
                      Int128 *result) {
    UInt128 dividend = magnitude_of(x), divisor = magnitude_of(y),
            *shifted = shift < 0 ? &divisor : &dividend;
    if (y == 0 || __builtin_mul_overflow(*shifted, (UInt128)decimal_power(abs(shift)), shifted))
        return false;
    bool is_negative = (x < 0) != (y < 0);
    Division division = divide_magnitudes(dividend, divisor);
    if (division.quotient >= (UInt128)decimal_power(WIDE_DIGITS) ||
        (is_quotient && is_in_doubt(mode, dividend, divisor, division)))
        return false;
    *result = (Int128)division.quotient + ROUNDS_AWAY(mode, is_negative, division.rest, divisor);
    *result = is_negative ? -*result : *result;
    return true;
}

/*
 * This serves the usual call: small numbers, one positive divisor, and a narrow result. No such row
 * can be in doubt. It returns false, having done nothing, for any other.
 */
static bool round_small_numbers(KernelOutput *output, const Call *call, Rounding rounding,
                                int shift) {
    const Operand *a = &call->args[0];
    Int128 first = call->arg_count == 2 ? exact_of(call, 1, 0) : 1;
    if ((call->arg_count == 2 && !call->args[1].is_constant) || first <= 0 ||
        type_form(call->type) != FORM_INT || abs(shift) >= QUOTIENT_DIGITS ||
        (rounding.digits < 0 && shift > rounding.digits) ||
        digits_in((UInt128)first) - LESSER(shift, 0) > NARROW_DIGITS)
        return false;
    uint64_t factor = (uint64_t)decimal_power(GREATER(shift, 0)),
             divisor = (uint64_t)(first * decimal_power(GREATER(-shift, 0)));
    int64_t most = (int64_t)decimal_power(QUOTIENT_DIGITS - (divisor < 10) - GREATER(shift, 0)) - 1,
            unit = (int64_t)decimal_power(GREATER(-rounding.digits, 0)),
            *restrict out = output->result.values;
    const int64_t *in =
        exact_as_narrow(a->vector.values, type_form(a->type), output->count, output->scratch);
    if (!in || !integers_within(in, output->count, -most, most))
        return false;
    for (uint32_t i = 0; i < output->count; i++) {
        uint64_t dividend = (uint64_t)llabs(in[i]) * factor, rest = dividend % divisor;
        int64_t quotient =
            (int64_t)(dividend / divisor) + ROUNDS_AWAY(rounding.mode, in[i] < 0, rest, divisor);
        out[i] = (in[i] < 0 ? -quotient : quotient) * unit;
    }
    kernel_output_require_range(output, (int64_t)type_lowest(call->type),
                                (int64_t)type_highest(call->type));
    return true;
}

void decimal_round(KernelOutput *output, const Call *call) {
    Rounding rounding = *(const Rounding *)call->setting;
    bool is_quotient = call->arg_count == 2;
    int shift = shift_for(call->args[0].type, is_quotient ? call->args[1].type : type_of(TYPE_INT2),
                          rounding.digits);
    if (output->count == 0 || round_small_numbers(output, call, rounding, shift))
        return;
    Int128 unit = decimal_power(GREATER(-rounding.digits, 0)),
           most = type_highest(call->type) / unit;
    for (uint32_t i = 0; i < output->count; i++) {
        Int128 units = 0;
        if (RARELY(!round_row(exact_of(call, 0, i), is_quotient ? exact_of(call, 1, i) : 1, shift,
                              rounding.mode, is_quotient, &units) ||
                   magnitude_of(units) > (UInt128)most)) {
            kernel_output_defer(output, i);
            units = 0;
        }
        set_exact(output->result.values, type_form(call->type), i, units * unit);
    }
}

void decimal_modulo(KernelOutput *output, const Call *call) {
    const Operand *a = &call->args[0], *b = &call->args[1];
    if (call->type.is_loose)
        output->result.scales = scratch_alloc(output->scratch, output->count);
    for (uint32_t i = 0; i < output->count; i++) {
        Int128 x = exact_of(call, 0, i), y = exact_of(call, 1, i);
        Int128 rest = y ? (Int128)divide_magnitudes(magnitude_of(x), magnitude_of(y)).rest : 0;
        set_exact(output->result.values, type_form(call->type), i, x < 0 ? -rest : rest);
        if (call->type.is_loose)
            output->result.scales[i] = (uint8_t)GREATER(shown_scale(a->type, &a->vector, i),
                                                        shown_scale(b->type, &b->vector, i));
        if (RARELY(y == 0))
            kernel_output_defer(output, i);
    }
}

/*
 * Returns a negative number to defer the row. Only some servers round the quotient that this takes.
 */
static int64_t bucket_of(Int128 value, Int128 first, Int128 last, int64_t count) {
    if (first == last || count <= 0 || count >= INT32_MAX)
        return -1;
    if (first < last ? value < first : value > first)
        return 0;
    if (first < last ? value >= last : value <= last)
        return count + 1;
    UInt128 width = (UInt128)GREATER(first, last) - (UInt128)LESSER(first, last),
            offset = (UInt128)GREATER(first, value) - (UInt128)LESSER(first, value);
    if (__builtin_mul_overflow(offset, (UInt128)count, &offset))
        return -1;
    Division division = divide_magnitudes(offset, width);
    return offset >= (UInt128)decimal_power(QUOTIENT_DIGITS - 1) &&
                   is_in_doubt(ROUND_DOWN, offset, width, division)
               ? -1
               : (int64_t)division.quotient + 1;
}

void decimal_bucket(KernelOutput *output, const Call *call) {
    int64_t *out = output->result.values;
    for (uint32_t i = 0; i < output->count; i++) {
        out[i] = bucket_of(exact_of(call, 0, i), exact_of(call, 1, i), exact_of(call, 2, i),
                           integers_of(call, 3)[i]);
        if (RARELY(out[i] < 0))
            kernel_output_defer(output, i);
    }
}
