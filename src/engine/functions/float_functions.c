#include "engine/functions/float_functions.h"

#include <float.h>
#include <math.h>

#include "base/cpu.h"

/* Defines a kernel that gives `formula` of each `x`, and that defers nothing. */
#define TOTAL_FUNCTION(name, formula)                                                             \
    ALWAYS_INLINE void name##_loop_body(const double *in, uint32_t count, double *restrict out) { \
        for (uint32_t i = 0; i < count; i++) {                                                    \
            double x = in[i];                                                                     \
            out[i] = (formula);                                                                   \
        }                                                                                         \
    }                                                                                             \
    CPU_DISPATCHED(void, name##_loop, (const double *in, uint32_t count, double *out),            \
                   (in, count, out))                                                              \
    void name(KernelOutput *output, const Call *call) {                                           \
        name##_loop(reals_of(call, 0), output->count, output->result.values);                     \
    }

TOTAL_FUNCTION(float_floor, floor(x))
TOTAL_FUNCTION(float_ceiling, ceil(x))
TOTAL_FUNCTION(float_round, rint(x))
TOTAL_FUNCTION(float_truncate, trunc(x))
TOTAL_FUNCTION(float_magnitude, fabs(x))
TOTAL_FUNCTION(float_sign, (x > 0) - (x < 0))

/*
 * Applies a function of the C library, which is the one that PostgreSQL calls too. PostgreSQL has
 * errors and answers of its own where the result is not an ordinary number, so those are deferred.
 */
ALWAYS_INLINE void apply_partial(KernelOutput *output, const Call *call, double (*function)(double),
                                 double argument_of_zero) {
    const double *in = reals_of(call, 0);
    double *out = output->result.values;
    for (uint32_t i = 0; i < output->count; i++) {
        out[i] = vector_flag(&output->result, i) ? 1 : function(in[i]);
        if (RARELY(!isnormal(out[i]) && in[i] != argument_of_zero))
            kernel_output_defer(output, i);
    }
}

void float_square_root(KernelOutput *output, const Call *call) {
    apply_partial(output, call, sqrt, 0);
}

void float_ln(KernelOutput *output, const Call *call) {
    apply_partial(output, call, log, 1);
}

void float_log10(KernelOutput *output, const Call *call) {
    apply_partial(output, call, log10, 1);
}

void float_exp(KernelOutput *output, const Call *call) {
    apply_partial(output, call, exp, NAN);
}

void float_power(KernelOutput *output, const Call *call) {
    const double *bases = reals_of(call, 0), *exponents = reals_of(call, 1);
    double *out = output->result.values;
    for (uint32_t i = 0; i < output->count; i++) {
        out[i] = pow(bases[i], exponents[i]);
        if (RARELY(!isfinite(bases[i]) || !isfinite(exponents[i]) ||
                   !(isnormal(out[i]) || (out[i] == 0 && bases[i] == 0))))
            kernel_output_defer(output, i);
    }
}

/*
 * Returns a negative number to defer the row. Servers before 16 multiply first and later ones
 * divide first, so an answer counts only if both ways give it.
 */
static int64_t bucket_of(double value, double first, double last, int64_t count) {
    if (isnan(value) || !isnormal(last - first) || count <= 0 || count >= INT32_MAX)
        return -1;
    if (first < last ? value < first : value > first)
        return 0;
    if (first < last ? value >= last : value <= last)
        return count + 1;
    double older = floor((double)count * (value - first) / (last - first) + 1),
           newer = floor((double)count * ((value - first) / (last - first))) + 1;
    return older == newer && newer <= (double)count ? (int64_t)newer : -1;
}

void float_bucket(KernelOutput *output, const Call *call) {
    const double *values = reals_of(call, 0), *firsts = reals_of(call, 1),
                 *lasts = reals_of(call, 2);
    int64_t *out = output->result.values;
    for (uint32_t i = 0; i < output->count; i++)
        if (RARELY((out[i] = bucket_of(values[i], firsts[i], lasts[i], integers_of(call, 3)[i])) <
                   0))
            kernel_output_defer(output, i);
}

/* The digits of a double's fraction, times 10 to a higher power, would not fit in 128 bits. */
#define HIGHEST_EXACT_SCALE 22

/* A positive, normal double is `fraction` times two to the power of `exponent` - 53. */
typedef struct Binary {
    uint64_t fraction;
    int exponent;
} Binary;

static Binary binary_of(double value) {
    uint64_t bits = load_u64(&value), hidden = (uint64_t)1 << (DBL_MANT_DIG - 1);
    return (Binary){(bits & (hidden - 1)) | hidden,
                    (int)(bits >> (DBL_MANT_DIG - 1)) - (DBL_MAX_EXP - 2)};
}

/* Returns a positive value below 2^52 times 10^scale, exactly rounded, with halves to even. */
static UInt128 scaled_exactly(Binary value, int scale) {
    int shift = DBL_MANT_DIG - value.exponent;
    UInt128 product = value.fraction * (UInt128)decimal_power(scale),
            half = (UInt128)1 << (shift - 1);
    return (product + half - 1 + (product >> shift & 1)) >> shift;
}

/* Rounds to `digits` significant ones, and drops the zeros at the end. Returns false to defer. */
static bool shortened(double value, int digits, uint64_t *number, int *scale) {
    *number = 0;
    *scale = 0;
    if (!(value >= 1e-6 && value < (double)(int64_t)decimal_power(digits)))
        return value == 0;
    Binary binary = binary_of(value);
    /* The estimate of the leading digit's place is right, or one too low. */
    *scale = LESSER(digits - 1 - ((binary.exponent - 1) * 1233 >> 12), HIGHEST_EXACT_SCALE);
    *number = (uint64_t)scaled_exactly(binary, *scale);
    if (*number > decimal_power(digits))
        *number = (uint64_t)scaled_exactly(binary, --*scale);
    for (; *scale >= 4 && *number % 10000 == 0; *scale -= 4)
        *number /= 10000;
    for (; *scale > 0 && *number % 10 == 0; --*scale)
        *number /= 10;
    return true;
}

void float_as_decimal(KernelOutput *output, const Call *call) {
    const double *in = reals_of(call, 0);
    int digits = call->args[0].type.id == TYPE_FLOAT4 ? FLT_DIG : DBL_DIG, scale;
    Int128 *out = output->result.values;
    uint8_t *scales = output->result.scales = scratch_alloc(output->scratch, output->count);
    for (uint32_t i = 0; i < output->count; i++) {
        uint64_t number;
        if (RARELY(!shortened(fabs(in[i]), digits, &number, &scale) || scale > call->type.scale)) {
            kernel_output_defer(output, i);
            scale = call->type.scale;
        }
        Int128 scaled = number * decimal_power(call->type.scale - scale);
        out[i] = in[i] < 0 ? -scaled : scaled;
        scales[i] = (uint8_t)scale;
    }
}

void float_if_whole(KernelOutput *output, const Call *call) {
    const double *in = output->result.values = call->args[0].vector.values;
    for (uint32_t i = 0; i < output->count; i++)
        if (RARELY(!(fabs(in[i]) < 0x1p53) || in[i] != (double)(int64_t)in[i]))
            kernel_output_defer(output, i);
}
