/* Takes the rows that a table has deleted out of a scan, before anything looks at their values. */
#ifndef ENGINE_DELETIONS_H
#define ENGINE_DELETIONS_H

#include "engine/scan/scan_state.h"

/* Narrows a batch that has just been started. Returns the number of rows that it drops. */
uint32_t deletions_drop_from_batch(FileScan *scan);

/* Counts the deleted rows in the ranges of the current piece that are still to be read. */
int64_t deletions_count_in_ranges(FileScan *scan);

#endif
