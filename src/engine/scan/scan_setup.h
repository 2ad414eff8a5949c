/*
 * Defines what the host gives a scan, both once and for each pass, and the counters that the scan
 * keeps for EXPLAIN.
 */
#ifndef ENGINE_SCAN_SETUP_H
#define ENGINE_SCAN_SETUP_H

#include "base/row_bitmap.h"
#include "engine/batch/row_span.h"
#include "engine/pruning/pruning.h"

typedef enum ScanCounter {
    COUNT_FILES,
    COUNT_FILES_PRUNED,
    COUNT_ROW_GROUPS,
    COUNT_ROW_GROUPS_PRUNED,
    /*
     * The next three are the parts of COUNT_ROW_GROUPS_PRUNED that are not due to testing the
     * filters against chunk statistics.
     */
    COUNT_PRUNED_BY_BLOOM,
    COUNT_PRUNED_BY_PAGE_INDEX,
    COUNT_PRUNED_BY_CUTOFF,
    COUNT_ROW_GROUPS_WITHOUT_ENTRY, /* opened, but no dictionary entry passed a filter */
    COUNT_PAGES_SKIPPED,
    COUNT_ROWS_SKIPPED_BY_INDEX,
    COUNT_ROWS_DELETED,
    COUNT_ROWS_FILTERED,
    COUNT_ROWS_WITHOUT_PARTNER, /* dropped by the run-time filter of a join */
    COUNT_ROWS_CUT_OFF,
    COUNT_VALUES_BY_HOST, /* computed for one row, where no kernel could */
    /* From here on they count no rows of a pass, and first_row.c does not set them back. */
    COUNT_BYTES_READ,
    COUNT_REQUESTS,
    COUNT_RETRIES,
    COUNT_WAIT_MICROS,
    COUNT_INVALID_FILES,
    COUNT_MISFITS, /* values that were made NULL, or rows that were dropped for one */
    /* The rest are kept for the operators above a scan. */
    COUNT_BYTES_SPILLED,
    COUNT_GROUPS_EXCHANGED,
    COUNT_PAIRS_REMOVED, /* by the conditions of a join */
    COUNT_TABLE_BYTES,   /* the size of a join's table */
    SCAN_COUNTERS
} ScanCounter;

typedef struct OpenFile {
    Source *source;
    const Footer *footer;
    const ColumnBinding *bindings; /* one for each column of the scan */
    void *host_part;               /* whatever else the host keeps for the file */
    bool may_have_deleted_rows;
} OpenFile;

typedef struct ScanSetup {
    const ValueType *types;
    int column_count;
    TimeZone *zone;
    bool use_statistics;
    bool verify_checksums;
    int64_t whole_file_limit; /* a file up to this size is read whole, before its first page */
    int64_t *counters;        /* indexed by ScanCounter */

    void *host; /* passed to the callbacks */
    /* Returns false when the file can be ruled out without opening it, as by its path. */
    bool (*file_may_match)(void *host, int file);
    /* Opens a file. Its footer must have statistics for the columns of the filters and cutoffs. */
    OpenFile (*open_file)(void *host, int file, Arena *arena);

    /* The memory that the lookahead may use. It is 0 when all files are local. */
    int64_t buffer_bytes;
    /*
     * Starts to fetch a file's footer. Returns true if open_file() would not have to wait
     * for it.
     */
    bool (*announce_file)(void *host, int file);

    /*
     * Clears `fits` for each row of the batch whose value does not fit the column, and returns true
     * if there was one. It is NULL if no column is ever screened.
     */
    bool (*find_misfits)(void *host, int column, uint8_t *fits);
    bool drops_misfits; /* their rows are dropped; otherwise the values become NULL */

    /* Finds the rows of a file that its table has deleted. */
    RowBitmap (*read_deleted_rows)(void *host, int file, int64_t row_count, Arena *arena);
} ScanSetup;

/* What one pass over the files looks for. */
typedef struct ScanQuery {
    FilterList filters;
    bool prunes;
    bool applies_filters;     /* the scan runs the filters' kernels on each batch */
    bool settles_filters;     /* every row that comes out has passed every filter */
    bool reads_only_deciding; /* no column is read but those of the filters and cutoffs */
    Cutoff *cutoffs;          /* allowed only with `settles_filters` */
    int cutoff_count;
} ScanQuery;

#endif
