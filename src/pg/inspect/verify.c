/*
 * Implements parquet_verify(), which reads every row of a table's files, and reports what breaks a
 * promise of the table or would fail a query.
 *
 * Each file is read by itself in a subtransaction. An error becomes that file's last problem, and
 * the next file is read all the same.
 */
#include "pg/inspect/function_result.h"

#include "executor/executor.h"
#include "utils/lsyscache.h"

#include "pg/host/error_trap.h"
#include "pg/host/host.h"
#include "pg/inspect/promises.h"
#include "pg/inspect/table_family.h"
#include "pg/operator/row_output.h"
#include "pg/scan/misfits.h"
#include "pg/scan/table_reader.h"
#include "pg/store/server_store.h"
#include "pg/table/row_order.h"

/* A file's further misfits are only counted. */
#define MOST_LISTED_MISFITS 1000

typedef struct Verifier {
    FunctionResult *result;
    Table *table;
    FileList files;
    List *promises;
    RowOrder order;
    Promise *sorted; /* NULL unless the table has that option */
    int64_t counters[SCAN_COUNTERS];

    ListedPath *file;
    int64 misfits; /* in that file */
} Verifier;

static void add_problem(const Verifier *verifier, const char *problem, int64 row) {
    MemoryContext caller = MemoryContextSwitchTo(verifier->result->row_context);
    result_add_path(verifier->result, verifier->file ? verifier->file->path : NULL);
    result_add_text(verifier->result, problem);
    result_add_optional(verifier->result, (OptionalInt){row, row != ABSENT});
    MemoryContextSwitchTo(caller);
}

static void add_error(const Verifier *verifier, const ErrorData *error, int64 row) {
    add_problem(verifier,
                error->detail ? psprintf("%s. %s", error->message, error->detail) : error->message,
                row);
}

static void add_misfit(TableReader *reader, int column, uint32_t row, ErrorData *error) {
    Verifier *verifier = reader->misfit_context;
    if (verifier->misfits++ < MOST_LISTED_MISFITS)
        add_error(verifier, misfit_describe(reader, column, row, error),
                  file_batch_row_number(&reader->scan->batch, row));
}

static void note_breach(Promise *promise, int64 row) {
    if (promise->broken_rows++ == 0)
        promise->first_row = row;
}

static void check_row(Verifier *verifier, TupleTableSlot *row, int64 number) {
    ExprContext *evaluation = verifier->table->layout.evaluation;
    RowOrder *order = &verifier->order;
    ListCell *cell;
    ResetExprContext(evaluation);
    evaluation->ecxt_scantuple = row;
    row->tts_tableOid = verifier->table->relation;
    foreach (cell, verifier->promises)
        if (!ExecCheck(((Promise *)lfirst(cell))->check, evaluation))
            note_breach(lfirst(cell), number);
    if (!verifier->sorted)
        return;
    if (order->has_last_row && row_order_compare(order, row, NULL) < 0)
        note_breach(verifier->sorted, number);
    row_order_remember(order, row);
}

static void read_file(void *argument) {
    Verifier *verifier = argument;
    TableReader *reader = reader_create(verifier->table, verifier->counters);
    MemoryContextSetParent(reader->context, CurrentMemoryContext);
    reader->on_misfit = add_misfit;
    reader->misfit_context = verifier;
    reader_begin_pass(reader, (Quals){0}, NO_PARAMETERS);
    const FileBatch *batch = &reader_start(reader, (FileList){verifier->file, 1}, NULL)->batch;
    RowOutput *output = row_output_create(&reader->input, NULL, reader->context);
    for (TupleTableSlot *row; (row = row_output_next(output));)
        check_row(verifier, row,
                  file_batch_row_number(batch, output->block_first + output->next_in_block - 1));
}

static void add_breaches(const Verifier *verifier, Promise *promise) {
    if (promise->broken_rows > 0)
        add_problem(verifier,
                    psprintf(INT64_FORMAT " %s %s", promise->broken_rows,
                             promise->broken_rows == 1 ? "row breaks" : "rows break",
                             promise->name),
                    promise->first_row);
    promise->broken_rows = 0;
}

static void verify_file(Verifier *verifier, ListedPath *file) {
    Arena *arena = arena_create(arena_of(CurrentMemoryContext), "parquet_fdw verified file");
    MemoryContext caller = MemoryContextSwitchTo(context_of(arena));
    ListCell *cell;
    verifier->file = file;
    verifier->misfits = 0;
    verifier->order.has_last_row &= verifier->table->options.files_in_order;
    const ErrorData *error = trap_error_in_subtransaction(read_file, verifier);
    if (verifier->misfits > MOST_LISTED_MISFITS)
        add_problem(verifier,
                    psprintf(INT64_FORMAT " more values do not fit their columns",
                             verifier->misfits - MOST_LISTED_MISFITS),
                    ABSENT);
    foreach (cell, verifier->promises)
        add_breaches(verifier, lfirst(cell));
    if (error)
        add_error(verifier, error, ABSENT);
    MemoryContextSwitchTo(caller);
    arena_destroy(arena);
}

/* The options that let a query overlook a problem are set aside. */
static Table *table_to_verify(Oid relation, EState *estate) {
    Table *table = table_of_relation(relation, store_for_table(relation, InvalidOid),
                                     attributes_of(relation), estate);
    table->options.verify_checksums = true;
    table->options.skip_invalid_files = false;
    table_set_on_error(table, ON_ERROR_SKIP);
    /* Statistics are checked when they are parsed, which a query does for its quals' columns. */
    for (int i = 0; i < table->attribute_count; i++)
        table->columns[i].wants_statistics = true;
    return table;
}

static void prepare(void *argument) {
    Verifier *verifier = argument;
    Table *table = verifier->table;
    const TableOptions *options = &table->options;
    if (options->sorted) {
        verifier->order = row_order_by(table->layout.descriptor,
                                       sorted_attributes(table->relation, options->sorted));
        verifier->sorted =
            promise_named(psprintf("the order of the option sorted '%s'%s", options->sorted,
                                   options->files_in_order ? ", with files_in_order" : ""));
        verifier->promises = lappend(verifier->promises, verifier->sorted);
    }
    verifier->files = file_list_of_table(table->relation, table->store, options);
}

static void add_missing_columns(Verifier *verifier) {
    const Table *table = verifier->table;
    verifier->file = NULL;
    for (int i = 0; table->has_bound_file && i < table->attribute_count; i++)
        if (!table->was_found[i] && table->options.missing_columns == MISSING_WARN)
            add_problem(verifier,
                        psprintf("column \"%s\" of table \"%s\" is not in any file",
                                 table->columns[i].name, get_rel_name(table->relation)),
                        ABSENT);
}

static void verify_table(FunctionResult *result, Oid relation) {
    EState *estate = CreateExecutorState();
    MemoryContext caller = MemoryContextSwitchTo(estate->es_query_cxt);
    Verifier verifier = {result, table_to_verify(relation, estate),
                         .promises = promises_of(relation, estate)};
    const ErrorData *error = trap_error_in_subtransaction(prepare, &verifier);
    if (error)
        add_problem(
            &verifier,
            psprintf("table \"%s\" cannot be read: %s", get_rel_name(relation), error->message),
            ABSENT);
    FileSample all = file_sample_of(&verifier.files, verifier.table->store, verifier.files.count);
    for (int i = 0; i < verifier.files.count; i++)
        verify_file(&verifier, &verifier.files.files[file_sample_visit(&all, i)]);
    add_missing_columns(&verifier);
    MemoryContextSwitchTo(caller);
    FreeExecutorState(estate);
}

SQL_FUNCTION(parquet_verify);
Datum parquet_verify(PG_FUNCTION_ARGS) {
    List *tables = parquet_tables_under(PG_GETARG_OID(0));
    FunctionResult result = result_start_rows(fcinfo);
    ListCell *cell;
    MemoryContextSwitchTo(context_of(result.arena));
    foreach (cell, tables)
        verify_table(&result, lfirst_oid(cell));
    return result_finish(&result);
}
