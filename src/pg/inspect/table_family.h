/* Finds the tables that a function means when it is given a table, or the parent of several. */
#ifndef FDW_TABLE_FAMILY_H
#define FDW_TABLE_FAMILY_H

#include "pg/host/compat.h"

#include "nodes/pg_list.h"

/*
 * Locks the relation and all below it, and returns the OIDs of those that are ours. Fails unless
 * the current user may read every row and column of the relation.
 */
List *parquet_tables_under(Oid relation);

#endif
