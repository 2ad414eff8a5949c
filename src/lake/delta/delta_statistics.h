/*
 * Reads the JSON in which a Delta Lake log has a file's statistics. Writers round and shorten its
 * bounds in several ways, so each is widened until it is sure to hold. What is not understood is
 * left unknown.
 */
#ifndef LAKE_DELTA_STATISTICS_H
#define LAKE_DELTA_STATISTICS_H

#include "lake/snapshot/snapshot.h"

/* Implements SnapshotMethods.read_statistics. */
void delta_read_statistics(const DataFile *file, const SchemaNode *field, Statistics *statistics,
                           Scratch *scratch);

#endif
