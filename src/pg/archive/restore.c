/*
 * Implements parquet_restore(). The new heap table is filled and indexed beside the partition, so
 * others wait only while it is attached.
 */
#include "pg/archive/partition_swap.h"

#include "access/heapam.h"
#include "access/xact.h"
#include "executor/executor.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "pg/catalog/ddl.h"
#include "pg/transfer/query_runner.h"

#define ACTION "restore"
/* Unless the rows are frozen, a transaction with an older snapshot finds the partition empty. */
#define INSERT_OPTIONS (TABLE_INSERT_SKIP_FSM | TABLE_INSERT_FROZEN)

typedef struct Loader {
    RowConsumer consumer;
    EState *estate;
    ResultRelInfo *target;
    TupleTableSlot *row;
    CommandId command;
    BulkInsertState bulk;
} Loader;

static void load_row(RowConsumer *consumer, TupleTableSlot *read) {
    Loader *loader = (Loader *)consumer;
    Relation heap = loader->target->ri_RelationDesc;
    TupleTableSlot *row = ExecClearTuple(loader->row);
    slot_getallattrs(read);
    for (int i = 0, from = 0; i < RelationGetNumberOfAttributes(heap); i++) {
        bool is_stored = !is_virtual_column(TupleDescAttr(RelationGetDescr(heap), i));
        row->tts_isnull[i] = !is_stored || read->tts_isnull[from];
        row->tts_values[i] = is_stored ? read->tts_values[from++] : 0;
    }
    ExecStoreVirtualTuple(row);
    ResetPerTupleExprContext(loader->estate);
    if (RelationGetDescr(heap)->constr)
        ExecConstraints(loader->target, row, loader->estate);
    table_tuple_insert(heap, row, loader->command, INSERT_OPTIONS, loader->bulk);
}

/* The table's indexes get no entries. */
static int64 copy_rows(const Partition *partition, Oid table) {
    Relation heap = table_open(table, NoLock);
    Loader loader = {{NULL, load_row},          CreateExecutorState(),
                     makeNode(ResultRelInfo),   table_slot_create(heap, NULL),
                     GetCurrentCommandId(true), GetBulkInsertState()};
    InitResultRelInfo(loader.target, heap, 0, NULL, 0);
    int64 count = (int64)run_query(statement_of_text(partition_query(partition)), &loader.consumer);
    FreeBulkInsertState(loader.bulk);
    table_finish_bulk_insert(heap, INSERT_OPTIONS);
    ExecDropSingleTupleTableSlot(loader.row);
    FreeExecutorState(loader.estate);
    table_close(heap, NoLock);
    return count;
}

typedef struct Counter {
    RowConsumer consumer;
    int64 count;
} Counter;

static void take_count(RowConsumer *consumer, TupleTableSlot *row) {
    ((Counter *)consumer)->count = DatumGetInt64(slot_getattr(row, 1, &(bool){false}));
}

/* An INSERT can only add rows, so their number tells whether there has been one. */
static int64 count_rows(const Partition *partition) {
    Counter counter = {{NULL, take_count}};
    run_query(statement_of_text(psprintf("SELECT pg_catalog.count(*) FROM %s", partition->quoted)),
              &counter.consumer);
    return counter.count;
}

SQL_FUNCTION(parquet_restore);
Datum parquet_restore(PG_FUNCTION_ARGS) {
    Partition partition = partition_open(PG_GETARG_OID(0), ACTION);
    if (partition.kind == RELKIND_RELATION) {
        ereport(NOTICE, errmsg("\"%s\" is a heap table already", partition.name));
        PG_RETURN_INT64(0);
    }
    partition_require_no_users(&partition, ACTION);

    const char *name = partition_spare_name(&partition, "restored"),
               *heap = partition_quote_sibling(&partition, name);
    run_statement(psprintf("CREATE TABLE %s (LIKE %s INCLUDING ALL EXCLUDING IDENTITY EXCLUDING "
                           "STATISTICS EXCLUDING COMMENTS)",
                           heap, partition.quoted_parent));
    Oid successor = get_relname_relid(name, partition.schema);
    int64 count = copy_rows(&partition, successor);
    run_statement(psprintf("REINDEX TABLE %s", heap));
    partition_bequeath(&partition, successor);
    partition_lock(&partition);
    if (count_rows(&partition) != count)
        partition_report_change(&partition, ACTION);
    run_statement(psprintf("DROP FOREIGN TABLE %s", partition.quoted));
    run_statement(psprintf("ALTER TABLE %s RENAME TO %s", heap, quote_identifier(partition.name)));
    run_statement(psprintf("ALTER TABLE %s ATTACH PARTITION %s %s", partition.quoted_parent,
                           partition.quoted, partition.bound));
    PG_RETURN_INT64(count);
}
