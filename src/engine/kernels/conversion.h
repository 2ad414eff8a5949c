/*
 * A conversion turns a leaf's stored values into their natural type, which is the one that they
 * have in PostgreSQL when no table declares another. Rows, dictionaries and the bounds in
 * statistics all pass through the same conversion, and the values looked up in Bloom filters
 * through its exact inverse. So pruning and filtering agree on what a stored value means.
 */
#ifndef ENGINE_CONVERSION_H
#define ENGINE_CONVERSION_H

#include "engine/kernels/type.h"
#include "parquet/metadata/footer.h"

typedef struct TextRules {
    bool replace_invalid; /* invalid UTF-8 is repaired, and not deferred */
    bool binary_as_text;  /* binary without an annotation is text */
    bool defer_non_ascii; /* the database is not in UTF-8, so the host must recode such text */
    bool is_json;         /* the text will be parsed as JSON, whose escapes may be invalid too */
} TextRules;

typedef struct Conversion {
    const SchemaNode *leaf;
    ValueType type;
    TextRules text;
    TimeUnit unit;       /* what the stored integers of a date, time, timestamp or duration count */
    bool has_infinities; /* the extreme integers mean infinity, as DuckDB writes it */
    unsigned quirks;     /* the known faults of the file's writer */
    bool has_julian_dates;  /* days before 1582-10-15 are in the Julian calendar */
    bool has_local_history; /* times before 1900 depend on the writer's zone; refuse them */
} Conversion;

ValueType natural_type(const SchemaNode *leaf);

/* Works like natural_type(), but with `binary_as_text`, binary without an annotation is text. */
ValueType natural_type_with(const SchemaNode *leaf, bool binary_as_text);

/*
 * Chooses the conversion for a leaf. `wanted` is the declared type, which decides the matter when
 * the stored values can be read in more than one way: binary as text, text as binary, instants as
 * UTC clock times, timestamps as integers, and times as durations. With a `unit`, an integer that
 * has no unit of its own is read as the wanted date, time or duration.
 */
Conversion conversion_for(const Footer *footer, const SchemaNode *leaf, TypeId wanted,
                          TextRules text, TimeUnit unit);

/* Converts a flat vector. A value that does not fit is deferred. Deferred text keeps its bytes. */
Vector conversion_apply(const Conversion *conversion, const Vector *stored, uint32_t count,
                        Scratch *scratch);

/*
 * Returns whether a deferred position still holds the true value. That is so for a decimal that has
 * more digits than its precision allows, but fits its form.
 */
bool conversion_kept_value(const Conversion *conversion, Scalar value);

/*
 * Converts a min or a max from statistics. Returns false if it does not bound the converted
 * values.
 */
bool conversion_of_bound(const Conversion *conversion, Bytes bound, Scalar *value,
                         Scratch *scratch);

/* Converts one PLAIN value, to a vector of one position. */
Vector conversion_of_plain(const Conversion *conversion, Bytes plain, Scratch *scratch);

/*
 * Sets `*stored` to the only PLAIN-encoded bytes that convert to `value`. Returns false when there
 * may be several such encodings, or none.
 */
bool conversion_invert(const Conversion *conversion, Scalar value, Bytes *stored, Scratch *scratch);

/* Converts a count of `unit`s to microseconds, rounding down. Returns false on overflow. */
bool micros_from_unit(int64_t count, TimeUnit unit, int64_t *micros);

/* Converts a count of `unit`s since 1970. Returns false when PostgreSQL has no such timestamp. */
bool timestamp_from_unix(int64_t count, TimeUnit unit, int64_t *micros);

#endif
