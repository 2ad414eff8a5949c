#include "pg/inspect/function_result.h"

#include "funcapi.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/memutils.h"
#include "utils/tuplestore.h"

#include "pg/catalog/privileges.h"
#include "pg/host/host.h"
#include "pg/host/path_encoding.h"
#include "pg/store/server_store.h"

/* Returns NULL unless the function's columns are known. */
static TupleDesc columns_of(FunctionCallInfo fcinfo) {
    TupleDesc columns;
    Oid type;
    if (get_call_result_type(fcinfo, &type, &columns) == TYPEFUNC_SCALAR) {
        columns = CreateTemplateTupleDesc(1);
        TupleDescInitEntry(columns, 1, NULL, type, -1, 0);
    }
    return columns;
}

FunctionResult result_start_rows(FunctionCallInfo fcinfo) {
    ReturnSetInfo *set = (ReturnSetInfo *)fcinfo->resultinfo;
    TupleDesc columns = columns_of(fcinfo);
    if (!set || !IsA(set, ReturnSetInfo) || !(set->allowedModes & SFRM_Materialize) || !columns)
        ereport(
            ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
            errmsg("function must be called where a set of rows with known columns is expected"));

    MemoryContext caller = MemoryContextSwitchTo(set->econtext->ecxt_per_query_memory);
    set->returnMode = SFRM_Materialize;
    set->setDesc = CreateTupleDescCopy(columns);
    set->setResult =
        tuplestore_begin_heap(set->allowedModes & SFRM_Materialize_Random, false, work_mem);

    MemoryContext context =
        AllocSetContextCreate(caller, "parquet_fdw function", ALLOCSET_DEFAULT_SIZES);
    MemoryContextSwitchTo(context);
    FunctionResult result = {set,
                             .arena = arena_of(context),
                             .caller = caller,
                             .row_context = AllocSetContextCreate(
                                 context, "parquet_fdw function row", ALLOCSET_DEFAULT_SIZES),
                             .values = palloc(columns->natts * sizeof(Datum)),
                             .nulls = palloc(columns->natts)};
    MemoryContextSwitchTo(result.row_context);
    return result;
}

static FunctionResult start_with_store(FunctionCallInfo fcinfo) {
    Oid server = PG_ARGISNULL(PG_NARGS() - 1)
                     ? InvalidOid
                     : require_server(NameStr(*PG_GETARG_NAME(PG_NARGS() - 1)));
    FunctionResult result = result_start_rows(fcinfo);
    MemoryContextSwitchTo(context_of(result.arena));
    result.store = store_for_server(server);
    return result;
}

FunctionResult result_start(FunctionCallInfo fcinfo) {
    const char *path = PG_ARGISNULL(0) ? NULL : text_to_cstring(PG_GETARG_TEXT_PP(0));
    require_path_privilege((PathList){&path, path != NULL}, "read a file");
    FunctionResult result = start_with_store(fcinfo);
    Scratch memory = scratch_in(result.arena);
    if (path)
        result.file = listed_path_of(pstrdup(path_from_database(path)), &memory);
    result.path = result.file.path;
    MemoryContextSwitchTo(result.row_context);
    return result;
}

FunctionResult result_start_for_files(FunctionCallInfo fcinfo) {
    const char *filename = PG_ARGISNULL(0) ? NULL : text_to_cstring(PG_GETARG_TEXT_PP(0));
    if (filename)
        require_filename_privilege(filename, "list files");
    FunctionResult result = start_with_store(fcinfo);
    result.path = filename;
    return result;
}

Source *result_open_file(const FunctionResult *result) {
    ListedPath file = result->file;
    PathKind kind = store_path_kind(result->store, &file);
    if (kind == PATH_DIRECTORY || (kind == PATH_MISSING && strpbrk(file.path, "*?[")))
        ereport(
            ERROR,
            errcode(kind == PATH_DIRECTORY ? ERRCODE_WRONG_OBJECT_TYPE : ERRCODE_UNDEFINED_FILE),
            errmsg("\"%s\" is not a regular file", printable_text(bytes_of_string(file.path))),
            errhint("This function takes one file. parquet_files() lists those of a directory or a "
                    "glob, and can be joined to it."));
    return store_open(result->store, &file, result->arena);
}

static void add_column(FunctionResult *result, Datum value, bool is_null) {
    result->values[result->next_column] = value;
    result->nulls[result->next_column] = is_null;
    if (++result->next_column < result->set->setDesc->natts)
        return;
    tuplestore_putvalues(result->set->setResult, result->set->setDesc, result->values,
                         result->nulls);
    result->next_column = 0;
    MemoryContextReset(result->row_context);
    CHECK_FOR_INTERRUPTS();
}

void result_add(FunctionResult *result, Datum value) {
    add_column(result, value, false);
}
void result_add_null(FunctionResult *result) {
    add_column(result, 0, true);
}
void result_add_optional(FunctionResult *result, OptionalInt value) {
    add_column(result, Int64GetDatum(value.value), !value.present);
}
void result_add_text(FunctionResult *result, const char *text) {
    add_column(result, text ? CStringGetTextDatum(text) : 0, !text);
}

void result_add_path(FunctionResult *result, const char *path) {
    result_add_text(result, path ? printable_text(bytes_of_string(path)) : NULL);
}

void result_add_bytes(FunctionResult *result, Bytes bytes) {
    add_column(result,
               bytes.data ? PointerGetDatum(
                                cstring_to_text_with_len((const char *)bytes.data, (int)bytes.size))
                          : 0,
               !bytes.data);
}

Datum result_finish(FunctionResult *result) {
    MemoryContextSwitchTo(result->caller);
    arena_destroy(result->arena);
    return (Datum)0;
}
