#include "engine/kernels/arithmetic.h"

#include <math.h>

#include "base/calendar.h"
#include "base/cpu.h"
#include "engine/kernels/kernel_output.h"

ALWAYS_INLINE void wrapping_body(Operation operation, const uint64_t *a, const uint64_t *b,
                                 uint32_t count, uint64_t *restrict out) {
    if (operation == OPERATION_ADD)
        for (uint32_t i = 0; i < count; i++)
            out[i] = a[i] + b[i];
    else if (operation == OPERATION_SUBTRACT)
        for (uint32_t i = 0; i < count; i++)
            out[i] = a[i] - b[i];
    else
        for (uint32_t i = 0; i < count; i++)
            out[i] = a[i] * b[i];
}
CPU_DISPATCHED(void, wrapping,
               (Operation operation, const uint64_t *a, const uint64_t *b, uint32_t count,
                uint64_t *out),
               (operation, a, b, count, out))

ALWAYS_INLINE bool checked_integer(Operation operation, int64_t a, int64_t b, int64_t *out) {
    switch (operation) {
    case OPERATION_ADD:
        return !__builtin_add_overflow(a, b, out);
    case OPERATION_SUBTRACT:
        return !__builtin_sub_overflow(a, b, out);
    case OPERATION_MULTIPLY:
        return !__builtin_mul_overflow(a, b, out);
    default:
        *out = 0;
        if (b == 0 || (b == -1 && a == INT64_MIN))
            return false;
        *out = operation == OPERATION_DIVIDE ? a / b : a % b;
        return true;
    }
}

static void apply_to_integers(Operation operation, ValueType result, const Operand *a,
                              const Operand *b, KernelOutput *output) {
    const int64_t *x = a->vector.values, *y = b->vector.values;
    int64_t *out = output->result.values;
    /* When the result has at most 32 bits, the operands are too small to overflow 64. */
    if (result.id <= TYPE_INT4 && operation <= OPERATION_MULTIPLY) {
        wrapping(operation, (const uint64_t *)x, (const uint64_t *)y, output->count,
                 (uint64_t *)out);
    } else {
        for (uint32_t i = 0; i < output->count; i++)
            if (RARELY(!checked_integer(operation, x[i], y[i], &out[i])))
                kernel_output_defer(output, i);
    }

    if (result.id == TYPE_DATE)
        kernel_output_require_range(output, FIRST_DAY, END_DAY - 1);
    else if (type_is_timestamp(result))
        kernel_output_require_range(output, FIRST_MICROS, END_MICROS - 1);
    else if (result.id != TYPE_INT8)
        kernel_output_require_range(output, (int64_t)type_lowest(result),
                                    (int64_t)type_highest(result));

    /* Arithmetic on an infinite date or timestamp is left to the host. */
    if (type_is_integer(a->type))
        return;
    bool (*is_infinite)(int64_t) = a->type.id == TYPE_DATE ? days_infinite : micros_infinite;
    for (uint32_t i = 0; i < output->count; i++)
        if (is_infinite(x[i]) || (b->type.id == a->type.id && is_infinite(y[i])))
            kernel_output_defer(output, i);
}

/*
 * float4 is computed in doubles and then rounded. A double is more than twice as precise as a
 * float, so rounding twice gives the same result as float arithmetic.
 */
static void apply_to_floats(Operation operation, ValueType result, const double *a, const double *b,
                            KernelOutput *output) {
    double *restrict out = output->result.values;
    for (uint32_t i = 0; i < output->count; i++) {
        double x = a[i], y = b[i], value;
        switch (operation) {
        case OPERATION_ADD:
            value = x + y;
            break;
        case OPERATION_SUBTRACT:
            value = x - y;
            break;
        case OPERATION_MULTIPLY:
            value = x * y;
            break;
        default:
            value = x / y;
        }
        out[i] = value = result.id == TYPE_FLOAT4 ? (float)value : value;
        bool underflows = operation >= OPERATION_MULTIPLY && value == 0 && x != 0 && y != 0;
        if (RARELY(underflows || (!isfinite(value) && !isnan(x) && !isnan(y))))
            kernel_output_defer(output, i);
    }
}

static bool checked_wide(Operation operation, Int128 a, Int128 b, Int128 *out) {
    if (operation == OPERATION_ADD)
        return !__builtin_add_overflow(a, b, out);
    if (operation == OPERATION_SUBTRACT)
        return !__builtin_sub_overflow(a, b, out);
    if (a == (int64_t)a && b == (int64_t)b) {
        *out = (Int128)(int64_t)a * (int64_t)b;
        return true;
    }
    /*
     * Multiply the magnitudes, since some compilers' libraries lack the overflow check for signed
     * 128-bit products.
     */
    UInt128 magnitude;
    bool overflows = __builtin_mul_overflow(magnitude_of(a), magnitude_of(b), &magnitude);
    *out = (Int128)((a < 0) != (b < 0) ? -magnitude : magnitude);
    return !overflows && magnitude <= (UInt128)INT128_HIGHEST;
}

static void multiply_narrow(const int64_t *a, const int64_t *b, uint32_t count,
                            Int128 *restrict out) {
    for (size_t i = 0; i < count; i++)
        out[i] = (Int128)a[i] * b[i];
}

static void apply_to_wide(Operation operation, ValueType result, const Operand *a, const Operand *b,
                          KernelOutput *output) {
    ValueForm of_a = type_form(a->type), of_b = type_form(b->type);
    Int128 *out = output->result.values, highest = type_highest(result);
    /*
     * Values are mostly far smaller than their types allow. A product of 64-bit factors has at most
     * 38 digits, and a lower precision was derived from the operands', so it cannot overflow.
     */
    if (operation == OPERATION_MULTIPLY) {
        const int64_t *x = exact_as_narrow(a->vector.values, of_a, output->count, output->scratch),
                      *y = exact_as_narrow(b->vector.values, of_b, output->count, output->scratch);
        if (x && y) {
            multiply_narrow(x, y, output->count, out);
            return;
        }
    }
    for (uint32_t i = 0; i < output->count; i++) {
        bool fits = checked_wide(operation, exact_at(a->vector.values, of_a, i),
                                 exact_at(b->vector.values, of_b, i), &out[i]);
        if (RARELY(!fits || out[i] > highest || out[i] < -highest))
            kernel_output_defer(output, i);
    }
}

static void apply_to_decimals(Operation operation, ValueType result, const Operand *a,
                              const Operand *b, KernelOutput *output) {
    uint32_t count = output->count;
    if (type_form(result) == FORM_INT) {
        /* The result's precision was derived from the operands', so nothing overflows. */
        wrapping(operation, a->vector.values, b->vector.values, count, output->result.values);
    } else {
        apply_to_wide(operation, result, a, b, output);
    }

    if (!a->vector.scales && !b->vector.scales)
        return;
    uint8_t *scales = output->result.scales = scratch_alloc(output->scratch, count);
    for (uint32_t i = 0; i < count; i++) {
        int x = shown_scale(a->type, &a->vector, i), y = shown_scale(b->type, &b->vector, i);
        scales[i] = (uint8_t)(operation == OPERATION_MULTIPLY ? x + y : GREATER(x, y));
    }
}

Vector arithmetic_apply(Operation operation, ValueType result, const Operand *a, const Operand *b,
                        uint32_t count, Scratch *scratch) {
    KernelOutput output = kernel_output_allocate(
        type_form(result), flags_unite(a->vector.flags, b->vector.flags, count, scratch), count,
        scratch);
    if (result.id == TYPE_DECIMAL)
        apply_to_decimals(operation, result, a, b, &output);
    else if (type_is_float(result))
        apply_to_floats(operation, result, a->vector.values, b->vector.values, &output);
    else
        apply_to_integers(operation, result, a, b, &output);
    return output.result;
}
