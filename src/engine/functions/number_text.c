#include "engine/functions/number_text.h"

static void write_number(KernelOutput *output, uint32_t row, Int128 value, int scale) {
    UInt128 magnitude = magnitude_of(value);
    int digits = GREATER(digits_in(magnitude), scale + 1);
    size_t size = (size_t)digits + (value < 0) + (scale > 0);
    uint8_t *text = scratch_alloc(output->scratch, size), *at = text + size;
    ((Bytes *)output->result.values)[row] = (Bytes){text, size};
    text[0] = '-';
    for (int i = 0; i < digits; i++) {
        if (i == scale && scale > 0)
            *--at = '.';
        Division last = divide_magnitudes(magnitude, 10);
        *--at = (uint8_t)('0' + last.rest);
        magnitude = last.quotient;
    }
}

void number_as_text(KernelOutput *output, const Call *call) {
    static const uint8_t truths[2][5 + SLACK_BYTES] = {"false", "true"};
    const Operand *number = call->args;
    for (uint32_t i = 0; i < output->count; i++) {
        Int128 value = exact_of(call, 0, i);
        int scale = number->type.scale,
            shown = LESSER(shown_scale(number->type, &number->vector, i), scale);
        if (number->type.id == TYPE_BOOL)
            ((Bytes *)output->result.values)[i] = (Bytes){truths[value != 0], value ? 4 : 5};
        else
            write_number(output, i, shown < scale ? value / decimal_power(scale - shown) : value,
                         shown);
    }
}

typedef struct WrittenNumber {
    bool is_negative;
    Int128 digits;
    int scale;
} WrittenNumber;

static bool read_number(Bytes text, WrittenNumber *number) {
    *number = (WrittenNumber){text.size > 0 && text.data[0] == '-'};
    text = bytes_after(text, number->is_negative);
    if (text.size == 0 || text.size > WIDE_DIGITS)
        return false;
    for (size_t i = 0; i < text.size; i++) {
        uint8_t digit = (uint8_t)(text.data[i] - '0');
        if (digit <= 9)
            number->digits = number->digits * 10 + digit;
        else if (text.data[i] == '.' && number->scale == 0 && i > 0 && i + 1 < text.size)
            number->scale = (int)(text.size - i - 1);
        else
            return false;
    }
    return true;
}

static bool store_number(WrittenNumber number, ValueType type, Vector *result, uint32_t row) {
    if (type_is_float(type)) {
        double *real = (double *)result->values + row;
        bool is_read = decimal_to_double(number.digits, number.scale, real);
        *real = number.is_negative ? -*real : *real;
        return is_read;
    }
    int missing = type.scale - number.scale;
    if (missing < 0 || digits_in((UInt128)number.digits) + missing > WIDE_DIGITS)
        return false;
    Int128 scaled = number.digits * decimal_power(missing);
    set_exact(result->values, type_form(type), row, number.is_negative ? -scaled : scaled);
    if (result->scales)
        result->scales[row] = (uint8_t)number.scale;
    return scaled <= type_highest(type);
}

void number_of_text(KernelOutput *output, const Call *call) {
    memset(output->result.values, 0, output->count * form_width(type_form(call->type)));
    if (call->type.is_loose)
        output->result.scales = scratch_alloc_zeroed(output->scratch, output->count);
    for (uint32_t i = 0; i < output->count; i++) {
        WrittenNumber number;
        if (!read_number(texts_of(call, 0)[i], &number) ||
            !store_number(number, call->type, &output->result, i))
            kernel_output_defer(output, i);
    }
}
