/*
 * Finds the current metadata file of an Iceberg table that has no catalog, and reads it.
 *
 * Files that are named v1, v2 and so on were committed by a rename, so the highest is current.
 * Those that start with a number and a UUID were committed in a catalog, and the highest may be of
 * a commit that failed. So it is taken only if version-hint.text names it, or if the user allows a
 * guess.
 */
#ifndef LAKE_METADATA_FILE_H
#define LAKE_METADATA_FILE_H

#include "lake/snapshot/table_format.h"

bool is_metadata_file_name(const char *name);

/* Implements TableFormat.locate. */
Located locate_metadata(const TableRequest *request);

typedef struct TableMetadata {
    const Tree *tree;
    const char *file; /* for messages */
} TableMetadata;

/* The result is in the request's memory. Fails for a version of the format that we do not know. */
TableMetadata table_metadata_of(const TableRequest *request, Located located);

#endif
