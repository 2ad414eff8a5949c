/*
 * Builds trees of JsonbValue in memory, without going through text. Scalars come out as to_jsonb()
 * would give them.
 */
#ifndef FDW_JSON_VALUE_H
#define FDW_JSON_VALUE_H

#include "pg/host/compat.h"

#include "utils/jsonb.h"

#include "engine/functions/function.h"

static inline JsonbValue json_null(void) {
    return (JsonbValue){.type = jbvNull};
}

/* `text` is in the database's encoding, and is not copied. */
JsonbValue json_string(Bytes text);

/* Converts a Datum, whose SQL type is the one that corresponds to `type`. */
JsonbValue json_of_datum(TypeId type, Datum value, Scratch *memory);

/* A FunctionKernel that gives what ->> makes of the JSON values of doubles. */
void json_text_of_doubles(KernelOutput *output, const Call *call);

/* A growing array or object. */
typedef struct JsonItems {
    void *items;
    int count, capacity;
    Scratch *memory;
} JsonItems;

void json_add_element(JsonItems *array, JsonbValue element);
void json_add_pair(JsonItems *object, JsonbValue key, JsonbValue value);
JsonbValue json_finish_array(const JsonItems *array);

/* Sorts the pairs as jsonb requires. Of pairs with equal keys, the last one stays. */
JsonbValue json_finish_object(JsonItems *object);

/* Turns any value into a key: a string stays as it is, and anything else becomes its JSON text. */
JsonbValue json_key(JsonbValue value);

#endif
