/*
 * What a table's metadata tells of a field's values in one data file, without opening that.
 *
 * A snapshot keeps each file's statistics as the format stores them. Those of a field are decoded
 * when a query first asks for them, and then kept.
 */
#ifndef LAKE_FILE_STATISTICS_H
#define LAKE_FILE_STATISTICS_H

#include "lake/snapshot/snapshot.h"

/* `field` is a scalar of the snapshot's schema. The result also draws on the file's partition. */
const Statistics *file_statistics(const DataFile *file, const SchemaNode *field);

/* Tells whether the file's partition has a bucket of the field. */
bool file_has_bucket(const DataFile *file, const SchemaNode *field);

/* Returns false if a PLAIN value of the field belongs in another bucket than the file's. */
bool file_bucket_may_hold(const DataFile *file, const SchemaNode *field, Bytes value);

#endif
