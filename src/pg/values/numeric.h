/*
 * Converts between scaled integers and numeric. It reads and writes numeric's stored form directly,
 * which is the same in every server version.
 */
#ifndef FDW_NUMERIC_H
#define FDW_NUMERIC_H

#include "pg/host/compat.h"

#include "engine/kernels/type.h"

/* Room for a numeric of any 128-bit value, at any scale up to WIDE_DIGITS. */
#define NUMERIC_ROOM 32

/* Writes `value` / 10^scale into NUMERIC_ROOM aligned bytes. */
Datum numeric_write(Int128 value, int scale, void *room);

/* As numeric_write(), showing only `shown` digits after the point. The others must be zeros. */
Datum numeric_write_shown(Int128 value, int scale, int shown, void *room);

/* Converts a big-endian two's complement integer, divided by 10^scale, which may be negative. */
Datum numeric_of_big_endian(Bytes stored, int scale);

typedef enum NumericClass {
    NUMERIC_FINITE,
    NUMERIC_NOT_A_NUMBER,
    NUMERIC_PLUS_INFINITY,
    NUMERIC_MINUS_INFINITY
} NumericClass;

/* Returns NaN or an infinity, in the current context. */
Datum numeric_special(NumericClass class);

/* The value is the sum of digits[i] * 10000^(weight - i). */
typedef struct NumericParts {
    NumericClass class;
    bool is_negative;
    int weight;
    int shown_scale;
    int digit_count;
    const int16 *digits;
} NumericParts;

NumericParts numeric_parts(Datum number);

/*
 * Computes the value times 10^scale. Returns false unless that is an integer of at most WIDE_DIGITS
 * digits.
 */
bool numeric_scaled(const NumericParts *parts, int scale, Int128 *value);

#endif
