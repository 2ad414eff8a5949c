/*
 * Implements IMPORT FOREIGN SCHEMA. The remote schema is a directory, and each Parquet file and
 * each subdirectory in it becomes a table. A single file, or a directory of partitions, becomes one
 * table. Tables that exist already are left alone, so importing again adds only the new ones.
 */
#ifndef FDW_IMPORT_H
#define FDW_IMPORT_H

#include "pg/host/compat.h"

#include "nodes/parsenodes.h"

/* Returns the CREATE FOREIGN TABLE statements, which PostgreSQL then runs. */
List *import_schema(ImportForeignSchemaStmt *statement, Oid server);

#endif
