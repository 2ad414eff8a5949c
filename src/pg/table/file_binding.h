/*
 * Opens one file of a table, and decides where each of the table's columns comes from in it. The
 * files of a table may differ in the order, types and presence of their columns, so this is done
 * for each file. The scan calls it through pg/scan/table_reader.c, in planning as well as in
 * execution.
 *
 * Columns are matched while the footer is read, so that only the metadata of the matched ones is
 * parsed. Each column then gets the first of these bindings that applies:
 *
 *   1. NULL, if the file has no rows. Its types are then not checked at all.
 *   2. A constant, if the path gives the value: a directory's name, or the file's own path for a
 *      column with source 'filename'. This hides a column of the same name in the file.
 *   3. A leaf or a nested column of the file. It is an error if that cannot be read as the declared
 *      type. One that can hold nothing but NULLs becomes a constant NULL.
 *   4. The row's number, for a column with source 'row_number'.
 *   5. NULL, since the file lacks the column; or an error, if missing_columns is 'error'.
 *
 * In a Delta Lake or Iceberg table, columns are matched to the snapshot's schema instead. A
 * partition's value then takes the place of a directory's, and a field that the file lacks has its
 * default (snapshot_columns.h).
 *
 * A nested column is cut down to the leaves that the query needs (needed_leaves.h), and each of its
 * fields that kernels compute on is bound by itself (field_binding.h).
 *
 * The result has two parts for each column. The ColumnBinding tells the engine what to decode and
 * how to convert it. The ColumnMaker, which the engine only carries along, tells src/pg how to make
 * Datums of the values.
 *
 * Binding also records in the Table which columns were found, so that missing_columns.h can report,
 * when the scan ends, those that no file had.
 */
#ifndef FDW_FILE_BINDING_H
#define FDW_FILE_BINDING_H

#include "engine/scan/scan.h"
#include "pg/table/table.h"
#include "pg/values/nested_maker.h"
#include "storage/listing/listing.h"

/* How a column's Datums are made. Which member applies follows from its ColumnBinding. */
typedef struct ColumnMaker {
    LeafMaker leaf; /* also for row numbers */
    NestedMaker *nested;
    NullableDatum constant;
    ErrorData *misfit; /* why the constant of a screened column does not fit, and so is NULL */
} ColumnMaker;

typedef struct BoundFile {
    ColumnMaker *makers; /* for each column */
    ErrorData *defect;   /* why the file is left out, under skip_invalid_files; or NULL */
} BoundFile;

/*
 * Opens and binds a file. The result lives in `arena`, and its `host_part` is a BoundFile.
 * `bytes_read` is the scan's counter. It is NULL when the query is not being executed, and then no
 * warnings are given.
 */
OpenFile file_bind(Table *table, const ListedPath *listed, int64_t *bytes_read, Arena *arena);

#endif
