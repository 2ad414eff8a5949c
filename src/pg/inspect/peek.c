/*
 * Implements parquet_peek(), which shows the first rows of some files as jsonb.
 *
 * Each file is read with the columns and types that inference gives it alone, so the rows show how
 * files differ. It is meant for a first look at dirty data, so it goes on past invalid files and
 * values, and says so.
 */
#include "pg/inspect/function_result.h"

#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/jsonb.h"

#include "base/bytes_map.h"
#include "pg/host/host.h"
#include "pg/inference/column_definitions.h"
#include "pg/operator/row_output.h"
#include "pg/scan/misfits.h"
#include "pg/scan/table_reader.h"
#include "pg/values/json_value.h"

/* So many directories are listed at first. All are listed only if those have too few rows. */
#define FIRST_DIRECTORIES 16

typedef struct Peek {
    FunctionResult result;
    TableOptions options;
    int64 rows_left;
    BytesMap seen_files;
} Peek;

typedef struct PeekedColumn {
    JsonbValue key;
    FmgrInfo to_jsonb;
} PeekedColumn;

static Table *table_of_columns(const Peek *peek, List *columns, const char *path) {
    if (list_length(columns) > PG_INT16_MAX)
        ereport(ERROR, errcode(ERRCODE_TOO_MANY_COLUMNS),
                errmsg("%s has more than %d columns", describe_place(place_of_file(path)),
                       PG_INT16_MAX));
    TupleDesc descriptor = CreateTemplateTupleDesc(list_length(columns));
    List *names = column_names_for(columns, &peek->options, NIL);
    for (int i = 0; i < descriptor->natts; i++) {
        SqlType type = ((InferredColumn *)list_nth(columns, i))->type;
        TupleDescInitEntry(descriptor, (AttrNumber)(i + 1), list_nth(names, i), type.id,
                           type.typmod, 0);
    }
    Table *table = table_of_descriptor(descriptor, peek->result.store);
    for (int i = 0; i < descriptor->natts; i++) {
        const InferredColumn *column = list_nth(columns, i);
        table->columns[i].name_in_file = column->name;
        table->columns[i].place_in_file = column->needs_place ? column->place : ABSENT;
    }
    table->options = peek->options;
    table_set_on_error(table, ON_ERROR_NULL);
    return table;
}

/* A key is the file's own name for the column, unless the file repeats that name. */
static PeekedColumn peeked_column(const TableColumn *column) {
    PeekedColumn peeked = {json_string(bytes_of_string(
        column->place_in_file == ABSENT ? printable_text(column->name_in_file) : column->name))};
    fmgr_info(F_TO_JSONB, &peeked.to_jsonb);
    fmgr_info_set_expr(
        (Node *)makeFuncExpr(F_TO_JSONB, JSONBOID,
                             list_make1(makeNullConst(column->declared.id, -1, InvalidOid)),
                             InvalidOid, InvalidOid, COERCE_EXPLICIT_CALL),
        &peeked.to_jsonb);
    return peeked;
}

static void add_row(Peek *peek, PeekedColumn *columns, const TupleTableSlot *row) {
    MemoryContext caller = MemoryContextSwitchTo(peek->result.row_context);
    JsonbParseState *object = NULL;
    pushJsonbValue(&object, WJB_BEGIN_OBJECT, NULL);
    for (int i = 0; i < row->tts_tupleDescriptor->natts; i++) {
        JsonbValue value = json_null();
        if (!row->tts_isnull[i])
            JsonbToJsonbValue(
                DatumGetJsonbP(FunctionCall1(&columns[i].to_jsonb, row->tts_values[i])), &value);
        pushJsonbValue(&object, WJB_KEY, &columns[i].key);
        pushJsonbValue(&object, WJB_VALUE, &value);
    }
    result_add(&peek->result,
               JsonbPGetDatum(JsonbValueToJsonb(pushJsonbValue(&object, WJB_END_OBJECT, NULL))));
    MemoryContextSwitchTo(caller);
}

static void peek_at_file(Peek *peek, FileList file, bool is_only_file) {
    InferredTable inferred = infer_table(peek->result.store, &peek->options, &file, 1);
    report_invalid_files(&inferred, !is_only_file);
    if (!inferred.has_valid_file)
        return;
    Table *table = table_of_columns(peek, inferred.columns, file.files->path);
    PeekedColumn *columns = palloc(table->attribute_count * sizeof *columns);
    for (int i = 0; i < table->attribute_count; i++)
        columns[i] = peeked_column(&table->columns[i]);

    TableReader *reader =
        reader_create(table, ARENA_NEW(peek->result.arena, int64_t, SCAN_COUNTERS));
    reader_begin_pass(reader, (Quals){0}, NO_PARAMETERS);
    reader_start(reader, file, NULL);
    RowOutput *output = row_output_create(&reader->input, NULL, reader->context);
    for (TupleTableSlot *row; peek->rows_left > 0 && (row = row_output_next(output));
         peek->rows_left--)
        add_row(peek, columns, row);
    misfits_notice(table, reader->counters[COUNT_MISFITS]);
}

/* Returns false if the limit on directories has left too few rows. */
static bool peek_at_files(Peek *peek, int directory_limit) {
    Scratch memory = scratch_in(peek->result.arena);
    Listing listing = listing_in(peek->result.store, &memory);
    listing.directory_limit = directory_limit;
    FileList files = file_list_from(&listing, &peek->options, NULL);
    for (int i = 0; i < files.count && peek->rows_left > 0; i++) {
        if (bytes_map_enter(&peek->seen_files, bytes_of_string(files.files[i].path))->number++ > 0)
            continue;
        Arena *arena = arena_create(peek->result.arena, "parquet_fdw peek");
        MemoryContext caller = MemoryContextSwitchTo(context_of(arena));
        peek_at_file(peek, (FileList){&files.files[i], 1, .snapshot = files.snapshot},
                     files.count == 1 && !files.may_grow);
        MemoryContextSwitchTo(caller);
        arena_destroy(arena);
    }
    return peek->rows_left == 0 || files.unread_share == 0;
}

SQL_FUNCTION(parquet_peek);
Datum parquet_peek(PG_FUNCTION_ARGS) {
    int64 rows = PG_ARGISNULL(1) ? PG_INT64_MAX : PG_GETARG_INT64(1);
    if (rows < 0)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("max_rows must not be negative"));
    Peek peek = {result_start_for_files(fcinfo), table_options_from(NIL), rows};
    peek.seen_files = bytes_map_in(peek.result.arena);
    peek.options.filename = peek.result.path;
    peek.options.invalid_text = INVALID_TEXT_REPLACE;
    if (peek.result.path && !peek_at_files(&peek, FIRST_DIRECTORIES))
        peek_at_files(&peek, 0);
    return result_finish(&peek.result);
}
