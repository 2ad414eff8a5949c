/*
 * What archiving and restoring share: a partition's facts and locks, and giving them to its
 * successor.
 */
#ifndef FDW_PARTITION_SWAP_H
#define FDW_PARTITION_SWAP_H

#include "pg/host/compat.h"

#include "nodes/pg_list.h"

typedef struct Partition {
    Oid id, parent, schema, owner;
    char kind; /* as in pg_class */
    const char *name;
    const char *quoted, *quoted_parent; /* with their schemas */
    List *columns;     /* the names of the stored ones, in the order of the parent */
    const char *bound; /* FOR VALUES ..., or DEFAULT */
} Partition;

/*
 * Fails unless the relation is a partition without partitions of its own, and the user owns it and
 * its parent. Its locks keep out DDL and other swaps, but neither readers nor writers. `action` is
 * "archive" or "restore".
 */
Partition partition_open(Oid relation, const char *action);

/* Fails if a view, a function or the like names the partition itself. */
void partition_require_no_users(const Partition *partition, const char *action);

/*
 * Keeps everyone else out. The parent is locked first, as each writer does. No weaker lock against
 * writers comes before this, since it would deadlock with a transaction that reads and then writes.
 */
void partition_lock(const Partition *partition);

/* Returns the query for all of its rows. */
char *partition_query(const Partition *partition);

/* Fails, and says that the call may be repeated. */
_Noreturn void partition_report_change(const Partition *partition, const char *action);

/* `detail` and `hint` are whole sentences. The hint may be NULL. */
_Noreturn void partition_refuse(const Partition *partition, const char *action, const char *detail,
                                const char *hint);

/*
 * Gives the successor the owner, the grants and the comment. Call it before the partition is
 * dropped.
 */
void partition_bequeath(const Partition *partition, Oid successor);

/* Returns a name in the partition's schema that is not taken, such as events_2024_heap. */
const char *partition_spare_name(const Partition *partition, const char *suffix);
const char *partition_quote_sibling(const Partition *partition, const char *name);

#endif
