/*
 * Finds a field in the binary values of a VARIANT. A writer puts there whatever it has not shredded
 * into a leaf of its own: everything, or the rare fields, or the values of an unexpected type.
 */
#ifndef ENGINE_VARIANT_FIELD_H
#define ENGINE_VARIANT_FIELD_H

#include "engine/file/json_reading.h"
#include "engine/kernels/conversion.h"
#include "parquet/columns/record_reader.h"

/* One step into a JSON value. It may apply to objects, to arrays, or to both. */
typedef struct JsonStep {
    Bytes key; /* in UTF-8, with slack; has no data if the step does not apply to objects */
    bool has_index;
    int32_t index; /* from 0; a negative one counts from the end */
} JsonStep;

typedef struct VariantField {
    const JsonStep *steps; /* from the binary value to the field */
    int step_count;
    FieldReading reading; /* READ_TEXT, READ_VALUE or READ_PRESENCE */
    TextRules text;
} VariantField;

/* What a batch has of the two leaves. Neither may be repeated. */
typedef struct VariantRows {
    const LeafRecords *metadata, *values;
    uint32_t count;
    Place place;
} VariantRows;

/*
 * Returns `shredded` as a flat vector, with the field filled in for each row whose binary has it.
 * If `type` is a list, the rows in which the field is an array are deferred.
 */
Vector variant_field_fill(const VariantField *field, const VariantRows *rows,
                          const Vector *shredded, ValueType type, TimeZone *zone, Scratch *scratch);

#endif
