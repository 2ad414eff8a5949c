/* Turns a table's options into a request to its table format (see lake/snapshot/table_format.h). */
#ifndef FDW_TABLE_REQUEST_H
#define FDW_TABLE_REQUEST_H

#include "lake/formats/formats.h"
#include "pg/catalog/options.h"

/* Finds the format at `named`, or asks the catalog. Fails if an option does not suit that format.
 */
TableRequest table_request_for(Store *store, const TableOptions *options, PathList named,
                               bool are_literal, Scratch *memory);

/* Tells whether a path is a Delta Lake or Iceberg table. It may have to list the path. */
bool names_table_with_snapshots(Store *store, const TableOptions *options, PathList named,
                                Scratch *memory);

/* Checks the options that concern table formats, without looking at any file. */
void table_request_check_options(const TableOptions *options);

#endif
