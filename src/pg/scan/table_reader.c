#include "pg/scan/table_reader.h"

#include "executor/nodeHash.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "lake/deletes/deleted_rows.h"
#include "pg/host/host.h"
#include "pg/host/settings.h"
#include "pg/scan/misfits.h"
#include "pg/scan/path_filter.h"
#include "pg/store/invalid_files.h"

/* The keys of one file of equality deletes must fit in this, or in a hash table's usual limit. */
#define LEAST_DELETE_MEMORY (64 << 20)

static DatumRule rule_for(BatchInput *input, int column) {
    const TableReader *reader = (TableReader *)input;
    const ColumnMaker *maker = reader_maker(reader, column);
    bool is_constant = reader->scan->batch.columns[column].binding->kind == BOUND_TO_CONSTANT;
    return (DatumRule){is_constant ? &maker->constant : NULL,
                       maker->nested || maker->leaf.has_constraints};
}

static Datum make_value(const TableReader *reader, int column, const ColumnVectors *vectors,
                        uint32_t row, bool *is_null, Scratch *memory) {
    const ColumnMaker *maker = reader_maker(reader, column);
    const TableColumn *declared = &reader->table->columns[column];
    uint32_t position = vector_position(&vectors->typed, row);
    if (!maker->nested)
        return leaf_maker_make(&maker->leaf, vectors, position, is_null, memory);
    /* The leaves still have a nested value that screening has made NULL. */
    *is_null = declared->is_screened && !declared->null_refusal &&
               vector_flag(&vectors->natural, position) == FLAG_NULL;
    return *is_null ? 0
                    : nested_maker_make(maker->nested, &reader->scan->batch, column, row, is_null,
                                        memory);
}

/* Makes a Datum that kernels cannot. An error is thrown again with the place of its value. */
static Datum make_datum(BatchInput *input, int column, uint32_t row, bool *is_null,
                        Scratch *memory) {
    TableReader *reader = (TableReader *)input;
    ColumnVectors vectors = file_batch_column(&reader->scan->batch, column);
    if (reader->is_screening)
        return make_value(reader, column, &vectors, row, is_null, memory);
    MemoryContext context = CurrentMemoryContext;
    volatile Datum value = 0;
    PG_TRY();
    { value = make_value(reader, column, &vectors, row, is_null, memory); }
    PG_CATCH();
    {
        MemoryContextSwitchTo(context);
        ErrorData *error = CopyErrorData();
        FlushErrorState();
        ReThrowError(misfit_describe(reader, column, row, error));
    }
    PG_END_TRY();
    return value;
}

TableReader *reader_create(Table *table, int64_t *counters) {
    MemoryContext context =
        AllocSetContextCreate(table->context, "parquet_fdw reader", ALLOCSET_SMALL_SIZES);
    TableReader *reader = MemoryContextAlloc(context, sizeof *reader);
    *reader = (TableReader){
        {&table->layout, rule_for, make_datum}, table, counters, context, .buffer_shares = 1,
        .reports_omissions = counters != NULL};
    if (counters) {
        table->store->traffic = (Traffic){&counters[COUNT_REQUESTS], &counters[COUNT_BYTES_READ],
                                          &counters[COUNT_RETRIES], &counters[COUNT_WAIT_MICROS]};
        reader->input.values_by_host = &counters[COUNT_VALUES_BY_HOST];
    }
    return reader;
}

ScanPass *reader_begin_pass(TableReader *reader, Quals quals, KnownParameters known) {
    if (reader->scan)
        scan_finish_piece(reader->scan);
    if (reader->pass)
        MemoryContextDelete(reader->pass->base.context);
    reader->pass = NULL;
    return reader->pass =
               scan_pass_create(reader->table, &reader->input, quals, known, reader->context);
}

static bool file_may_match(void *argument, int file) {
    const TableReader *reader = argument;
    const ScanPass *pass = reader->pass;
    return (!pass->file_may_matter || pass->file_may_matter(pass->file_context, file)) &&
           path_may_match(pass, &reader->files.files[file]);
}

static void report_invalid_file(TableReader *reader, int file, const ErrorData *defect) {
    const char *path = reader->files.files[file].path;
    if (!omissions_add(&reader->table->omissions, path, ABSENT, ABSENT) ||
        atomic_exchange(&reader->scan->claims.queue->files[file].was_reported, true))
        return;
    reader->counters[COUNT_INVALID_FILES]++;
    warn_of_skipped_file(defect);
}

static OpenFile open_file(void *argument, int file, Arena *arena) {
    TableReader *reader = argument;
    OpenFile opened =
        file_bind(reader->table, &reader->files.files[file],
                  reader->counters ? &reader->counters[COUNT_BYTES_READ] : NULL, arena);
    const BoundFile *bound = opened.host_part;
    if (bound->defect && reader->counters && reader->reports_omissions)
        report_invalid_file(reader, file, bound->defect);
    opened.may_have_deleted_rows &= reader->counters && !reader->ignores_deletes && !bound->defect;
    if (opened.may_have_deleted_rows)
        deleted_rows_announce(reader->files.files[file].data, &reader->deletes);
    return opened;
}

static RowBitmap read_deleted_rows(void *argument, int file, int64_t row_count, Arena *arena) {
    TableReader *reader = argument;
    return deleted_rows_read(reader->files.files[file].data, row_count, &reader->deletes, arena);
}

static bool announce_file(void *argument, int file) {
    const TableReader *reader = argument;
    return store_announce_file(reader->table->store, &reader->files.files[file]);
}

/* Returns the size up to which a file is loaded whole, instead of range by range. */
static int64 whole_file_limit(const TableReader *reader) {
    if (!reader->counters || reader->table->options.read_mode == READ_RANGE)
        return 0;
    return reader->table->options.read_mode == READ_WHOLE
               ? PG_INT64_MAX
               : (int64)settings.whole_file_limit_kb * 1024;
}

static void create_scan(TableReader *reader) {
    Table *table = reader->table;
    ScanSetup setup = {table->layout.types,
                       table->layout.column_count,
                       &table->layout.zone,
                       table->options.use_statistics && settings.enable_pruning,
                       table->options.verify_checksums,
                       whole_file_limit(reader),
                       reader->counters,
                       reader,
                       file_may_match,
                       open_file,
                       file_list_has_remote(&reader->files)
                           ? Max((int64)settings.remote_buffer_kb * 1024 / reader->buffer_shares, 1)
                           : 0,
                       announce_file,
                       table->options.on_error == ON_ERROR_FAIL ? NULL : misfits_find,
                       table->options.on_error == ON_ERROR_SKIP,
                       read_deleted_rows};
    reader->scan = scan_create(&setup, arena_of(reader->context));
    reader->deletes = (DeleteCache){table->store, Max(get_hash_memory_limit(), LEAST_DELETE_MEMORY),
                                    reader->scan->arena};
    reader->columns_with_statistics = table->columns_with_statistics;
    batch_input_use_arena(&reader->input, reader->scan->arena);
}

FileScan *reader_start(TableReader *reader, FileList files, WorkQueue *queue) {
    ScanQuery *query = &reader->pass->query;
    /*
     * The engine's scan is of no use for another list of files, or if its open file lacks
     * statistics that this pass wants.
     */
    if (files.files != reader->files.files ||
        reader->columns_with_statistics != reader->table->columns_with_statistics)
        reader_release(reader);
    reader->files = files;
    reader->table->has_several_files |= files.count > 1;
    if (!reader->scan)
        create_scan(reader);
    if (!queue) {
        queue = scratch_alloc(&reader->pass->base.memory, work_queue_size(files.count));
        work_queue_init(queue, files.count, 0);
    }
    /* Only rows that have passed every filter may tighten a cutoff. */
    query->settles_filters |= query->cutoff_count > 0;
    query->applies_filters |= query->settles_filters;
    scan_start(reader->scan, query, queue);
    reader->input.source = &reader->scan->source;
    return reader->scan;
}

void reader_release(TableReader *reader) {
    if (!reader->scan)
        return;
    scan_finish_piece(reader->scan);
    arena_destroy(reader->scan->arena);
    reader->scan = NULL;
}
