#include "pg/transfer/modify.h"

#include "access/table.h"
#include "access/xact.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_type.h"
#include "executor/executor.h"
#include "foreign/foreign.h"
#include "miscadmin.h"
#include "nodes/pathnodes.h"
#include "parser/parsetree.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "pg/catalog/privileges.h"
#include "pg/host/path_encoding.h"
#include "pg/store/server_store.h"
#include "pg/write/dataset_writer.h"
#include "storage/listing/format_marks.h"

typedef struct Insertion {
    DraftSet *drafts;
    DatasetWriter *writer;
    CommandId command;
} Insertion;

static TableOptions options_of(Relation relation) {
    return table_options_from(GetForeignTable(RelationGetRelid(relation))->options);
}

/* A statement on a parent may never reach a row of this table, and so fails only when it does. */
static int allowed_commands(Relation relation) {
    if (has_superclass(RelationGetRelid(relation)))
        return 1 << CMD_INSERT | 1 << CMD_UPDATE | 1 << CMD_DELETE;
    return options_of(relation).writable ? 1 << CMD_INSERT : 0;
}

static _Noreturn void refuse(Relation relation, CmdType command) {
    const char *name = RelationGetRelationName(relation),
               *restoring = "parquet_restore() makes it a heap partition again.";
    bool is_partition = relation->rd_rel->relispartition;
    if (command == CMD_INSERT)
        ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
                errmsg("cannot insert into foreign table \"%s\"", name),
                errhint("The option writable lets INSERT add files to a table's directory.%s%s",
                        is_partition ? " " : "", is_partition ? restoring : ""));
    ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
            errmsg("cannot %s foreign table \"%s\"",
                   command == CMD_UPDATE ? "update" : "delete from", name),
            is_partition ? errdetail("A matching row is in a Parquet file.") : 0,
            is_partition ? errhint("%s", restoring) : 0);
}

/* The executor would refuse these too, but with another SQLSTATE and no hint. */
static List *plan_change(PlannerInfo *root, ModifyTable *plan, Index target, int index) {
    Relation relation = table_open(planner_rt_fetch(target, root)->relid, NoLock);
    if (!(allowed_commands(relation) & 1 << plan->operation))
        refuse(relation, plan->operation);
    table_close(relation, NoLock);
    return NIL;
}

/* Returns NULL for a column that is not stored. */
static const char *name_in_files(Relation relation, Form_pg_attribute attribute) {
    if (attribute->attisdropped || is_virtual_column(attribute))
        return NULL;
    ColumnOptions options =
        column_options_from(GetForeignColumnOptions(RelationGetRelid(relation), attribute->attnum));
    if (options.source != SOURCE_DATA)
        return NULL;
    const char *obstacle = options.column_index >= 0 ? "column_index"
                           : options.unit            ? "unit"
                           : options.column_name && strchr(options.column_name, '.') ? "column_name"
                                                                                     : NULL;
    if (obstacle)
        ereport(
            ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
            errmsg("cannot insert into foreign table \"%s\"", RelationGetRelationName(relation)),
            errdetail("A new file would not agree with the option %s of column \"%s\".", obstacle,
                      NameStr(attribute->attname)));
    return options.column_name ? options.column_name : NameStr(attribute->attname);
}

/* Readers of such a table would never see a file that its metadata does not list. */
static void refuse_table_format(Relation relation, const char *directory) {
    Store *store = store_for_table(RelationGetRelid(relation), InvalidOid);
    if (format_mark_of(store, directory, &store->memory) != MARK_NONE)
        ereport(
            ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
            errmsg("cannot insert into foreign table \"%s\"", RelationGetRelationName(relation)),
            errdetail("Its directory is a Delta Lake, Iceberg or Hudi table."));
    arena_destroy(store->memory.arena);
}

/* The owner's privileges are checked on each use, since a table can change hands. */
static DraftSet *drafts_for(Relation relation, const TableOptions *options) {
    Oid server = GetForeignServerIdByRelId(RelationGetRelid(relation));
    require_write_privilege(relation->rd_rel->relowner, options->filename);
    if (url_is_in_bucket(options->filename))
        require_owner_may_use(server, relation->rd_rel->relowner);
    const char *directory = as_directory(path_from_database(options->filename));
    refuse_table_format(relation, directory);
    return draft_set_create(
        (DraftTarget){directory, server, .naming = NAMED_UNIQUELY, .waits_for_commit = true});
}

/* This waits for the first row, so that EXPLAIN and a statement without rows touch nothing. */
static Insertion *start_insertion(EState *estate, Relation relation) {
    MemoryContext caller = MemoryContextSwitchTo(estate->es_query_cxt);
    TableOptions options = options_of(relation);
    if (!options.writable)
        refuse(relation, CMD_INSERT);
    TupleDesc descriptor = RelationGetDescr(relation);
    const char **names = palloc(descriptor->natts * sizeof *names);
    for (int i = 0; i < descriptor->natts; i++)
        names[i] = name_in_files(relation, TupleDescAttr(descriptor, i));
    Insertion *insertion = palloc(sizeof *insertion);
    insertion->drafts = drafts_for(relation, &options);
    insertion->writer =
        dataset_writer_create(descriptor, names, &options.writing, insertion->drafts, NULL);
    MemoryContextSwitchTo(caller);
    return insertion;
}

/*
 * PostgreSQL trusts the constraints and bounds of a foreign table, but leaves their checks to us.
 * So it does with a parent's row security, whose second kind of check is for a row that an UPDATE
 * moves here.
 */
static TupleTableSlot *insert_row(EState *estate, ResultRelInfo *target, TupleTableSlot *row,
                                  TupleTableSlot *planned) {
    Relation relation = target->ri_RelationDesc;
    if (target->ri_WithCheckOptions) {
        ExecWithCheckOptions(WCO_RLS_INSERT_CHECK, target, row, estate);
        ExecWithCheckOptions(WCO_RLS_UPDATE_CHECK, target, row, estate);
    }
    if (RelationGetDescr(relation)->constr)
        ExecConstraints(target, row, estate);
    if (relation->rd_rel->relispartition)
        ExecPartitionCheck(target, row, estate, true);
    if (!target->ri_FdwState)
        target->ri_FdwState = start_insertion(estate, relation);
    Insertion *insertion = target->ri_FdwState;
    insertion->command = GetCurrentCommandId(true);
    dataset_writer_add(insertion->writer, row);
    return row;
}

static void finish_insertion(EState *estate, ResultRelInfo *target) {
    Insertion *insertion = target->ri_FdwState;
    if (!insertion)
        return;
    target->ri_FdwState = NULL;
    dataset_writer_finish(insertion->writer);
    draft_set_show_after(insertion->drafts, insertion->command);
}

static TupleTableSlot *update_row(EState *estate, ResultRelInfo *target, TupleTableSlot *row,
                                  TupleTableSlot *planned) {
    refuse(target->ri_RelationDesc, CMD_UPDATE);
}

static TupleTableSlot *delete_row(EState *estate, ResultRelInfo *target, TupleTableSlot *row,
                                  TupleTableSlot *planned) {
    refuse(target->ri_RelationDesc, CMD_DELETE);
}

void modify_set_callbacks(FdwRoutine *routine) {
    routine->IsForeignRelUpdatable = allowed_commands;
    routine->PlanForeignModify = plan_change;
    routine->ExecForeignInsert = insert_row;
    routine->EndForeignModify = finish_insertion;
    routine->EndForeignInsert = finish_insertion;
    routine->ExecForeignUpdate = update_row;
    routine->ExecForeignDelete = delete_row;
}
