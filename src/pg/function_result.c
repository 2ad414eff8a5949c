#include "pg/function_result.h"

#include "catalog/pg_foreign_server.h"
#include "foreign/foreign.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/memutils.h"
#include "utils/tuplestore.h"

#include "pg/host.h"
#include "pg/options.h"
#include "storage/local_file.h"
#include "storage/path_list.h"

static void require_server(const char *name) {
    Oid server = get_foreign_server_oid(name, false);
    if (!may_use_server(server, GetUserId()))
        aclcheck_error(ACLCHECK_NO_PRIV, OBJECT_FOREIGN_SERVER, name);
    if (!is_parquet_server(server))
        ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
                errmsg("server \"%s\" does not use parquet_fdw", name));
}

FunctionResult result_start(FunctionCallInfo fcinfo) {
    ReturnSetInfo *set = (ReturnSetInfo *)fcinfo->resultinfo;
    TupleDesc columns;
    if (!set || !IsA(set, ReturnSetInfo) || !(set->allowedModes & SFRM_Materialize) ||
        get_call_result_type(fcinfo, NULL, &columns) != TYPEFUNC_COMPOSITE)
        ereport(
            ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
            errmsg("function must be called where a set of rows with known columns is expected"));
    require_file_privilege(GetUserId(), "read a file");
    if (!PG_ARGISNULL(PG_NARGS() - 1))
        require_server(NameStr(*PG_GETARG_NAME(PG_NARGS() - 1)));

    MemoryContext caller = MemoryContextSwitchTo(set->econtext->ecxt_per_query_memory);
    set->returnMode = SFRM_Materialize;
    set->setDesc = CreateTupleDescCopy(columns);
    set->setResult =
        tuplestore_begin_heap(set->allowedModes & SFRM_Materialize_Random, false, work_mem);

    MemoryContext context =
        AllocSetContextCreate(caller, "parquet_fdw function", ALLOCSET_DEFAULT_SIZES);
    MemoryContextSwitchTo(context);
    FunctionResult result = {
        set,
        PG_ARGISNULL(0) ? NULL : text_to_cstring(PG_GETARG_TEXT_PP(0)),
        arena_of(context),
        caller,
        AllocSetContextCreate(context, "parquet_fdw function row", ALLOCSET_DEFAULT_SIZES),
        palloc(columns->natts * sizeof(Datum)),
        palloc(columns->natts)};
    if (result.path && path_is_url(result.path))
        ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
                errmsg("cannot read \"%s\": only local paths are supported", result.path));
    MemoryContextSwitchTo(result.row_context);
    return result;
}

Source *result_open_file(const FunctionResult *result) {
    return local_file_open(result->path, result->arena);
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
