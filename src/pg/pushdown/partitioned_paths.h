/*
 * Keeps the paths of a partitioned table that give its plain columns.
 *
 * Before it plans a grouping, PostgreSQL replaces those with paths in which each partition computes
 * the group keys. An aggregate of ours would rather compute them itself, since it can then work on
 * the partitions' dictionaries. The paths also survive here when a Gather has beaten them.
 */
#ifndef FDW_PARTITIONED_PATHS_H
#define FDW_PARTITIONED_PATHS_H

#include "pg/host/compat.h"

#include "nodes/pathnodes.h"

typedef struct AppendsOfColumns {
    List *whole, *partial; /* of Path */
} AppendsOfColumns;

/* Returns NULL unless the relation is a partitioned table that has a Parquet partition. */
const AppendsOfColumns *appends_of_columns(const RelOptInfo *rel);

/* Call this for any relation, once it has its paths. */
void partitioned_paths_keep(PlannerInfo *root, RelOptInfo *rel);

#endif
