#include "engine/file/json_reading.h"

#include <float.h>
#include <math.h>

#include "engine/functions/text_forms.h"
#include "engine/kernels/cast.h"

static const JsonReading BY_HOST = {false}, BY_CAST = {.has_cast_kernel = true};

typedef enum JsonClass { JSON_STRING, JSON_NUMBER, JSON_BOOLEAN } JsonClass;

static JsonClass class_of(ValueType type) {
    if (type_is_exact(type) || type_is_float(type))
        return JSON_NUMBER;
    return type.id == TYPE_BOOL ? JSON_BOOLEAN : JSON_STRING;
}

/* A JSON number has no negative zero. NaN and the infinities are strings, left to the host. */
static void float_as_in_json(KernelOutput *output, const Call *call) {
    const double *in = reals_of(call, 0);
    double *out = output->result.values;
    for (uint32_t i = 0; i < output->count; i++)
        out[i] = in[i] + 0.0;
    for (uint32_t i = 0; i < output->count; i++)
        if (RARELY(!isfinite(in[i])))
            kernel_output_defer(output, i);
}

/* A float's JSON number has the fewest digits that give it back, and so is not quite its value. */
static JsonReading reading_of_number(FieldReading reading, ValueType stored, ValueType type) {
    if (type_is_float(stored))
        return type.id == stored.id ? (JsonReading){false, true, {float_as_in_json}} : BY_HOST;
    /* Longer decimals that differ might become one double, and then compare as equal. */
    if (type_is_float(type))
        return type.id == TYPE_FLOAT8 && (reading == READ_TEXT || stored.precision <= DBL_DIG)
                   ? BY_CAST
                   : BY_HOST;
    /* As text, not even 1.0 is an integer. */
    bool may_fail = reading == READ_TEXT && type_is_integer(type) && stored.scale > 0;
    return !may_fail && cast_exists(stored, type) ? BY_CAST : BY_HOST;
}

JsonReading json_reading_for(FieldReading reading, ValueType stored, ValueType type,
                             TimeZone *zone) {
    if (stored.id == TYPE_JSON || stored.id == TYPE_LONG_DECIMAL)
        return BY_HOST;
    if (reading == READ_VALUE && class_of(stored) != class_of(type))
        return (JsonReading){.is_always_null = !(type_is_float(stored) && type.id == TYPE_TEXT)};
    if (class_of(stored) == JSON_NUMBER && class_of(type) == JSON_NUMBER)
        return reading_of_number(reading, stored, type);
    /* Reading a value's text back gives the value, and that of a time gives its cast. */
    if (class_of(stored) == class_of(type) && cast_exists(stored, type))
        return BY_CAST;
    if (type.id == TYPE_TEXT)
        return (JsonReading){.instead_of_cast = writer_of(stored)};
    return stored.id == TYPE_TEXT ? (JsonReading){.instead_of_cast = reader_of(type, zone)}
                                  : BY_HOST;
}
