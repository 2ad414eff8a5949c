/* Whole files through the scan, sound and damaged, where the sanitizers can watch. */
#include "check.h"
#include "engine/expr_builder.h"
#include "engine/scan.h"
#include "storage/local_file.h"

#define MOST_COLUMNS 16

typedef struct FileInMemory {
    Source source;
    const uint8_t *bytes;
    OpenFile opened;
} FileInMemory;

static void read_from_memory(Source *source, int64_t offset, size_t size, uint8_t *to) {
    memcpy(to, ((FileInMemory *)source)->bytes + offset, size);
}

static void choose_all(void *context, Schema *schema, uint8_t *wants) {
    want_column(wants, schema->nodes, WANT_STATISTICS);
}

static bool always(void *host, int file) {
    return true;
}

static OpenFile opened_file(void *host, int file, Arena *arena) {
    return ((FileInMemory *)host)->opened;
}

static int bind_columns(const Footer *footer, ColumnBinding *bindings, ValueType *types) {
    int count = 0;
    FOR_EACH_CHILD (node, footer->schema.nodes) {
        if (count == MOST_COLUMNS || node->leaf_count == 0)
            continue;
        Conversion conversion = node_is_scalar(node)
                                    ? conversion_for(footer, node, TYPE_OPAQUE, (TextRules){true})
                                    : (Conversion){0};
        bindings[count] = (ColumnBinding){
            node_is_scalar(node) ? BOUND_TO_LEAF : BOUND_TO_NESTED, node, conversion,
            node_is_scalar(node) && conversion.type.id < TYPE_JSON, true};
        types[count++] = conversion.type;
    }
    return count;
}

static void read_batch(Batch *batch) {
    for (int i = 0; i < batch->column_count; i++) {
        const int64_t *records = batch_column(batch, i)->natural.values;
        BatchColumn *column = &batch->columns[i];
        if (column->binding->kind != BOUND_TO_NESTED)
            continue;
        Shape shape = shape_of(column->binding->node, &batch->scratch, column->assembly.place);
        for (uint32_t row = 0; row < batch->rows.count; row++) {
            assembly_start_row(&column->assembly, (uint32_t)records[row]);
            assembly_skip(&column->assembly, &shape);
            assembly_finish_row(&column->assembly);
        }
    }
}

/* Reads every column of the rows in which the first one, an integer, is at least `lowest`. */
static int64_t count_rows(Bytes bytes, int64_t lowest, Arena *arena) {
    FileInMemory file = {{arena, "test", (int64_t)bytes.size, 1, .read = read_from_memory},
                         bytes.data};
    ColumnBinding bindings[MOST_COLUMNS];
    ValueType types[MOST_COLUMNS];
    int64_t counters[SCAN_COUNTERS] = {0}, rows = 0;
    file.opened = (OpenFile){
        &file.source, footer_read(&file.source, (ColumnChoice){choose_all}, arena), bindings};
    int count = bind_columns(file.opened.footer, bindings, types);
    if (count == 0 || !type_is_integer(types[0]))
        return 0;

    Scratch memory = scratch_in(arena);
    ExprBuilder builder = {&memory};
    BatchExpr *qual =
        build_comparison(&builder, COMPARE_AT_LEAST, expr_column(0, types[0], &memory),
                         build_integer(&builder, TYPE_INT8, lowest));
    Filter filter = {expr_create(EXPR_SETTLED, qual->type, &qual, 1, &memory), true};
    WorkQueue *queue = arena_alloc(arena, work_queue_size(1));
    work_queue_init(queue, 1, false);
    BatchScan *scan = scan_create(
        &(ScanSetup){types, count, NULL, true, false, 0, counters, &file, always, opened_file},
        arena);
    scan_start(scan, &(ScanQuery){filters_create(&filter, 1, &memory), true, true}, queue);
    for (; scan_next(scan); rows += scan->batch.rows.count)
        read_batch(&scan->batch);
    return rows;
}

static bool is_refused(Bytes bytes, int64_t lowest) {
    jmp_buf refusal, *outer = failure_target;
    Arena *arena = arena_create(test_memory->arena, "damaged file");
    volatile bool has_failed = true;
    failure_target = &refusal;
    if (setjmp(refusal) == 0)
        has_failed = count_rows(bytes, lowest, arena) < 0;
    failure_target = outer;
    arena_destroy(arena);
    return has_failed;
}

static void check_file(const char *path, int64_t rows) {
    Source *source = local_file_open(path, test_memory->arena);
    size_t size = (size_t)source->size;
    uint8_t *bytes = arena_alloc(test_memory->arena, size);
    source_read(source, 0, size, bytes);
    CHECK(count_rows((Bytes){bytes, size}, 1, test_memory->arena) == rows);
    CHECK(count_rows((Bytes){bytes, size}, rows - 9, test_memory->arena) == 10);

    int refusals = 0;
    for (int trial = 0; trial < 1000; trial++) {
        size_t reach = trial % 2 ? size : load_u32(bytes + size - 8) + 8,
               at = size - 1 - test_random() % reach;
        uint8_t original = bytes[at];
        bytes[at] = trial % 3 ? (uint8_t)test_random() : original ^ 1 << test_random() % 8;
        refusals += is_refused((Bytes){bytes, size}, (int64_t)(test_random() % (uint64_t)rows));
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
