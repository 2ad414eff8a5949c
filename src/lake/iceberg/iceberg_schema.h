/* Parses an Iceberg schema, with its defaults and the table's name mapping. */
#ifndef LAKE_ICEBERG_SCHEMA_H
#define LAKE_ICEBERG_SCHEMA_H

#include "lake/iceberg/metadata_file.h"

void iceberg_set_schema(TableSnapshot *snapshot, const Tree *schema, TableMetadata metadata);

/* Implements SnapshotMethods.parse_schema. */
void iceberg_parse_schema(TableSnapshot *snapshot, const char *file);

#endif
