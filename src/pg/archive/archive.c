/*
 * Implements parquet_archive(). The rows are copied and compared under one snapshot, while others
 * go on reading and writing. They are kept out only while the heap is checked for changes, and
 * swapped. The files go into a directory of their own, so a run that was cut off is in the way of
 * no other.
 */
#include "pg/archive/partition_swap.h"

#include "access/table.h"
#include "access/xact.h"
#include "catalog/partition.h"
#include "catalog/pg_index.h"
#include "executor/executor.h"
#include "foreign/foreign.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"
#include "utils/syscache.h"

#include "pg/archive/heap_changes.h"
#include "pg/archive/row_digest.h"
#include "pg/catalog/ddl.h"
#include "pg/catalog/privileges.h"
#include "pg/host/host.h"
#include "pg/host/path_encoding.h"
#include "pg/transfer/export.h"
#include "pg/transfer/file_rows.h"

#define ACTION "archive"

typedef struct Archive {
    RowConsumer consumer;
    Partition partition;
    CommandOptions options;
    Oid server;
    const char *directory; /* as the database has it */
    DraftSet *files;
    DatasetWriter *writer;
    TupleDesc descriptor;
    RowDigest digest;
} Archive;

/* The parent has a copy of each index and foreign key of the tables above it. */
static void require_foreign_partitions_allowed(const Partition *partition) {
    Relation parent = table_open(partition->parent, NoLock);
    ListCell *cell;
    foreach (cell, RelationGetIndexList(parent)) {
        const FormData_pg_index *index =
            (Form_pg_index)GETSTRUCT(SearchSysCacheCopy1(INDEXRELID, lfirst_oid(cell)));
        if (index->indisunique || index->indisexclusion)
            partition_refuse(partition, ACTION,
                             psprintf("A table with a primary key or a unique index, here \"%s\", "
                                      "cannot have a foreign partition.",
                                      get_rel_name(lfirst_oid(cell))),
                             "Drop it from the partitioned table, and create it on each heap "
                             "partition.");
    }
    foreach (cell, RelationGetFKeyList(parent))
        partition_refuse(
            partition, ACTION,
            psprintf("A table with a foreign key, here \"%s\", cannot have a foreign "
                     "partition.",
                     get_constraint_name(((ForeignKeyCacheInfo *)lfirst(cell))->conoid)),
            "Drop it from the partitioned table, and create it on each heap partition.");
    table_close(parent, NoLock);
}

static const char *order_clause(const Archive *archive) {
    List *keys = columns_in_option("sort_by", archive->options.sort_by);
    ListCell *cell;
    foreach (cell, keys)
        attribute_in_option(archive->descriptor, lfirst(cell), "sort_by");
    return keys ? psprintf("ORDER BY %s", quoted_names(keys)) : "";
}

static void read_heap(Archive *archive, const char *clause, RowConsumer consumer) {
    archive->consumer = consumer;
    run_query(statement_of_text(psprintf("%s %s", partition_query(&archive->partition), clause)),
              &archive->consumer);
}

static void start_writing(RowConsumer *consumer, TupleDesc descriptor) {
    Archive *archive = (Archive *)consumer;
    archive->descriptor = CreateTupleDescCopy(descriptor);
    archive->digest = row_digest_for(descriptor);
    archive->writer =
        dataset_writer_create(descriptor, NULL, &archive->options.writing, archive->files, NULL);
}

static void measure_row(RowConsumer *consumer, TupleTableSlot *row) {
    dataset_writer_measure(((Archive *)consumer)->writer, row);
}

static void write_row(RowConsumer *consumer, TupleTableSlot *row) {
    row_digest_add(&((Archive *)consumer)->digest, row);
    dataset_writer_add(((Archive *)consumer)->writer, row);
}

static void copy_rows(Archive *archive) {
    WriteOptions *options = &archive->options.writing;
    if (!options->numeric_as)
        options->numerics.kind = NUMERIC_AS_SHOWN;
    archive->files = draft_set_create((DraftTarget){path_from_database(archive->directory),
                                                    archive->server, .naming = NAMED_UNIQUELY});
    read_heap(archive, "LIMIT 0", (RowConsumer){start_writing, measure_row});
    const char *order = order_clause(archive);
    if (dataset_writer_needs_measuring(archive->writer))
        read_heap(archive, "", (RowConsumer){NULL, measure_row});
    read_heap(archive, order, (RowConsumer){NULL, write_row});
    dataset_writer_finish(archive->writer);
    if (!draft_set_drafts(archive->files))
        partition_refuse(&archive->partition, ACTION, "It is empty, so partition_by gives no file.",
                         "Leave that option out.");
    draft_set_publish(archive->files);
}

static void compare_rows(const Archive *archive) {
    MemoryContext context = AllocSetContextCreate(CurrentMemoryContext, "parquet_fdw comparison",
                                                  ALLOCSET_DEFAULT_SIZES),
                  caller = MemoryContextSwitchTo(context);
    RowDigest digest = row_digest_for(archive->descriptor);
    RowOutput *rows = file_rows_open(archive->directory, true, archive->server, archive->descriptor,
                                     MATCH_BY_NAME);
    for (TupleTableSlot *row; (row = row_output_next(rows));)
        row_digest_add(&digest, row);
    MemoryContextSwitchTo(caller);
    MemoryContextDelete(context);
    if (digest.count != archive->digest.count || digest.sum != archive->digest.sum)
        ereport(ERROR, errcode(ERRCODE_DATA_EXCEPTION),
                errmsg("the rows of \"%s\" did not read back as they were written",
                       archive->partition.name),
                errdetail("The partition is unchanged."),
                archive->options.writing.numeric_as
                    ? errhint("The option numeric_as may have changed how a number is printed.")
                    : 0);
}

/* A column then keeps its values when it is renamed. */
static void pin_column_names(const Partition *partition) {
    List *changes = NIL;
    ListCell *cell;
    foreach (cell, partition->columns)
        changes =
            lappend(changes, psprintf("%s OPTIONS (column_name %s)", quote_identifier(lfirst(cell)),
                                      quote_literal_cstr(lfirst(cell))));
    run_statement(psprintf("ALTER FOREIGN TABLE %s %s", partition->quoted,
                           comma_separated("ALTER ", changes)));
}

static void swap(const Archive *archive) {
    const Partition *partition = &archive->partition;
    const char *heap_name = partition_spare_name(partition, "heap"),
               *heap = partition_quote_sibling(partition, heap_name),
               *path = url_is_in_bucket(archive->directory)
                           ? archive->directory
                           : psprintf("\"%s\"", archive->directory);
    run_statement(psprintf("ALTER TABLE %s DETACH PARTITION %s", partition->quoted_parent,
                           partition->quoted));
    run_statement(
        psprintf("ALTER TABLE %s RENAME TO %s", partition->quoted, quote_identifier(heap_name)));
    run_statement(
        psprintf("CREATE FOREIGN TABLE %s PARTITION OF %s %s SERVER %s OPTIONS (filename %s)",
                 partition->quoted, partition->quoted_parent, partition->bound,
                 quote_identifier(GetForeignServer(archive->server)->servername),
                 quote_literal_cstr(
                     strpbrk(archive->directory, PATH_SEPARATORS) ? path : archive->directory)));
    pin_column_names(partition);
    partition_bequeath(partition, get_relname_relid(partition->name, partition->schema));
    if (archive->options.keep_heap)
        ereport(NOTICE, errmsg("the old heap table is kept as %s", heap),
                errhint("Drop it to free its space, or set the option keep_heap to false."));
    else
        run_statement(psprintf("DROP TABLE %s", heap));
}

static const char *new_directory(const Partition *partition, const char *path) {
    Scratch memory = scratch_in(arena_of(CurrentMemoryContext));
    /* A listing of `path` would skip a name that starts with a dot or an underscore. */
    const char *name = partition->name + strspn(partition->name, "._");
    if (strchr(path, '"'))
        ereport(ERROR, errcode(ERRCODE_INVALID_NAME),
                errmsg("the path of an archive must not have a double quote"));
    return psprintf("%s%.100s-%s/", as_directory(path),
                    url_encode((const char *)text_as_utf8(name).data, false, &memory),
                    unique_word());
}

SQL_FUNCTION(parquet_archive);
Datum parquet_archive(PG_FUNCTION_ARGS) {
    if (PG_ARGISNULL(0) || PG_ARGISNULL(1) || PG_ARGISNULL(2))
        ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
                errmsg("the partition, the path and the server must not be NULL"));
    const char *path = text_to_cstring(PG_GETARG_TEXT_PP(1));
    Archive archive = {
        .options = command_options_from(COMMAND_ARCHIVE, definitions_of_json(fcinfo->args[3])),
        .server = require_server(NameStr(*PG_GETARG_NAME(2)))};
    require_write_privilege(GetUserId(), path);
    require_path_privilege((PathList){&path, 1}, "read the archive");
    const Partition *partition = &archive.partition;
    archive.partition = partition_open(PG_GETARG_OID(0), ACTION);
    if (partition->kind == RELKIND_FOREIGN_TABLE) {
        ereport(NOTICE, errmsg("\"%s\" is in Parquet files already", partition->name));
        return return_files(fcinfo, NULL);
    }
    require_foreign_partitions_allowed(partition);
    partition_require_no_users(partition, ACTION);
    if (url_is_in_bucket(path))
        require_owner_may_use(archive.server, partition->owner);
    archive.directory = new_directory(partition, path);

    CommandCounterIncrement();
    PushActiveSnapshot(GetTransactionSnapshot());
    copy_rows(&archive);
    compare_rows(&archive);
    partition_lock(partition);
    if (heap_has_changed_since(partition->id, GetActiveSnapshot()))
        partition_report_change(partition, ACTION);
    PopActiveSnapshot();
    swap(&archive);
    return return_files(fcinfo, archive.files);
}
