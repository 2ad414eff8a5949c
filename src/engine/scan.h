/* Turns files into filtered batches. Tables, functions, ANALYZE and aggregates all read through it.
 */
#ifndef ENGINE_SCAN_H
#define ENGINE_SCAN_H

#include "engine/pruning.h"
#include "engine/work_queue.h"

typedef enum ScanCounter {
    COUNT_FILES,
    COUNT_FILES_PRUNED,
    COUNT_GROUPS,
    COUNT_GROUPS_PRUNED,
    /* The parts of that which did not come from chunk statistics. */
    COUNT_PRUNED_BY_BLOOM,
    COUNT_PRUNED_BY_PAGE_INDEX,
    COUNT_PRUNED_BY_CUTOFF,
    COUNT_GROUPS_WITHOUT_ENTRY, /* opened, but no dictionary entry matched */
    COUNT_PAGES_SKIPPED,
    COUNT_ROWS_SKIPPED_BY_INDEX,
    COUNT_ROWS_FILTERED,
    COUNT_ROWS_CUT_OFF,
    COUNT_BYTES_READ,
    COUNT_BYTES_SPILLED, /* by an aggregation over the scan */
    SCAN_COUNTERS
} ScanCounter;

typedef struct OpenFile {
    Source *source;
    const Footer *footer;
    const ColumnBinding *bindings;
} OpenFile;

typedef struct ScanSetup {
    const ValueType *types;
    int column_count;
    TimeZone *zone;
    bool use_statistics;
    bool verify_checksums;
    int64_t whole_file_limit; /* a file up to this size is loaded in one piece before any page is */
    int64_t *counters;

    void *host;
    /* False when the file's path alone rules it out. */
    bool (*file_may_match)(void *host, int file);
    /* The footer must have statistics for the columns of the filters and cutoffs. */
    OpenFile (*open_file)(void *host, int file, Arena *arena);
} ScanSetup;

/* What one pass over the files looks for. */
typedef struct ScanQuery {
    FilterList filters;
    bool prunes;
    bool applies_filters;
    bool settles_filters; /* every row that comes out has passed every filter */
    Cutoff *cutoffs;      /* these need `settles_filters` */
    int cutoff_count;
} ScanQuery;

/* Rows of one row group of one file. */
typedef struct RowSpan {
    int file;
    int group;
    RowRange rows;
} RowSpan;

typedef struct BatchScan {
    ScanSetup setup;
    ScanQuery query;
    Arena *arena;
    Batch batch;
    Pruner pruner;

    WorkQueue *queue;
    uint32_t files_helped;
    int claimed_file;
    ByteBuffer pieces;                /* of the claimed file */
    const RowSpan *spans, *spans_end; /* when set, these are read instead of the queue's pieces */

    int file; /* the open one, or ABSENT */
    Arena *file_arena;

    bool is_in_piece;
    bool piece_is_whole_group;
    ByteBuffer ranges; /* of the current piece */
    size_t next_range;
    RowRange postponed[2]; /* the rows before and after a page that is being read out of turn */
    uint32_t batch_rows;
    uint16_t offsets[BATCH_ROWS];
} BatchScan;

/* Destroying `scan->arena` releases the scan. */
BatchScan *scan_create(const ScanSetup *setup, Arena *parent);

/* Starts a pass. The open file, and its last pages, are kept in case they are needed again. */
void scan_start(BatchScan *scan, const ScanQuery *query, WorkQueue *queue);

/* Reads just these spans from now on, without pruning. Those of one group must ascend. */
void scan_visit(BatchScan *scan, const RowSpan *spans, size_t count);

/* Fills `scan->batch` with at least one row. False at the end. */
bool scan_next(BatchScan *scan);

/* The number of rows that scan_next() would still give. Decodes only what the filters need. */
int64_t scan_count_rows(BatchScan *scan);

/* Opens a file for the batch and the pruner, outside the order of the queue. */
void scan_open_file(BatchScan *scan, int file);

/* Brings the counters up to date when a pass stops early. */
void scan_finish_piece(BatchScan *scan);

#endif
