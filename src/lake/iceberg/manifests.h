/*
 * Reads an Iceberg snapshot's manifests. Those of data files come first, so that each delete file
 * can be put with what it applies to: one data file, a partition, or the whole table.
 */
#ifndef LAKE_MANIFESTS_H
#define LAKE_MANIFESTS_H

#include "lake/snapshot/table_format.h"

/* Implements TableFormat.read, for the result of locate_metadata(). */
void read_manifests(const TableRequest *request, Located located, TableSnapshot *snapshot);

#endif
