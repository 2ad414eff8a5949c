#include "lake/snapshot/plain_values.h"

#include <stdlib.h>
#include <strings.h>

#include "base/calendar.h"
#include "base/decimal.h"

#define NANOS_PER_SECOND INT64_C(1000000000)
#define LONGEST_NUMBER 400

static const Bytes UNSUITABLE;

static Bytes copy_of(const void *data, size_t size, Scratch *memory) {
    return scratch_copy(memory, (Bytes){data, size});
}

Bytes plain_of_integer(const SchemaNode *field, Int128 number, Scratch *memory) {
    if (field->meaning.kind == LOGICAL_DECIMAL) {
        uint64_t halves[] = {__builtin_bswap64((uint64_t)(number >> 64)),
                             __builtin_bswap64((uint64_t)number)};
        return copy_of(halves, sizeof halves, memory);
    }
    bool fits = field->physical == PHYSICAL_BOOLEAN ? number == 0 || number == 1
                : field->physical == PHYSICAL_INT32
                    ? number == (int32_t)number
                    : field->physical == PHYSICAL_INT64 && number == (int64_t)number;
    return fits ? copy_of(&number, leaf_width(field), memory) : UNSUITABLE;
}

Bytes plain_of_real(const SchemaNode *field, double number, Scratch *memory) {
    if (field->physical == PHYSICAL_FLOAT)
        return copy_of(&(float){(float)number}, sizeof(float), memory);
    return field->physical == PHYSICAL_DOUBLE ? copy_of(&number, sizeof number, memory)
                                              : UNSUITABLE;
}

bool integer_of_plain(const SchemaNode *field, Bytes plain, Int128 *number) {
    if (field->meaning.kind == LOGICAL_DECIMAL)
        return decimal_from_big_endian(plain, number);
    if ((field->physical != PHYSICAL_INT32 && field->physical != PHYSICAL_INT64) ||
        (plain.size != 4 && plain.size != 8))
        return false;
    *number = plain.size == 4 ? load_i32(plain.data) : load_i64(plain.data);
    return true;
}

/* Consumes one of the characters, and returns it. Returns 0 if none of them comes next. */
static char take_one_of(Bytes *text, const char *characters) {
    if (text->size == 0 || !*text->data || !strchr(characters, *text->data))
        return 0;
    *text = bytes_after(*text, 1);
    return (char)text->data[-1];
}

/* Consumes from `fewest` to `most` digits. Returns -1 if there are too few. */
static int64_t take_digits(Bytes *text, int fewest, int most) {
    int64_t number = 0;
    int count = 0;
    for (; count < most && text->size > 0 && *text->data >= '0' && *text->data <= '9'; count++) {
        number = number * 10 + (*text->data - '0');
        *text = bytes_after(*text, 1);
    }
    return count >= fewest ? number : -1;
}

/* Consumes hours, and any minutes, seconds and fraction. Returns nanoseconds, or -1. */
static int64_t take_clock(Bytes *text) {
    int64_t hours = take_digits(text, 2, 2),
            minutes = take_one_of(text, ":") ? take_digits(text, 2, 2) : 0,
            seconds = take_one_of(text, ":") ? take_digits(text, 2, 2) : 0, nanos = 0;
    if (take_one_of(text, ".")) {
        size_t before = text->size;
        nanos = take_digits(text, 1, 9);
        nanos *= (int64_t)decimal_power(9 - (int)(before - text->size));
    }
    if (hours < 0 || hours > 24 || minutes < 0 || minutes > 59 || seconds < 0 || seconds > 59 ||
        nanos < 0)
        return -1;
    return ((hours * 60 + minutes) * 60 + seconds) * NANOS_PER_SECOND + nanos;
}

bool moment_parse(Bytes text, Moment *moment) {
    bool is_before_zero = take_one_of(&text, "+-") == '-';
    int64_t year = take_digits(&text, 4, 7);
    CivilDate date = {is_before_zero ? -year : year};
    date.month = take_one_of(&text, "-") ? (int)take_digits(&text, 2, 2) : -1;
    date.day = take_one_of(&text, "-") ? (int)take_digits(&text, 2, 2) : -1;
    if (year < 0 || !calendar_has_date(date))
        return false;
    int64_t clock = take_one_of(&text, "T ") ? take_clock(&text) : 0;
    char zone = take_one_of(&text, "Z+-");
    int64_t offset = zone && zone != 'Z' ? take_clock(&text) : 0;
    *moment = (Moment){calendar_days_of(date) + DAYS_FROM_1970_TO_2000,
                       clock + (zone == '-' ? offset : -offset), zone != 0, offset != 0};
    return clock >= 0 && offset >= 0 && text.size == 0;
}

int64_t units_in_second(TimeUnit unit) {
    return unit == UNIT_MILLIS ? 1000 : unit == UNIT_NANOS ? NANOS_PER_SECOND : MICROS_PER_SECOND;
}

Bytes plain_of_moment(const SchemaNode *field, Moment moment, Scratch *memory) {
    if (field->meaning.kind == LOGICAL_DATE)
        return moment.nanos == 0 ? plain_of_integer(field, moment.days, memory) : UNSUITABLE;
    int64_t units = units_in_second(field->meaning.unit);
    return plain_of_integer(field,
                            (Int128)moment.days * 86400 * units +
                                floor_divide(moment.nanos, NANOS_PER_SECOND / units),
                            memory);
}

bool real_parse(Bytes text, double *number) {
    char digits[LONGEST_NUMBER + 1], *end;
    if (text.size == 0 || text.size > LONGEST_NUMBER)
        return false;
    memcpy(digits, text.data, text.size);
    digits[text.size] = '\0';
    *number = strtod(digits, &end);
    return end == digits + text.size;
}

/* Parses a number, with any point and exponent. Returns false unless it has at most `scale`
 * decimals. */
static bool parse_scaled(Bytes text, int scale, Int128 *number) {
    bool is_negative = take_one_of(&text, "+-") == '-', has_point = false, has_digit = false;
    *number = 0;
    for (char next; (next = take_one_of(&text, has_point ? "0123456789" : "0123456789."));) {
        has_point |= next == '.';
        if (next == '.')
            continue;
        if (*number >= decimal_power(WIDE_DIGITS - 1) || scale < -LONGEST_NUMBER)
            return false;
        *number = *number * 10 + (next - '0');
        scale -= has_point;
        has_digit = true;
    }
    if (take_one_of(&text, "eE")) {
        int sign = take_one_of(&text, "+-") == '-' ? -1 : 1,
            exponent = (int)take_digits(&text, 1, 3);
        has_digit &= exponent >= 0;
        scale += sign * exponent;
    }
    for (; scale < 0 && *number % 10 == 0; scale++)
        *number /= 10;
    for (; scale > 0 && *number < decimal_power(WIDE_DIGITS - 1); scale--)
        *number *= 10;
    *number = is_negative ? -*number : *number;
    return has_digit && scale == 0 && text.size == 0;
}

Bytes bytes_of_hexadecimal(Bytes text, Scratch *memory) {
    static const char digits[] = "0123456789abcdefABCDEF";
    uint8_t *bytes = scratch_alloc_zeroed(memory, text.size / 2 + 1);
    size_t count = 0;
    while (text.size > 0) {
        if (take_one_of(&text, "-"))
            continue;
        char digit = take_one_of(&text, digits);
        if (!digit)
            return UNSUITABLE;
        int place = (int)(strchr(digits, digit) - digits);
        bytes[count / 2] = (uint8_t)(bytes[count / 2] << 4 | (place < 16 ? place : place - 6));
        count++;
    }
    return count % 2 ? UNSUITABLE : (Bytes){bytes, count / 2};
}

static bool is_word(Bytes text, const char *word) {
    return text.size == strlen(word) && strncasecmp((const char *)text.data, word, text.size) == 0;
}

static Bytes plain_of_bytes(const SchemaNode *field, Bytes bytes, Scratch *memory) {
    return field->physical == PHYSICAL_FIXED_BYTES && bytes.size != leaf_width(field)
               ? UNSUITABLE
               : scratch_copy(memory, bytes);
}

Bytes plain_of_text(const SchemaNode *field, Bytes text, Scratch *memory) {
    Moment moment = {0};
    Int128 number;
    double real;
    switch (field->meaning.kind) {
    case LOGICAL_DATE:
    case LOGICAL_TIMESTAMP:
        return moment_parse(text, &moment) ? plain_of_moment(field, moment, memory) : UNSUITABLE;
    case LOGICAL_TIME:
        moment.nanos = take_clock(&text);
        return moment.nanos >= 0 && text.size == 0 ? plain_of_moment(field, moment, memory)
                                                   : UNSUITABLE;
    case LOGICAL_UUID:
        return plain_of_bytes(
            field, text.size == leaf_width(field) ? text : bytes_of_hexadecimal(text, memory),
            memory);
    default:
        break;
    }
    if (field->physical == PHYSICAL_BOOLEAN)
        return plain_of_integer(field,
                                is_word(text, "true")    ? 1
                                : is_word(text, "false") ? 0
                                                         : -1,
                                memory);
    if (leaf_is_float(field))
        return real_parse(text, &real) ? plain_of_real(field, real, memory) : UNSUITABLE;
    if (field->meaning.kind != LOGICAL_DECIMAL && leaf_form(field) == FORM_BYTES)
        return plain_of_bytes(field, text, memory);
    return parse_scaled(text, field->meaning.scale, &number)
               ? plain_of_integer(field, number, memory)
               : UNSUITABLE;
}

Bytes plain_of_tree(const SchemaNode *field, const Tree *value, Scratch *memory) {
    switch (value->kind) {
    case TREE_STRING:
    case TREE_NUMERAL:
        return plain_of_text(field, value->bytes, memory);
    case TREE_REAL:
        return plain_of_real(field, value->real, memory);
    case TREE_BOOLEAN:
    case TREE_INTEGER:
        if (leaf_is_float(field) || field->meaning.kind == LOGICAL_DECIMAL)
            return plain_of_text(
                field, bytes_of_string(scratch_format(memory, "%lld", (long long)value->integer)),
                memory);
        return plain_of_integer(field, value->integer, memory);
    default:
        return UNSUITABLE;
    }
}

/* That holds for text, since no byte of UTF-8 is 0xff. */
Bytes bound_above_prefix(Bytes start, Scratch *memory) {
    Bytes bound = scratch_copy(memory, start);
    ((uint8_t *)bound.data)[bound.size++] = 0xff;
    return bound;
}
