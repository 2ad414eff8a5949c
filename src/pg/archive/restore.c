/*
 * Implements parquet_restore(). The new heap table is filled and indexed beside the partition, so
 * readers wait only while it is attached.
 */
#include "pg/archive/partition_swap.h"

#include "catalog/pg_class.h"
#include "executor/spi.h"
#include "foreign/foreign.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "pg/catalog/ddl.h"
#include "pg/catalog/options.h"
#include "pg/catalog/privileges.h"

#define ACTION "restore"

static int64 copy_rows(const Partition *partition, const char *heap) {
    SPI_connect();
    if (SPI_execute(psprintf("INSERT INTO %s (%s) SELECT %s FROM %s", heap,
                             partition->given_columns, partition->given_columns, partition->quoted),
                    false, 0) != SPI_OK_INSERT)
        elog(ERROR, "could not copy the rows of \"%s\"", partition->name);
    int64 count = (int64)SPI_processed;
    SPI_finish();
    return count;
}

SQL_FUNCTION(parquet_restore);
Datum parquet_restore(PG_FUNCTION_ARGS) {
    Partition partition = partition_open(PG_GETARG_OID(0), ACTION);
    if (partition.kind == RELKIND_RELATION) {
        ereport(NOTICE, errmsg("\"%s\" is a heap table already", partition.name));
        PG_RETURN_INT64(0);
    }
    const ForeignTable *table = GetForeignTable(partition.id);
    if (!is_parquet_server(table->serverid))
        partition_refuse(&partition, ACTION, "It belongs to another foreign data wrapper.", NULL);
    partition_require_no_users(&partition, ACTION);
    if (table_options_from(table->options).writable)
        partition_lock(&partition, ShareRowExclusiveLock);

    const char *name = partition_spare_name(&partition, "restored"),
               *heap = partition_quote_sibling(&partition, name);
    run_statement(psprintf("CREATE TABLE %s (LIKE %s INCLUDING ALL EXCLUDING IDENTITY EXCLUDING "
                           "STATISTICS EXCLUDING COMMENTS)",
                           heap, partition.quoted_parent));
    int64 count = copy_rows(&partition, heap);
    partition_bequeath(&partition, get_relname_relid(name, partition.schema));
    run_statement(psprintf("DROP FOREIGN TABLE %s", partition.quoted));
    run_statement(psprintf("ALTER TABLE %s RENAME TO %s", heap, quote_identifier(partition.name)));
    run_statement(psprintf("ALTER TABLE %s ATTACH PARTITION %s %s", partition.quoted_parent,
                           partition.quoted, partition.bound));
    PG_RETURN_INT64(count);
}
