#include "pg/values/json_value.h"

#include <math.h>

#include "catalog/pg_type.h"
#include "common/shortest_dec.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/json.h"
#include "utils/memutils.h"

#include "pg/values/numeric.h"
#include "pg/values/types.h"

JsonbValue json_string(Bytes text) {
    if (text.size > JENTRY_OFFLENMASK)
        ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
                errmsg("string is too long for jsonb"));
    return (JsonbValue){jbvString, {.string = {(int)text.size, (char *)text.data}}};
}

static JsonbValue json_number(Datum numeric) {
    return (JsonbValue){jbvNumeric, {.numeric = (Numeric)DatumGetPointer(numeric)}};
}

static JsonbValue json_of_float(double value, bool is_single, Scratch *memory) {
    char text[DOUBLE_SHORTEST_DECIMAL_LEN];
    if (!isfinite(value))
        return json_string(bytes_of_string(isnan(value) ? "NaN"
                                           : value > 0  ? "Infinity"
                                                        : "-Infinity"));
    if (is_single)
        float_to_shortest_decimal_buf((float)value, text);
    else
        double_to_shortest_decimal_buf(value, text);

    /* Without an exponent there are at most 17 significant digits, which fit in an int64. */
    int64 digits = 0;
    int scale = 0;
    bool is_fraction = false;
    for (const char *at = text + (text[0] == '-'); *at; at++) {
        if (*at == 'e')
            return json_number(DirectFunctionCall3(numeric_in, CStringGetDatum(text),
                                                   ObjectIdGetDatum(InvalidOid),
                                                   Int32GetDatum(-1)));
        scale += is_fraction;
        if (*at == '.')
            is_fraction = true;
        else
            digits = digits * 10 + (*at - '0');
    }
    return json_number(numeric_write(text[0] == '-' ? -digits : digits, scale,
                                     scratch_alloc(memory, NUMERIC_ROOM)));
}

/* A JSON number is written without an exponent, and has no negative zero. */
void json_text_of_doubles(KernelOutput *output, const Call *call) {
    for (uint32_t i = 0; i < output->count; i++) {
        char text[DOUBLE_SHORTEST_DECIMAL_LEN];
        size_t size = (size_t)double_to_shortest_decimal_bufn(reals_of(call, 0)[i] + 0.0, text);
        if (memchr(text, 'e', size))
            defer_text(output, i);
        else
            memcpy(make_text(output, i, size), text, size);
    }
}

/* Unpacks parsed jsonb into a tree, because a tree may not hold serialised containers. */
static JsonbValue json_of_container(JsonbContainer *container, Scratch *memory) {
    JsonItems items = {.memory = memory};
    JsonbIterator *iterator = JsonbIteratorInit(container);
    JsonbValue key = json_null(), value;
    check_stack_depth();
    for (JsonbIteratorToken token;
         (token = JsonbIteratorNext(&iterator, &value, true)) != WJB_DONE;) {
        if (token == WJB_KEY)
            key = value;
        if (token != WJB_ELEM && token != WJB_VALUE)
            continue;
        if (JsonContainerIsScalar(container))
            return value;
        if (value.type == jbvBinary)
            value = json_of_container(value.val.binary.data, memory);
        if (token == WJB_ELEM)
            json_add_element(&items, value);
        else
            json_add_pair(&items, key, value);
    }
    return JsonContainerIsObject(container) ? json_finish_object(&items)
                                            : json_finish_array(&items);
}

static JsonbValue json_of_output(PGFunction output, Datum value) {
    return json_string(bytes_of_string(DatumGetCString(DirectFunctionCall1(output, value))));
}

JsonbValue json_of_datum(TypeId type, Datum value, Scratch *memory) {
    switch (type) {
    case TYPE_BOOL:
        return (JsonbValue){jbvBool, {.boolean = DatumGetBool(value)}};
    case TYPE_INT2:
    case TYPE_INT4:
    case TYPE_INT8:
        return json_number(
            numeric_write(DatumGetInt64(value), 0, scratch_alloc(memory, NUMERIC_ROOM)));
    case TYPE_FLOAT4:
        return json_of_float(DatumGetFloat4(value), true, memory);
    case TYPE_FLOAT8:
        return json_of_float(DatumGetFloat8(value), false, memory);
    case TYPE_DECIMAL:
    case TYPE_LONG_DECIMAL:
        return json_number(value);
    case TYPE_TEXT:
        return json_string((Bytes){(const uint8_t *)VARDATA_ANY(DatumGetPointer(value)),
                                   VARSIZE_ANY_EXHDR(DatumGetPointer(value))});
    case TYPE_BYTEA:
        return json_of_output(byteaout, value);
    case TYPE_UUID:
        return json_of_output(uuid_out, value);
    case TYPE_INTERVAL:
        return json_of_output(interval_out, value);
    case TYPE_JSON:
        return json_of_container(&DatumGetJsonbP(value)->root, memory);
    default:
        return json_string(
            bytes_of_string(JsonEncodeDateTime(NULL, value, sql_type_of(type_of(type)).id, NULL)));
    }
}

static void *add_item(JsonItems *items, size_t size) {
    if (items->count == items->capacity) {
        CHECK_FOR_INTERRUPTS();
        if (items->count > (int)(MaxAllocSize / size / 2))
            ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
                    errmsg("value has too many elements for jsonb"));
        items->capacity = Max(2 * items->capacity, 4);
        void *grown = scratch_alloc(items->memory, items->capacity * size);
        items->items = items->count ? memcpy(grown, items->items, items->count * size) : grown;
    }
    return (char *)items->items + items->count++ * size;
}

void json_add_element(JsonItems *array, JsonbValue element) {
    *(JsonbValue *)add_item(array, sizeof element) = element;
}

void json_add_pair(JsonItems *object, JsonbValue key, JsonbValue value) {
    uint32 order = (uint32)object->count;
    *(JsonbPair *)add_item(object, sizeof(JsonbPair)) = (JsonbPair){key, value, order};
}

JsonbValue json_finish_array(const JsonItems *array) {
    return (JsonbValue){jbvArray, {.array = {array->count, array->items, false}}};
}

/* jsonb sorts keys by length, and then by bytes. */
static int compare_keys(const JsonbPair *a, const JsonbPair *b) {
    int size = a->key.val.string.len;
    return size != b->key.val.string.len
               ? size - b->key.val.string.len
               : memcmp(a->key.val.string.val, b->key.val.string.val, size);
}

static int order_pairs(const void *a, const void *b) {
    int order = compare_keys(a, b);
    return order ? order : THREE_WAY(((const JsonbPair *)a)->order, ((const JsonbPair *)b)->order);
}

JsonbValue json_finish_object(JsonItems *object) {
    JsonbPair *pairs = object->items;
    int sorted = Min(object->count, 1);
    while (sorted < object->count && compare_keys(&pairs[sorted - 1], &pairs[sorted]) < 0)
        sorted++;
    if (sorted < object->count) {
        qsort(pairs, object->count, sizeof *pairs, order_pairs);
        sorted = 0;
        for (int i = 0; i < object->count; i++)
            if (i + 1 == object->count || compare_keys(&pairs[i], &pairs[i + 1]) != 0)
                pairs[sorted++] = pairs[i];
    }
    return (JsonbValue){jbvObject, {.object = {sorted, pairs}}};
}

JsonbValue json_key(JsonbValue value) {
    if (value.type == jbvString)
        return value;
    return json_string(bytes_of_string(JsonbToCString(NULL, &JsonbValueToJsonb(&value)->root, 0)));
}
