/* The writer's loops load and store whole words, which only the sanitizers can check. */
#include "check.h"
#include "engine/kernels/compare.h"
#include "file_scan.h"
#include "parquet/write/file_writer.h"
#include "parquet/write/new_schema.h"

#define SOUGHT 3

enum { NUMBER, FLAG, REAL, WIDE, TEXT, LISTED, LEAVES };

typedef struct MemorySink {
    Sink sink;
    ByteBuffer bytes;
} MemorySink;

static void keep(Sink *sink, Bytes bytes) {
    buffer_append(&((MemorySink *)sink)->bytes, bytes.data, bytes.size);
}

static Schema schema_of_all_kinds(Arena *arena) {
    NewSchema schema = new_schema_in(arena);
    new_schema_add_leaf(&schema, bytes_of_string("number"), (StoredType){PHYSICAL_INT64});
    new_schema_add_leaf(&schema, bytes_of_string("flag"), (StoredType){PHYSICAL_BOOLEAN});
    new_schema_add_leaf(&schema, bytes_of_string("real"), (StoredType){PHYSICAL_FLOAT});
    new_schema_add_leaf(&schema, bytes_of_string("wide"), stored_decimal(20, 0));
    new_schema_add_leaf(&schema, bytes_of_string("text"),
                        (StoredType){PHYSICAL_BYTE_ARRAY, {LOGICAL_STRING}});
    new_schema_open_list(&schema, bytes_of_string("listed"));
    new_schema_add_leaf(&schema, bytes_of_string(LIST_ELEMENT_NAME), (StoredType){PHYSICAL_INT32});
    new_schema_close(&schema);
    return new_schema_finish(&schema);
}

static void add_row(FileWriter *file, int64_t number) {
    ColumnWriter *columns = file->columns;
    uint8_t wide[9] = {[8] = (uint8_t)number}, text[100];
    memset(text, 'a' + (int)(number % 26), sizeof text);
    column_add_fixed(&columns[NUMBER], 0, &number, sizeof number);
    column_add_fixed(&columns[FLAG], 0, &(uint8_t){number % 2}, 1);
    column_add_fixed(&columns[REAL], 0, &(float){(float)number}, sizeof(float));
    column_add_fixed(&columns[WIDE], 0, wide, sizeof wide);
    column_add_bytes(&columns[TEXT], 0, (Bytes){text, (size_t)number % sizeof text});
    for (int i = 0; i < number % 3; i++)
        column_add_fixed(&columns[LISTED], i > 0, &(int32_t){(int32_t)number}, sizeof(int32_t));
    if (number % 3 == 0)
        column_add_null(&columns[LISTED], 0, 1);
}

TEST(a_written_file_is_read_and_filtered) {
    static const Codec codecs[] = {CODEC_UNCOMPRESSED, CODEC_SNAPPY, CODEC_GZIP, CODEC_ZSTD};
    Arena *arena = test_memory->arena;
    bool has_bloom_filter[LEAVES] = {true, true, true, true, true, true};
    for (int round = 0; round < 24; round++) {
        FileRecipe recipe = {schema_of_all_kinds(arena), has_bloom_filter,
                             page_writer_create(codecs[round % 4], 0, arena)};
        MemorySink out = {{"test", keep}, buffer_in(arena)};
        FileWriter *file = file_writer_create(&recipe, &out.sink, arena);
        int64_t rows = round < 21 ? round * round : 2 * PAGE_ROWS + round, matches = 0, number = 0;
        for (int64_t row = 0; row < rows; row++) {
            if (test_random() % (round % 2 ? 1 : 30) == 0)
                number = (int64_t)(test_random() % ((uint64_t)1 << round));
            bool is_null = round % 3 == 0 && test_random() % 4 == 0;
            for (int leaf = 0; is_null && leaf < LEAVES; leaf++)
                column_add_null(&file->columns[leaf], 0, 0);
            if (!is_null)
                add_row(file, number);
            matches += !is_null && number == SOUGHT;
            file_writer_end_row(file);
            if (row == 100)
                file_writer_end_group(file);
        }
        file_writer_finish(file);
        Bytes bytes = {out.bytes.data, out.bytes.size};
        CHECK(scan_file(bytes, (ScanRequest){0}, arena) == rows);
        CHECK(scan_file(bytes, (ScanRequest){NUMBER, COMPARE_EQUAL, SOUGHT}, arena) == matches);
    }
}
