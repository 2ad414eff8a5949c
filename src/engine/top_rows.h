/*
 * ORDER BY ... LIMIT in two passes, so that other columns are decoded only for the final few rows.
 */
#ifndef ENGINE_TOP_ROWS_H
#define ENGINE_TOP_ROWS_H

#include "engine/scan.h"

/*
 * Runs a scan that has one cutoff to its end, noting the rows that can qualify, and then sets it
 * to visit those again. The notes live in `arena`.
 */
void top_rows_select(BatchScan *scan, Arena *arena);

#endif
