/*
 * This event trigger infers the columns of a table that was created with an empty column list, as
 * in CREATE FOREIGN TABLE t () SERVER ..., and adds them to it.
 */
#include "pg/host/compat.h"

#include "access/table.h"
#include "catalog/namespace.h"
#include "commands/event_trigger.h"
#include "foreign/foreign.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "pg/catalog/ddl.h"
#include "pg/catalog/privileges.h"
#include "pg/inference/column_definitions.h"
#include "pg/store/server_store.h"

/* With IF NOT EXISTS, the name may belong to a table that the statement did not create. */
static bool is_new_and_empty(Oid relation) {
    Relation opened = table_open(relation, AccessShareLock);
    bool is_empty = opened->rd_createSubid != InvalidSubTransactionId &&
                    opened->rd_rel->relkind == RELKIND_FOREIGN_TABLE &&
                    RelationGetNumberOfAttributes(opened) == 0;
    table_close(opened, NoLock);
    return is_empty;
}

SQL_FUNCTION(parquet_fdw_infer_columns);
Datum parquet_fdw_infer_columns(PG_FUNCTION_ARGS) {
    if (!CALLED_AS_EVENT_TRIGGER(fcinfo))
        ereport(ERROR, errcode(ERRCODE_E_R_I_E_EVENT_TRIGGER_PROTOCOL_VIOLATED),
                errmsg("parquet_fdw_infer_columns() must be called as an event trigger"));
    Node *statement = ((EventTriggerData *)fcinfo->context)->parsetree;
    /* A dump turns check_function_bodies off, and must restore each table as it was. */
    if (!IsA(statement, CreateForeignTableStmt) || !check_function_bodies)
        PG_RETURN_VOID();
    const CreateStmt *create = &((CreateForeignTableStmt *)statement)->base;
    if (create->tableElts || create->inhRelations)
        PG_RETURN_VOID();

    Oid schema = RangeVarGetCreationNamespace(create->relation),
        relation = get_relname_relid(create->relation->relname, schema);
    if (!OidIsValid(relation) || !is_new_and_empty(relation) || !is_parquet_table(relation))
        PG_RETURN_VOID();

    Store *store = store_for_table(relation, InvalidOid);
    TableOptions options = table_options_from(GetForeignTable(relation)->options);
    if (!options.catalog_table)
        require_filename_privilege(options.filename && !options.files_func ? options.filename : "",
                                   "read a file's columns");
    FileList files = file_list_of_table(relation, store, &options);
    List *columns = define_new_table(create->relation->relname, store, &options, &files);
    if (columns)
        run_statement(psprintf("ALTER FOREIGN TABLE %s %s", quoted_relation_name(relation),
                               comma_separated("ADD COLUMN ", columns)));
    PG_RETURN_VOID();
}
