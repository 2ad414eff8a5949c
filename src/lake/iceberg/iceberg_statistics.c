#include "lake/iceberg/iceberg_statistics.h"

#include <math.h>

#include "lake/snapshot/plain_values.h"

typedef enum Statistic {
    VALUE_COUNT,
    NULL_COUNT,
    NAN_COUNT,
    LOWER_BOUND,
    UPPER_BOUND,
    STATISTICS
} Statistic;

static const char *const MAPS[] = {"value_counts", "null_value_counts", "nan_value_counts",
                                   "lower_bounds", "upper_bounds"};

static const Bytes NO_BOUND;

/* Avro's maps have only strings as keys, so these are arrays of pairs. Returns a pair's value. */
static const Tree *split_pair(const Tree *pair, int64_t *field_id) {
    const Tree *key = tree_first(pair);
    if (!key || key->kind != TREE_INTEGER)
        return NULL;
    *field_id = key->integer;
    return key->next;
}

const Tree *statistic_of(const Tree *data_file, const char *map, int64_t field_id) {
    FOR_EACH_IN_TREE (pair, tree_find(data_file, bytes_of_string(map))) {
        int64_t id;
        const Tree *value = split_pair(pair, &id);
        if (value && id == field_id)
            return value;
    }
    return NULL;
}

static void put_varint(ByteBuffer *out, uint64_t number) {
    for (; number >= 0x80; number >>= 7)
        *BUFFER_PUSH(out, uint8_t) = (uint8_t)(number | 0x80);
    *BUFFER_PUSH(out, uint8_t) = (uint8_t)number;
}

void iceberg_pack_statistics(const Tree *data_file, ByteBuffer *out) {
    for (Statistic kind = 0; kind < STATISTICS; kind++) {
        FOR_EACH_IN_TREE (pair, tree_find(data_file, bytes_of_string(MAPS[kind]))) {
            int64_t id;
            const Tree *value = split_pair(pair, &id);
            if (!value || value->kind != (kind >= LOWER_BOUND ? TREE_STRING : TREE_INTEGER))
                continue;
            *BUFFER_PUSH(out, uint8_t) = (uint8_t)kind;
            put_varint(out, (uint64_t)id);
            put_varint(out, kind >= LOWER_BOUND ? value->bytes.size : (uint64_t)value->integer);
            if (kind >= LOWER_BOUND)
                buffer_append(out, value->bytes.data, value->bytes.size);
        }
    }
}

/*
 * A bound keeps the width that its field had when it was written. An upper one may have come from
 * Delta Lake, which cuts a timestamp to milliseconds, and a text without raising its last
 * character. Writers disagree on the order of UUIDs.
 */
static Bytes bound_of(const SchemaNode *field, Bytes stored, bool is_upper, Scratch *memory) {
    LogicalKind kind = field->meaning.kind;
    Int128 number;
    if (leaf_is_float(field)) {
        double real = stored.size == sizeof(float)    ? load_float(stored.data)
                      : stored.size == sizeof(double) ? load_double(stored.data)
                                                      : NAN;
        return isnan(real) || stored.size > leaf_width(field) ? NO_BOUND
                                                              : plain_of_real(field, real, memory);
    }
    if (field->physical == PHYSICAL_BOOLEAN)
        return stored.size == 1 ? plain_of_integer(field, *stored.data != 0, memory) : NO_BOUND;
    if (kind == LOGICAL_STRING)
        return is_upper ? bound_above_prefix(stored, memory) : stored;
    if (!integer_of_plain(field, stored, &number))
        return field->physical == PHYSICAL_BYTE_ARRAY && kind == LOGICAL_NONE ? stored : NO_BOUND;
    if (kind == LOGICAL_TIMESTAMP) {
        int64_t in_second = units_in_second(field->meaning.unit);
        number *= stored.size == sizeof(int32_t) ? 86400 * in_second : 1;
        number += is_upper ? in_second / 1000 - 1 : 0;
    }
    return plain_of_integer(field, number, memory);
}

void iceberg_read_statistics(const DataFile *file, const SchemaNode *field, Statistics *statistics,
                             Scratch *scratch) {
    int64_t *const counts[] = {&statistics->value_count, &statistics->null_count,
                               &statistics->nan_count};
    for (const uint8_t *at = file->statistics.data, *end = at + file->statistics.size; at < end;) {
        Statistic kind = *at++;
        uint64_t id = 0, number = 0;
        read_varint(&at, end, &id);
        read_varint(&at, end, &number);
        if (id == (uint64_t)field->field_id && kind < LOWER_BOUND)
            *counts[kind] = (int64_t)number;
        else if (id == (uint64_t)field->field_id)
            *(kind == UPPER_BOUND ? &statistics->max : &statistics->min) =
                bound_of(field, (Bytes){at, number}, kind == UPPER_BOUND, &file->snapshot->memory);
        at += kind >= LOWER_BOUND ? number : 0;
    }
    /* Iceberg's Java library may not count the rows in which a struct above the field is NULL. */
    if (field->depth > 1)
        statistics->null_count = ABSENT;
}
