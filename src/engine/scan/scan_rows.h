/*
 * The first half of a scan (see scan.h). It decides which rows are read next, by claiming a piece
 * of a file and pruning it, or by taking the next spans that scan_visit() was given.
 */
#ifndef ENGINE_SCAN_ROWS_H
#define ENGINE_SCAN_ROWS_H

#include "engine/scan/scan_state.h"

/* Makes sure that `scan->ranges` has rows left to read. Returns false at the end of the pass. */
bool scan_find_rows(FileScan *scan);

/* Returns the number of rows that are left in `scan->ranges`. */
int64_t scan_rows_found(const FileScan *scan);

/*
 * Requests remote pages before the first scan_next(). A caller with several scans uses this to make
 * their round trips overlap. It takes one of `shares` parts of the memory. With `expects_rows`, all
 * columns are requested from the start.
 */
void scan_fetch_ahead(FileScan *scan, int shares, bool expects_rows);

/* Opens a file and points the batch and the pruner at it, without claiming it from the queue. */
void scan_open_file(FileScan *scan, int file);

/*
 * Leaves the current piece, and counts the pages that were skipped in it. Call it when a pass stops
 * early, to bring the counters up to date.
 */
void scan_finish_piece(FileScan *scan);

#endif
