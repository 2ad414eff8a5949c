/*
 * What archiving and restoring share: a partition's facts and locks, and giving them to its
 * successor.
 */
#ifndef FDW_PARTITION_SWAP_H
#define FDW_PARTITION_SWAP_H

#include "pg/host/compat.h"

#include "storage/lockdefs.h"

typedef struct Partition {
    Oid id, parent, schema, owner;
    char kind; /* as in pg_class */
    const char *name;
    const char *quoted, *quoted_parent; /* with their schemas */
    const char *columns;                /* the stored ones, quoted, with commas between them */
    const char *given_columns;          /* those of them that are not generated */
    const char *bound;                  /* FOR VALUES ..., or DEFAULT */
} Partition;

/*
 * Fails unless the relation is a partition without partitions of its own, and the user owns it and
 * its parent. Its locks keep out DDL and other swaps, but neither readers nor writers. `action` is
 * "archive" or "restore".
 */
Partition partition_open(Oid relation, const char *action);

/* Fails if a view, a function or the like names the partition itself. */
void partition_require_no_users(const Partition *partition, const char *action);

/* The parent is locked first, as each writer does, since the other order would deadlock. */
void partition_lock(const Partition *partition, LOCKMODE mode);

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
