#include "pg/write/numeric_encoding.h"

#include "utils/builtins.h"

#include "pg/host/host.h"
#include "pg/values/numeric.h"

/* A numeric's digits are in groups of so many. */
#define GROUP_DIGITS 4

NumericEncoding numeric_encoding_for(int32 typmod, NumericAs asked) {
    NumericEncoding encoding = {asked, .lowest_scale = PG_INT32_MAX};
    if (typmod < (int32)VARHDRSZ)
        return encoding;
    /* The scale has 11 bits with a sign. Parquet allows none below zero or above the precision. */
    int precision = (typmod - VARHDRSZ) >> 16,
        scale = (((typmod - VARHDRSZ) & 0x7ff) ^ 1024) - 1024;
    precision = Max(precision - Min(scale, 0), scale);
    encoding.is_declared = precision <= WIDE_DIGITS;
    if (encoding.is_declared)
        encoding.as = (NumericAs){asked.kind == NUMERIC_AS_SHOWN ? asked.kind : NUMERIC_AS_DECIMAL,
                                  precision, Max(scale, 0)};
    else if (asked.kind == NUMERIC_AS_MEASURED)
        encoding.as.kind = NUMERIC_AS_TEXT;
    return encoding;
}

void numeric_measure(NumericEncoding *encoding, Datum value) {
    NumericParts parts = numeric_parts(value);
    encoding->has_special_value |= parts.class != NUMERIC_FINITE;
    if (parts.class != NUMERIC_FINITE)
        return;
    encoding->lowest_scale = Min(encoding->lowest_scale, parts.shown_scale);
    encoding->highest_scale = Max(encoding->highest_scale, parts.shown_scale);
    if (parts.digit_count > 0 && parts.weight >= 0)
        encoding->whole_digits =
            Max(encoding->whole_digits,
                GROUP_DIGITS * parts.weight + digits_in((UInt128)parts.digits[0]));
}

static NumericAs measured_choice(const NumericEncoding *encoding) {
    int room = Max(WIDE_DIGITS - encoding->whole_digits, 0);
    bool shows_alike = !encoding->has_special_value && encoding->whole_digits <= WIDE_DIGITS &&
                       encoding->highest_scale <= Min(encoding->lowest_scale, room);
    if (encoding->as.kind == NUMERIC_AS_SHOWN && !shows_alike)
        return (NumericAs){NUMERIC_AS_TEXT};
    if (encoding->is_declared)
        return (NumericAs){NUMERIC_AS_DECIMAL, encoding->as.precision, encoding->as.scale};
    return (NumericAs){NUMERIC_AS_DECIMAL, WIDE_DIGITS, Min(encoding->highest_scale, room)};
}

StoredType numeric_settle(NumericEncoding *encoding) {
    if (numeric_needs_measuring(encoding))
        encoding->as = measured_choice(encoding);
    if (encoding->as.kind == NUMERIC_AS_TEXT)
        return (StoredType){PHYSICAL_BYTE_ARRAY, {LOGICAL_STRING}};
    return encoding->as.kind == NUMERIC_AS_DOUBLE
               ? (StoredType){PHYSICAL_DOUBLE}
               : stored_decimal(encoding->as.precision, encoding->as.scale);
}

static _Noreturn void reject(const NumericEncoding *encoding, Datum value,
                             const ColumnWriter *column) {
    ereport(ERROR, errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
            errmsg("cannot write %.100s as DECIMAL(%d,%d) in %s",
                   DatumGetCString(DirectFunctionCall1(numeric_out, value)), encoding->as.precision,
                   encoding->as.scale, describe_place(column->place)),
            encoding->is_declared
                ? errhint("Cast the column to numeric without a precision, and set the option "
                          "numeric_as to 'text' or 'double'.")
                : errhint("Set the option numeric_as to 'text', 'double' or 'decimal(p,s)'."));
}

void numeric_encode(const NumericEncoding *encoding, Datum value, ColumnWriter *column,
                    uint8_t repetition) {
    if (encoding->as.kind == NUMERIC_AS_DOUBLE) {
        double real = DatumGetFloat8(DirectFunctionCall1(numeric_float8, value));
        column_add_fixed(column, repetition, &real, sizeof real);
        return;
    }
    Int128 scaled;
    NumericParts parts = numeric_parts(value);
    if (!numeric_scaled(&parts, encoding->as.scale, &scaled) ||
        magnitude_of(scaled) >= (UInt128)decimal_power(encoding->as.precision))
        reject(encoding, value, column);
    if (column->leaf->physical == PHYSICAL_INT32) {
        column_add_fixed(column, repetition, &scaled, sizeof(int32));
    } else if (column->leaf->physical == PHYSICAL_INT64) {
        column_add_fixed(column, repetition, &scaled, sizeof(int64));
    } else {
        uint64 big_endian[] = {__builtin_bswap64((uint64)(scaled >> 64)),
                               __builtin_bswap64((uint64)scaled)};
        size_t width = (size_t)column->leaf->type_length;
        column_add_fixed(column, repetition, (uint8_t *)big_endian + sizeof big_endian - width,
                         width);
    }
}
