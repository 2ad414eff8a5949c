/*
 * Matches a table's columns to the schema of a Delta Lake or Iceberg snapshot. That tells which
 * field of each data file a column reads, and what is known of its values without opening the file.
 */
#ifndef FDW_SNAPSHOT_COLUMNS_H
#define FDW_SNAPSHOT_COLUMNS_H

#include "engine/expr/range.h"
#include "lake/snapshot/file_view.h"
#include "lake/snapshot/snapshot.h"
#include "pg/table/table.h"
#include "pg/values/leaf_maker.h"

typedef struct SnapshotColumn {
    const SchemaNode *field; /* in the snapshot's schema, or NULL if that has none for the column */
    bool is_within_collection; /* the column's name leads through a list or a map to that field */
    /* These are set if the field is a scalar, and can be cast to the column's type. */
    bool has_maker;
    LeafMaker maker;
    ColumnBinding binding;
} SnapshotColumn;

/* `column` must not be a field of another. */
const SnapshotColumn *snapshot_column(Table *table, const DataFile *file, int column);

/*
 * If the file's partition gives the column's value, sets `*result` to that, and returns true.
 * `misfit` is as for path_column_value().
 */
bool snapshot_column_constant(Table *table, const DataFile *file, int column, NullableDatum *result,
                              ErrorData **misfit);

/* Works likewise for the default of a column that the file lacks. */
bool snapshot_column_default(Table *table, const DataFile *file, int column, const FileView *view,
                             NullableDatum *result, ErrorData **misfit);

/* Returns what the snapshot's statistics and partitions tell of the column in this file. */
ValueRange snapshot_column_range(Table *table, const DataFile *file, int column, Scratch *memory);

#endif
