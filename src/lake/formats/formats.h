/* Has all table formats, and finds out which of them a path is. */
#ifndef LAKE_FORMATS_H
#define LAKE_FORMATS_H

#include "lake/snapshot/table_format.h"

/* These are the values of the option `format`, and indexes of TABLE_FORMATS. */
typedef enum FormatName { FORMAT_AUTO, FORMAT_PARQUET, FORMAT_DELTA, FORMAT_ICEBERG } FormatName;

extern const TableFormat TABLE_FORMATS[FORMAT_ICEBERG + 1];

static inline bool format_has_snapshots(const TableFormat *format) {
    return format->locate != NULL;
}

static inline FormatName format_of_snapshot(const TableSnapshot *snapshot) {
    return snapshot->methods == &TABLE_FORMATS[FORMAT_DELTA].snapshot_methods ? FORMAT_DELTA
                                                                              : FORMAT_ICEBERG;
}

/*
 * Sets the request's `format`, and for one with snapshots its root and any metadata file, from the
 * paths that it names. `likely` is a format to try first, which saves a long listing, or
 * FORMAT_AUTO.
 */
void choose_format(TableRequest *request, FormatName stated, FormatName likely);

#endif
