#include "lake/snapshot/file_statistics.h"

#include "base/calendar.h"
#include "lake/snapshot/plain_values.h"

/* Beyond this many years, months, days or hours, a partition is taken to have no bounds. */
#define MOST_PERIODS 10000000

typedef struct KnownStatistics {
    Statistics statistics;
    bool is_known;
} KnownStatistics;

static bool is_of_field(const DataFile *file, const PartitionValue *value,
                        const SchemaNode *field) {
    return value->transform != TRANSFORM_NONE &&
           value->field == field - file->snapshot->schema.footer.schema.nodes;
}

/* Returns the hours from 1970 to the start of a year, a month, a day or an hour. */
static int64_t start_of_period(Transform transform, int64_t period) {
    if (transform == TRANSFORM_HOUR || transform == TRANSFORM_DAY)
        return transform == TRANSFORM_DAY ? 24 * period : period;
    int64_t months = transform == TRANSFORM_YEAR ? 12 * period : period;
    CivilDate date = {1970 + floor_divide(months, 12), (int)floor_modulo(months, 12) + 1, 1};
    return 24 * (calendar_days_of(date) + DAYS_FROM_1970_TO_2000);
}

static void bound_by_period(const PartitionValue *value, const SchemaNode *field,
                            Statistics *bounds, Scratch *memory) {
    int64_t period = load_i32(value->value.data);
    bool is_date = field->meaning.kind == LOGICAL_DATE && value->transform != TRANSFORM_HOUR;
    if ((!is_date && field->meaning.kind != LOGICAL_TIMESTAMP) || period < -MOST_PERIODS ||
        period > MOST_PERIODS)
        return;
    /* Up to version 0.10, Iceberg put most times before 1970 one period too late. */
    Int128 first = start_of_period(value->transform, period <= 0 ? period - 1 : period),
           end = start_of_period(value->transform, period + 1),
           in_hour = (Int128)3600 * units_in_second(field->meaning.unit);
    bounds->min = plain_of_integer(field, is_date ? first / 24 : first * in_hour, memory);
    bounds->max = plain_of_integer(field, (is_date ? end / 24 : end * in_hour) - 1, memory);
}

static void bound_by_truncation(const PartitionValue *value, const SchemaNode *field,
                                Statistics *bounds, Scratch *memory) {
    Int128 number;
    if (integer_of_plain(field, value->value, &number)) {
        /* Truncating one of the lowest integers wraps round to one of the highest. */
        bool may_have_wrapped = (number > INT32_MAX - value->parameter && number <= INT32_MAX) ||
                                number > INT64_MAX - value->parameter;
        if (may_have_wrapped)
            return;
        bounds->max = plain_of_integer(field, number + value->parameter - 1, memory);
    } else if (field->meaning.kind == LOGICAL_STRING) {
        bounds->max = bound_above_prefix(value->value, memory);
    }
    bounds->min = value->value;
}

static void add_partition_value(const PartitionValue *value, const SchemaNode *field,
                                Statistics *statistics, Scratch *memory) {
    Statistics bounds = {0};
    statistics->null_count = value->value.data ? 0 : statistics->value_count;
    if (!value->value.data || (statistics->min.data && statistics->max.data))
        return;
    if (value->transform == TRANSFORM_TRUNCATE)
        bound_by_truncation(value, field, &bounds, memory);
    else if (value->transform >= TRANSFORM_YEAR)
        bound_by_period(value, field, &bounds, memory);
    statistics->min = statistics->min.data ? statistics->min : bounds.min;
    statistics->max = statistics->max.data ? statistics->max : bounds.max;
}

const Statistics *file_statistics(const DataFile *file, const SchemaNode *field) {
    TableSnapshot *snapshot = file->snapshot;
    KnownStatistics **of_field = &snapshot->statistics[field->first_leaf];
    if (!*of_field)
        *of_field = ARENA_NEW(snapshot->memory.arena, KnownStatistics, snapshot->file_count);
    KnownStatistics *known = &(*of_field)[file - snapshot->files];
    if (known->is_known)
        return &known->statistics;

    Statistics statistics = {.value_count = INT64_MAX, .null_count = ABSENT, .nan_count = ABSENT};
    scratch_reset(&snapshot->scratch);
    if (file->statistics.size > 0)
        snapshot->methods->read_statistics(file, field, &statistics, &snapshot->scratch);
    if (statistics.value_count <= 0 || statistics.null_count < 0 ||
        statistics.null_count > statistics.value_count) {
        statistics.value_count = INT64_MAX;
        statistics.null_count = ABSENT;
    }
    for (int i = 0; i < file->partition->value_count; i++)
        if (is_of_field(file, &file->partition->values[i], field))
            add_partition_value(&file->partition->values[i], field, &statistics, &snapshot->memory);
    *known = (KnownStatistics){statistics, true};
    return &known->statistics;
}

static uint32_t rotated(uint32_t word, int bits) {
    return word << bits | word >> (32 - bits);
}

static uint32_t scrambled(uint32_t word) {
    return rotated(word * 0xcc9e2d51, 15) * 0x1b873593;
}

/* This is the 32-bit MurmurHash3, with a seed of zero, which Iceberg's buckets are defined by. */
static uint32_t murmur_hash(Bytes bytes) {
    uint32_t hash = 0, tail = 0, size = (uint32_t)bytes.size;
    for (; bytes.size >= 4; bytes = bytes_after(bytes, 4))
        hash = rotated(hash ^ scrambled(load_u32(bytes.data)), 13) * 5 + 0xe6546b64;
    memcpy(&tail, bytes.data, bytes.size);
    hash ^= scrambled(tail) ^ size;
    hash = (hash ^ hash >> 16) * 0x85ebca6b;
    hash = (hash ^ hash >> 13) * 0xc2b2ae35;
    return hash ^ hash >> 16;
}

static uint32_t hash_for_bucket(const SchemaNode *field, Bytes value) {
    /* An integer is hashed in eight bytes, and a time in microseconds. */
    if (field->physical == PHYSICAL_INT32 || field->meaning.unit == UNIT_NANOS) {
        int64_t number = field->physical == PHYSICAL_INT32
                             ? load_i32(value.data)
                             : floor_divide(load_i64(value.data), 1000);
        return murmur_hash((Bytes){(const uint8_t *)&number, sizeof number});
    }
    /* A decimal is hashed in the fewest bytes that keep its sign. */
    while (field->meaning.kind == LOGICAL_DECIMAL && value.size > 1 &&
           value.data[0] == (value.data[1] & 0x80 ? 0xff : 0))
        value = bytes_after(value, 1);
    return murmur_hash(value);
}

static const PartitionValue *bucket_of(const DataFile *file, const SchemaNode *field) {
    for (int i = 0; i < file->partition->value_count; i++) {
        const PartitionValue *value = &file->partition->values[i];
        if (value->transform == TRANSFORM_BUCKET && value->value.data &&
            is_of_field(file, value, field))
            return value;
    }
    return NULL;
}

bool file_has_bucket(const DataFile *file, const SchemaNode *field) {
    return bucket_of(file, field) != NULL;
}

bool file_bucket_may_hold(const DataFile *file, const SchemaNode *field, Bytes value) {
    const PartitionValue *bucket = bucket_of(file, field);
    return !bucket || (int32_t)(hash_for_bucket(field, value) & INT32_MAX) % bucket->parameter ==
                          load_i32(bucket->value.data);
}
