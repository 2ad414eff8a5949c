#include "pg/values/numeric.h"

#include "utils/builtins.h"

#define DIGIT_BASE 10000
#define DIGIT_WIDTH 4
#define MOST_DIGITS 12
#define LONGEST_STORED_DECIMAL 512 /* bytes; enough for 1,000 digits */

/* The bits of a numeric's first two bytes, whose definitions PostgreSQL keeps private. */
#define FORM_MASK 0xc000
#define FORM_LONG_NEGATIVE 0x4000
#define FORM_SHORT 0x8000
#define FORM_SPECIAL 0xc000
#define SPECIAL_PLUS_INFINITY 0xd000
#define SPECIAL_MINUS_INFINITY 0xf000
#define SHORT_NEGATIVE 0x2000
#define SHORT_SCALE_SHIFT 7
#define SHORT_WEIGHT_MASK 0x7f
#define LONG_SCALE_MASK 0x3fff

Datum numeric_write(Int128 value, int scale, void *room) {
    static const uint32 padding[] = {1, 1000, 100, 10};
    uint16 digits[2 * MOST_DIGITS], *end = digits + MOST_DIGITS, *first = end;
    UInt128 magnitude = value < 0 ? -(UInt128)value : (UInt128)value;
    uint32 pad = padding[scale % DIGIT_WIDTH];

    /* The point must fall between two base-10000 digits, so the last is padded with zeros. */
    uint64 rest = (uint64)magnitude * pad;
    /* The product may have overflowed. Take digits off in 128 bits until the rest fits in 64. */
    if (RARELY(magnitude > UINT64_MAX / 1000)) {
        *--first = (uint16)((uint32)(magnitude % (DIGIT_BASE / pad)) * pad);
        for (magnitude /= DIGIT_BASE / pad; magnitude > UINT64_MAX; magnitude /= DIGIT_BASE)
            *--first = (uint16)(magnitude % DIGIT_BASE);
        rest = (uint64)magnitude;
    }
    for (; rest > 0; rest /= DIGIT_BASE)
        *--first = (uint16)(rest % DIGIT_BASE);

    int weight = value == 0 ? 0 : (int)(end - first) - 1 - (scale + DIGIT_WIDTH - 1) / DIGIT_WIDTH;
    while (end > first && end[-1] == 0)
        end--;
    uint16 *stored = (uint16 *)VARDATA(room);
    stored[0] = (uint16)(FORM_SHORT | (value < 0 ? SHORT_NEGATIVE : 0) |
                         scale << SHORT_SCALE_SHIFT | (weight & SHORT_WEIGHT_MASK));
    for (int i = 0; i < end - first; i++)
        stored[1 + i] = first[i];
    SET_VARSIZE(room, VARHDRSZ + (1 + (end - first)) * sizeof *stored);
    return PointerGetDatum(room);
}

Datum numeric_write_shown(Int128 value, int scale, int shown, void *room) {
    return numeric_write(shown == scale ? value : value / decimal_power(scale - shown), shown,
                         room);
}

Datum numeric_of_big_endian(Bytes stored, int scale) {
    if (stored.size == 0 || stored.size > LONGEST_STORED_DECIMAL)
        ereport(ERROR, errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
                errmsg("decimal of %zu bytes is out of range", stored.size));
    bool is_negative = stored.data[0] & 0x80;
    uint8 magnitude[LONGEST_STORED_DECIMAL];
    int carry = is_negative;
    for (size_t i = stored.size; i-- > 0; carry >>= 8)
        magnitude[i] = (uint8)(carry += is_negative ? 0xff ^ stored.data[i] : stored.data[i]);

    /* Long division gives the decimal digits, last first. A byte holds fewer than three. */
    char text[3 * LONGEST_STORED_DECIMAL + 16], *exponent = text + 3 * LONGEST_STORED_DECIMAL + 2,
                                                *start = exponent;
    snprintf(exponent, 8, "e%d", -scale);
    for (size_t top = 0; top < stored.size;) {
        int rest = 0;
        for (size_t i = top; i < stored.size; i++) {
            rest = rest * 256 + magnitude[i];
            magnitude[i] = (uint8)(rest / 10);
            rest %= 10;
        }
        *--start = (char)('0' + rest);
        while (top < stored.size && magnitude[top] == 0)
            top++;
    }
    *--start = is_negative ? '-' : '+';
    return DirectFunctionCall3(numeric_in, CStringGetDatum(start), ObjectIdGetDatum(InvalidOid),
                               Int32GetDatum(-1));
}

Datum numeric_special(NumericClass class) {
    const char *name = class == NUMERIC_PLUS_INFINITY    ? "Infinity"
                       : class == NUMERIC_MINUS_INFINITY ? "-Infinity"
                                                         : "NaN";
    return DirectFunctionCall3(numeric_in, CStringGetDatum(name), ObjectIdGetDatum(InvalidOid),
                               Int32GetDatum(-1));
}

NumericParts numeric_parts(Datum number) {
    struct varlena *stored = PG_DETOAST_DATUM(number);
    const int16 *words = (const int16 *)VARDATA(stored);
    int word_count = (int)((VARSIZE(stored) - VARHDRSZ) / sizeof *words), header = (uint16)words[0];

    if ((header & FORM_MASK) == FORM_SPECIAL)
        return (NumericParts){header == SPECIAL_PLUS_INFINITY    ? NUMERIC_PLUS_INFINITY
                              : header == SPECIAL_MINUS_INFINITY ? NUMERIC_MINUS_INFINITY
                                                                 : NUMERIC_NOT_A_NUMBER};
    if ((header & FORM_MASK) == FORM_SHORT)
        return (NumericParts){NUMERIC_FINITE,
                              header & SHORT_NEGATIVE,
                              (header & 0x3f) - (header & 0x40),
                              header >> SHORT_SCALE_SHIFT & 0x3f,
                              word_count - 1,
                              words + 1};
    return (NumericParts){NUMERIC_FINITE, header & FORM_LONG_NEGATIVE,
                          words[1],       header & LONG_SCALE_MASK,
                          word_count - 2, words + 2};
}

bool numeric_scaled(const NumericParts *parts, int scale, Int128 *value) {
    Int128 sum = 0;
    if (parts->class != NUMERIC_FINITE)
        return false;
    for (int i = 0; i < parts->digit_count; i++) {
        int exponent = (parts->weight - i) * DIGIT_WIDTH + scale, digit = parts->digits[i];
        for (; exponent < 0 && digit % 10 == 0; exponent++)
            digit /= 10;
        if (exponent < 0 || exponent >= WIDE_DIGITS ||
            digit >= decimal_power(WIDE_DIGITS - exponent))
            return false;
        sum += digit * decimal_power(exponent);
    }
    *value = parts->is_negative ? -sum : sum;
    return true;
}
