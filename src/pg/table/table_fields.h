/* Prepares a table for a query that uses only some fields of its nested columns. */
#ifndef FDW_TABLE_FIELDS_H
#define FDW_TABLE_FIELDS_H

#include "pg/table/table.h"

/*
 * Call this before any file is read, with all that is computed from the nested columns. Only the
 * leaves that `expressions` depend on are then read. With `has_kernels`, the layout also gets a
 * column for each field that kernels can compute on.
 */
void table_use_fields(Table *table, List *expressions, bool has_kernels);

/* Returns those of a scan's expressions that table_use_fields() needs, or bare columns for them. */
List *expressions_on_fields(List *expressions, Index table_index);

#endif
