#include "engine/functions/exact_functions.h"

void exact_magnitude(KernelOutput *output, const Call *call) {
    ValueForm form = type_form(call->type);
    Int128 highest = type_highest(call->type);
    for (uint32_t i = 0; i < output->count; i++)
        put_exact(output, form, i, (Int128)magnitude_of(exact_of(call, 0, i)), highest);
    output->result.scales = call->args[0].vector.scales;
}

void exact_sign(KernelOutput *output, const Call *call) {
    int64_t *out = output->result.values;
    for (uint32_t i = 0; i < output->count; i++)
        out[i] = THREE_WAY(exact_of(call, 0, i), 0);
}

#define BITWISE_FUNCTION(name, formula)                                     \
    void name(KernelOutput *output, const Call *call) {                     \
        const int64_t *a = integers_of(call, 0), *b = integers_of(call, 1); \
        int64_t *restrict out = output->result.values;                      \
        for (uint32_t i = 0; i < output->count; i++)                        \
            out[i] = (formula);                                             \
    }

BITWISE_FUNCTION(bits_and, a[i] & b[i])
BITWISE_FUNCTION(bits_or, a[i] | b[i])
BITWISE_FUNCTION(bits_xor, a[i] ^ b[i])

/* What a shift beyond the type's width gives depends on the processor. */
void bits_shift_right(KernelOutput *output, const Call *call) {
    const int64_t *values = integers_of(call, 0), *shifts = integers_of(call, 1);
    int64_t *out = output->result.values, width = call->type.id == TYPE_INT8 ? 64 : 32;
    for (uint32_t i = 0; i < output->count; i++) {
        out[i] = values[i] >> (shifts[i] & 63);
        if (RARELY(shifts[i] < 0 || shifts[i] >= width))
            kernel_output_defer(output, i);
    }
}

/* Equal neighbours get the very same bytes, which lets a grouping see that they form a run. */
void exact_as_bytes(KernelOutput *output, const Call *call) {
    size_t width = form_width(type_form(call->args[0].type));
    const uint8_t *numbers = memcpy(scratch_alloc(output->scratch, output->count * width),
                                    call->args[0].vector.values, output->count * width);
    Bytes *out = output->result.values;
    for (uint32_t i = 0, first = 0; i < output->count; i++) {
        first = exact_of(call, 0, i) == exact_of(call, 0, first) ? first : i;
        out[i] = (Bytes){numbers + first * width, width};
    }
}
