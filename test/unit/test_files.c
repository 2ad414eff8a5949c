/* Whole files through the scan, sound and damaged, where the sanitizers can watch. */
#include "check.h"
#include "file_scan.h"
#include "storage/local/local_file.h"

/*
 * Reads every column of the rows in which the first one, an integer, is at least `lowest`. For an
 * odd number, the file is remote.
 */
static int64_t count_rows(Bytes bytes, int64_t lowest, Arena *arena) {
    return scan_file(
        bytes,
        (ScanRequest){0, COMPARE_AT_LEAST, lowest, .remote_buffer_bytes = lowest % 2 ? 20000 : 0},
        arena);
}

static void read_some_rows(Bytes bytes, Arena *arena) {
    count_rows(bytes, (int64_t)(test_random() % 600), arena);
}

static void check_file(const char *path, int64_t rows) {
    Source *source = local_file_open(path, test_memory->arena);
    size_t size = (size_t)source->size;
    uint8_t *bytes = arena_alloc(test_memory->arena, size);
    source_read(source, 0, size, bytes);
    CHECK(count_rows((Bytes){bytes, size}, 1, test_memory->arena) == rows);
    CHECK(count_rows((Bytes){bytes, size}, rows - 9, test_memory->arena) == 10);
    CHECK(count_rows((Bytes){bytes, size}, rows - 10, test_memory->arena) == 11);

    int refusals = 0;
    for (int trial = 0; trial < 1000; trial++) {
        size_t reach = trial % 2 ? size : load_u32(bytes + size - 8) + 8,
               at = size - 1 - test_random() % reach;
        uint8_t original = bytes[at];
        bytes[at] = trial % 3 ? (uint8_t)test_random() : original ^ 1 << test_random() % 8;
        refusals += !succeeds(read_some_rows, (Bytes){bytes, size});
        bytes[at] = original;
    }
    CHECK(refusals > 50);
}

TEST(files_of_other_writers) {
    check_file("test/data/writers/polars_small_pages.parquet", 1500);
    check_file("test/data/writers/duckdb_v2_zstd.parquet", 1500);
    check_file("test/data/writers/spark_legacy_lz4.parquet", 1500);
}

/* Without compression, damage reaches the decoders. */
TEST(uncompressed_files) {
    check_file("test/data/dictionary_pages.parquet", 600);
    check_file("test/data/delta_pages.parquet", 600);
}
