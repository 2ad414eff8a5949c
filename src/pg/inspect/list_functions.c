/* Implements parquet_files() and parquet_table_files(), which give a row for each file. */
#include "pg/inspect/function_result.h"

#include "foreign/foreign.h"
#include "utils/timestamp.h"

#include "base/calendar.h"
#include "pg/host/error_trap.h"
#include "pg/host/host.h"
#include "pg/inspect/table_family.h"
#include "pg/store/server_store.h"
#include "pg/table/file_list.h"

/* Each pointer stays NULL if the file does not get that far. */
typedef struct Examination {
    Store *store;
    const ListedPath *listed;
    Arena *arena;
    Source *source;
    const Footer *footer;
} Examination;

static void examine(void *argument) {
    Examination *file = argument;
    file->source = store_open(file->store, file->listed, file->arena);
    file->footer = store_read_footer(file->store, file->source, (ColumnChoice){0});
}

static void add_file(FunctionResult *result, Store *store, const ListedPath *listed) {
    Examination file = {store, listed, arena_create(result->arena, "parquet_fdw file")};
    MemoryContext caller = MemoryContextSwitchTo(result->row_context);
    const ErrorData *error = trap_error_in_subtransaction(examine, &file);
    int64 modified = file.source ? file.source->modified : listed->object.modified;
    result_add_path(result, listed->path);
    result_add_optional(
        result, file.source ? (OptionalInt){file.source->size, true}
                            : (OptionalInt){listed->object.size, listed->object.tag != NULL});
    result_add_optional(result, (OptionalInt){modified - MICROS_FROM_1970_TO_2000, modified != 0});
    result_add_optional(
        result, (OptionalInt){file.footer ? file.footer->row_count : 0, file.footer != NULL});
    result_add_text(result, error ? error->message : NULL);
    MemoryContextSwitchTo(caller);
    arena_destroy(file.arena);
}

static void add_files(FunctionResult *result, Oid relation, Store *store,
                      const TableOptions *options) {
    FileList files = file_list_of_table(relation, store, options);
    FileSample all = file_sample_of(&files, store, files.count);
    for (int i = 0; i < files.count; i++)
        add_file(result, store, &files.files[file_sample_visit(&all, i)]);
}

SQL_FUNCTION(parquet_files);
Datum parquet_files(PG_FUNCTION_ARGS) {
    FunctionResult result = result_start_for_files(fcinfo);
    TableOptions options = table_options_from(NIL);
    options.filename = result.path;
    if (result.path)
        add_files(&result, InvalidOid, result.store, &options);
    return result_finish(&result);
}

SQL_FUNCTION(parquet_table_files);
Datum parquet_table_files(PG_FUNCTION_ARGS) {
    List *tables = parquet_tables_under(PG_GETARG_OID(0));
    FunctionResult result = result_start_rows(fcinfo);
    ListCell *cell;
    foreach (cell, tables) {
        Oid table = lfirst_oid(cell);
        Arena *arena = arena_create(result.arena, "parquet_fdw table");
        MemoryContextSwitchTo(context_of(arena));
        TableOptions options = table_options_from(GetForeignTable(table)->options);
        add_files(&result, table, store_for_table(table, InvalidOid), &options);
        MemoryContextSwitchTo(result.row_context);
        arena_destroy(arena);
    }
    return result_finish(&result);
}
