/*
 * Implements parquet_refresh(), which brings a table's columns up to date with its files.
 *
 * It infers the columns anew from every footer, and adds those that the table lacks. A column whose
 * type was inferred, and has not been altered since, is widened if the files now need that. No
 * other type is changed, since queries and views rest on it. A conflict with it is only reported.
 */
#include "pg/inspect/function_result.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "base/letter_case.h"
#include "pg/catalog/ddl.h"
#include "pg/catalog/privileges.h"
#include "pg/host/error_trap.h"
#include "pg/host/host.h"
#include "pg/inference/column_definitions.h"
#include "pg/store/server_store.h"
#include "pg/table/table.h"

typedef struct Refresh {
    FunctionResult result;
    Table *table;
} Refresh;

static void add_row(Refresh *refresh, const char *column, const char *action, SqlType type,
                    const char *reason) {
    MemoryContext caller = MemoryContextSwitchTo(refresh->result.row_context);
    result_add_text(&refresh->result, column);
    result_add_text(&refresh->result, action);
    result_add_text(&refresh->result, sql_type_name(type));
    result_add_text(&refresh->result, reason);
    MemoryContextSwitchTo(caller);
}

/* Finds what a column of the table reads, by the rules of table_find_in_file(). */
static InferredColumn *counterpart_of(const TableColumn *column, List *inferred) {
    InferredColumn *similar = NULL;
    ListCell *cell;
    foreach (cell, column->source == SOURCE_DATA ? inferred : NIL) {
        InferredColumn *found = lfirst(cell);
        if (column->place_in_file != ABSENT && !column->states_name) {
            if (found->place == column->place_in_file)
                return found;
            continue;
        }
        if (found->needs_place && found->place != column->place_in_file)
            continue;
        if (bytes_equal(found->name, column->name_in_file))
            return found;
        bool is_cut = strlen(column->name) >= NAMEDATALEN - MAX_MULTIBYTE_CHAR_LEN &&
                      bytes_start_with(found->name, column->name_in_file);
        if (!similar && (is_cut || caseless_equal(found->name, column->name_in_file)))
            similar = found;
    }
    return similar;
}

static void run_trapped_statement(void *statement) {
    run_statement(statement);
}

static void widen(Refresh *refresh, const TableColumn *column, SqlType wider) {
    const char *name = quote_identifier(column->name);
    const ErrorData *error = trap_error_in_subtransaction(
        run_trapped_statement,
        psprintf("ALTER FOREIGN TABLE %s ALTER %s TYPE %s, ALTER %s OPTIONS (SET inferred_as %s)",
                 quoted_relation_name(refresh->table->relation), name, type_in_definition(wider),
                 name, quote_literal_cstr(sql_type_name(wider))));
    if (error)
        add_row(refresh, column->name, "kept", column->declared,
                psprintf("the files need %s, but: %s", sql_type_name(wider), error->message));
    else
        add_row(refresh, column->name, "widened", wider,
                psprintf("it was %s", sql_type_name(column->declared)));
}

static void reconcile(Refresh *refresh, const TableColumn *column, const InferredColumn *found) {
    SqlType wider = common_type(column->declared, found->type);
    bool is_too_narrow = wider.id != column->declared.id || wider.typmod != column->declared.typmod;
    bool is_unknown = !found->sightings && found->type.id == TEXTOID;
    if (!is_too_narrow || is_unknown)
        return;
    const char *conflict = describe_conflict(found->sightings);
    if (column->refuses_rounding && !types_conflict(column->declared.id, wider.id))
        widen(refresh, column, wider);
    else if (conflict || column->refuses_rounding)
        add_row(refresh, column->name, "kept", column->declared,
                conflict ? psprintf("it is %s", conflict)
                         : psprintf("the files have %s", sql_type_name(found->type)));
}

static void add_columns(Refresh *refresh, List *columns) {
    const Table *table = refresh->table;
    List *taken = NIL;
    for (int i = 0; i < table->layout.descriptor->natts; i++)
        taken = lappend(taken, NameStr(TupleDescAttr(table->layout.descriptor, i)->attname));
    List *names = column_names_for(columns, &table->options, taken);
    List *definitions = column_definitions_for(get_rel_name(table->relation), columns, names);
    run_statement(psprintf("ALTER FOREIGN TABLE %s %s", quoted_relation_name(table->relation),
                           comma_separated("ADD COLUMN ", definitions)));
    for (int i = 0; i < list_length(columns); i++)
        add_row(refresh, list_nth(names, i), "added",
                ((InferredColumn *)list_nth(columns, i))->type, NULL);
}

/* The lock lets queries go on while the files are read, but keeps the columns as they are. */
static Table *table_to_refresh(Oid relation) {
    if (!owns_relation(relation, GetUserId()))
        aclcheck_error(ACLCHECK_NOT_OWNER, OBJECT_FOREIGN_TABLE, get_rel_name(relation));
    LockRelationOid(relation, ShareUpdateExclusiveLock);
    if (get_rel_relispartition(relation) || get_rel_relkind(relation) == RELKIND_PARTITIONED_TABLE)
        ereport(
            ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
            errmsg("cannot refresh \"%s\", since all partitions of a table have the same columns",
                   get_rel_name(relation)),
            errhint("Add the columns to the parent with ALTER TABLE."));
    if (!is_parquet_table(relation))
        ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
                errmsg("\"%s\" is not a parquet_fdw table", get_rel_name(relation)));
    return table_of_relation(relation, store_for_table(relation, InvalidOid),
                             attributes_of(relation), NULL);
}

SQL_FUNCTION(parquet_refresh);
Datum parquet_refresh(PG_FUNCTION_ARGS) {
    Refresh refresh = {result_start_rows(fcinfo)};
    MemoryContextSwitchTo(context_of(refresh.result.arena));
    Table *table = refresh.table = table_to_refresh(PG_GETARG_OID(0));
    FileList files = file_list_of_table(table->relation, table->store, &table->options);
    InferredTable inferred = infer_table(table->store, &table->options, &files, files.count);
    report_invalid_files(&inferred, table->options.skip_invalid_files);

    List *unknown = list_copy(inferred.columns);
    for (int i = 0; i < table->attribute_count; i++) {
        InferredColumn *found = counterpart_of(&table->columns[i], inferred.columns);
        unknown = list_delete_ptr(unknown, found);
        if (found)
            reconcile(&refresh, &table->columns[i], found);
    }
    if (unknown)
        add_columns(&refresh, unknown);
    return result_finish(&refresh.result);
}
