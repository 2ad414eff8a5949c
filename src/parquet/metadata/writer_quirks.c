#include "parquet/metadata/writer_quirks.h"

#define EVER INT64_MAX
#define ORDERS_DECIMALS (QUIRK_ORDERS_FIXED_DECIMALS | QUIRK_ORDERS_BINARY_DECIMALS)

/*
 * Each entry applies to the versions in [from, before). A writer that states no version counts as
 * version 0, and so is trusted least.
 */
static const struct {
    const char *name;
    int64_t from, before;
    unsigned quirks;
} KNOWN_WRITERS[] = {
    {"parquet-mr", 0, VERSION(1, 2, 9), QUIRK_SHORT_CHUNK_SIZE},
    {"parquet-mr", 0, VERSION(1, 8, 0), QUIRK_LOW_NULL_COUNT},
    {"parquet-mr", 0, VERSION(1, 10, 0), QUIRK_SIGNED_ORDER_ONLY},
    {"parquet-mr", 0, EVER, QUIRK_UNKNOWN_COUNT_IS_MINUS_ONE | QUIRK_TRUNCATED_FIXED_BOUNDS},
    {"parquet-mr", VERSION(1, 10, 0), EVER, ORDERS_DECIMALS},
    {"parquet-cpp", 0, VERSION(1, 3, 0), QUIRK_SIGNED_ORDER_ONLY},
    {"parquet-cpp", 0, EVER, QUIRK_LOW_NULL_COUNT | QUIRK_V2_ALWAYS_COMPRESSED},
    {"parquet-cpp-arrow", 0, VERSION(6, 0, 0), QUIRK_LOW_NULL_COUNT},
    {"parquet-cpp-arrow", VERSION(4, 0, 0), EVER, ORDERS_DECIMALS},
    {"parquet_fdw", 0, EVER, ORDERS_DECIMALS},
    {"parquet-rs", 0, VERSION(0, 4, 0), QUIRK_NO_ROW_TOTAL},
    {"parquet-rs", 0, EVER, QUIRK_TRUNCATED_FIXED_BOUNDS},
    {"parquet-go", 0, EVER, QUIRK_LOW_NULL_COUNT}, /* the name that arrow-go writes */
    {"Polars", 0, EVER,
     QUIRK_DICTIONARY_NULL_COUNT | QUIRK_NAN_PAGES_UNBOUNDED | QUIRK_UNSIGNED_AS_SIGNED},
    {"Arrow2", 0, EVER, QUIRK_DICTIONARY_NULL_COUNT}, /* the name that Polars wrote at first */
    {"DuckDB", 0, EVER, QUIRK_INFINITE_NANOS},
    {"DuckDB", VERSION(1, 0, 0), EVER, QUIRK_ORDERS_FIXED_DECIMALS},
    {"fastparquet-python", 0, EVER, QUIRK_NOT_A_TIME},
    {"hyparquet", 0, EVER, QUIRK_MAXIMUM_NOT_ROUNDED_UP},
};

int64_t version_number(Bytes text) {
    int64_t parts[3] = {0};
    int part = 0;
    for (size_t i = text.size && text.data[0] == 'v'; i < text.size && part < 3; i++) {
        uint8_t c = text.data[i];
        if (c == '.')
            part++;
        else if (c >= '0' && c <= '9')
            parts[part] = LESSER(parts[part] * 10 + (c - '0'), 99999);
        else
            break;
    }
    return VERSION(parts[0], parts[1], parts[2]);
}

static int64_t stated_version(Bytes created_by) {
    Bytes marker = bytes_of_string(" version ");
    for (; created_by.size; created_by = bytes_after(created_by, 1))
        if (bytes_start_with(created_by, marker))
            return version_number(bytes_after(created_by, marker.size));
    return 0;
}

unsigned writer_quirks(Bytes created_by) {
    Bytes name = {created_by.data, 0};
    while (name.size < created_by.size && name.data[name.size] != ' ')
        name.size++;
    int64_t version = stated_version(created_by);

    unsigned quirks = 0;
    for (int i = 0; i < COUNT_OF(KNOWN_WRITERS); i++)
        if (bytes_equal(name, bytes_of_string(KNOWN_WRITERS[i].name)) &&
            version >= KNOWN_WRITERS[i].from && version < KNOWN_WRITERS[i].before)
            quirks |= KNOWN_WRITERS[i].quirks;
    return quirks;
}
