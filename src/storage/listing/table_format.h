/*
 * Recognises Delta Lake, Iceberg and Hudi tables, in order to refuse them. Their data files may
 * hold deleted rows, so reading the files without the table's metadata would give wrong answers.
 */
#ifndef STORAGE_TABLE_FORMAT_H
#define STORAGE_TABLE_FORMAT_H

#include "storage/listing/store_paths.h"

/* Returns "Delta Lake", "Iceberg" or "Hudi" if `directory` is such a table's top, or else NULL. */
const char *table_format_of(Store *store, const char *directory, Scratch *memory);

/* Tells whether an entry of this name is a reason to call table_format_of() on its directory. */
bool table_format_may_be_marked_by(const char *name);

/* Fails if `directory` is the top of such a table. */
void table_format_refuse(Store *store, const char *directory, Scratch *memory);

/*
 * Fails if `directory` is a part of such a table. It climbs out of key=value partitions and
 * Iceberg's "data" directory, and checks each parent on the way.
 */
void table_format_refuse_above(Store *store, const char *directory, Scratch *memory);

/* Starts the requests that the function above will make. */
void table_format_announce_above(Store *store, const char *directory, Scratch *memory);

#endif
