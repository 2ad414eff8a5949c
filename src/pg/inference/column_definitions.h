/*
 * Turns inferred columns into the SQL that defines them.
 *
 * Names are cut to the length of an identifier and made unique. Where the result would not find the
 * file's column, the definition gets the options column_name and column_index. A file outside the
 * sample, or one that is added later, may have a wider type than was inferred. So a numeric or date
 * column gets the option inferred_as, which makes a scan fail rather than round a value.
 */
#ifndef FDW_COLUMN_DEFINITIONS_H
#define FDW_COLUMN_DEFINITIONS_H

#include "pg/inference/inference.h"

/* Returns a name for each InferredColumn. `taken` lists the names that the table has already. */
List *column_names_for(List *columns, const TableOptions *options, List *taken);

/*
 * Returns a definition for each column, such as: "Vendor ID" integer. If files disagree on some
 * types, one NOTICE says so.
 */
List *column_definitions_for(const char *table, List *columns, List *names);

/* Returns a type's name as DDL needs it. */
char *type_in_definition(SqlType type);

/*
 * Infers and defines the columns of a new table. Fails when there is no file, a file is invalid and
 * not skipped, or there are more columns than a table can have.
 */
List *define_new_table(const char *table, Store *store, const TableOptions *options,
                       const FileList *files);

/*
 * Returns `name` cut to an identifier's length, with _2, _3 and so on added for as long as
 * `is_taken` returns true.
 */
char *unique_identifier(const char *name, bool (*is_taken)(const char *name, void *context),
                        void *context);

#endif
