/*
 * A field of a jsonb column stands for a JSON value that is never built. This decides how kernels
 * get from a stored value straight to what the query makes of that JSON value.
 */
#ifndef ENGINE_JSON_READING_H
#define ENGINE_JSON_READING_H

#include "engine/functions/function.h"
#include "engine/kernels/time_zone.h"

typedef enum FieldReading {
    READ_TEXT,     /* what ->> gives, read by the input function of the field's type */
    READ_VALUE,    /* a JSON string, number or boolean, as the type says; NULL for any other */
    READ_DECLARED, /* an attribute of a composite type, or an element of an array */
    READ_PRESENCE, /* an integer, which is NULL where the SQL value is */
    READ_LENGTH    /* the number of a list's elements */
} FieldReading;

typedef struct JsonReading {
    bool is_always_null;
    /* These are as in a ColumnBinding. With neither, the host must compute the values. */
    bool has_cast_kernel;
    Function instead_of_cast;
} JsonReading;

/* `reading` is READ_TEXT or READ_VALUE. A cast must defer the values that it would round. */
JsonReading json_reading_for(FieldReading reading, ValueType stored, ValueType type,
                             TimeZone *zone);

#endif
