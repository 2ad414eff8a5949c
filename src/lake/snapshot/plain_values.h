/*
 * Makes the PLAIN bytes of one value of a TableSchema's field, which is how partition values,
 * defaults and bounds are kept. A result has no data pointer if the input does not suit the field.
 */
#ifndef LAKE_PLAIN_VALUES_H
#define LAKE_PLAIN_VALUES_H

#include "lake/snapshot/table_schema.h"

/* For a decimal, the number is scaled. For a date or a time, it counts the field's unit. */
Bytes plain_of_integer(const SchemaNode *field, Int128 number, Scratch *memory);
Bytes plain_of_real(const SchemaNode *field, double number, Scratch *memory);

/* The inverse of plain_of_integer(). Returns false for a field that holds no such numbers. */
bool integer_of_plain(const SchemaNode *field, Bytes plain, Int128 *number);

/* A date, with or without a time of day, as ISO 8601 writes it. */
typedef struct Moment {
    int64_t days;              /* since 1970 */
    int64_t nanos;             /* since the start of that day, in UTC if there is a zone */
    bool has_zone, has_offset; /* the second means a zone other than UTC */
} Moment;

bool moment_parse(Bytes text, Moment *moment);
Bytes plain_of_moment(const SchemaNode *field, Moment moment, Scratch *memory);

/* Returns how many of a timestamp's or a time's units make a second. */
int64_t units_in_second(TimeUnit unit);

bool real_parse(Bytes text, double *number);

/* Parses the usual text of any type. A timestamp without a zone is in UTC. Binary is taken as it
 * is. */
Bytes plain_of_text(const SchemaNode *field, Bytes text, Scratch *memory);

/* Decodes hexadecimal digits, passing over hyphens. */
Bytes bytes_of_hexadecimal(Bytes text, Scratch *memory);

/* Takes a number or a boolean as it is, and parses a string. */
Bytes plain_of_tree(const SchemaNode *field, const Tree *value, Scratch *memory);

/* Returns a bound that is above every string that starts with `start`. */
Bytes bound_above_prefix(Bytes start, Scratch *memory);

#endif
