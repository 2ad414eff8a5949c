/* Makes the results of percentiles, mode(), string_agg() and array_agg() from the held values. */
#ifndef FDW_HELD_RESULTS_H
#define FDW_HELD_RESULTS_H

#include "pg/aggregate/group_columns.h"

/* The Datum is allocated in `memory` or in the current context. */
NullableDatum held_result(const GroupColumns *columns, GroupColumn *column, const uint8_t *row,
                          Scratch *memory);

#endif
