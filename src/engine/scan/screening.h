/*
 * Screening takes the values that do not fit their columns out of a batch, for a table that asks
 * for that in place of an error. It is done before anything else looks at a column, so filters,
 * cutoffs and the operators above all see the same rows.
 *
 * The deciding columns are screened first. The others follow when the filters' kernels have run, so
 * that they are still decoded only for the rows that are left.
 */
#ifndef ENGINE_SCREENING_H
#define ENGINE_SCREENING_H

#include "engine/scan/scan_state.h"

/* Returns the number of rows that it dropped. */
uint32_t screen_deciding_columns(FileScan *scan);

void screen_other_columns(FileScan *scan);

/* Returns false if every row of the open file is one of the table's. */
bool screening_may_drop_rows(const FileScan *scan);

#endif
