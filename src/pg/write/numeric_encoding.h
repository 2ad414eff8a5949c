/*
 * Decides how a numeric column is stored, and converts its values. Parquet's DECIMAL has one scale
 * and no NaN, so a column without a declared scale is measured before the file's schema is fixed.
 */
#ifndef FDW_NUMERIC_ENCODING_H
#define FDW_NUMERIC_ENCODING_H

#include "parquet/write/column_writer.h"
#include "parquet/write/new_schema.h"
#include "pg/catalog/options.h"

typedef struct NumericEncoding {
    NumericAs as; /* its kind is decimal, text or double once it is settled */
    bool is_declared;
    /* These describe the values that were measured. */
    int lowest_scale, highest_scale, whole_digits;
    bool has_special_value;
} NumericEncoding;

NumericEncoding numeric_encoding_for(int32 typmod, NumericAs asked);

static inline bool numeric_needs_measuring(const NumericEncoding *encoding) {
    return encoding->as.kind == NUMERIC_AS_MEASURED || encoding->as.kind == NUMERIC_AS_SHOWN;
}

void numeric_measure(NumericEncoding *encoding, Datum value);

/* Ends the measuring. */
StoredType numeric_settle(NumericEncoding *encoding);

/* Adds a value to a column of decimals or of doubles. Fails rather than round a decimal. */
void numeric_encode(const NumericEncoding *encoding, Datum value, ColumnWriter *column,
                    uint8_t repetition);

#endif
