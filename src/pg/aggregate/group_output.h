/*
 * Says what the columns of finished groups are: their types, which of them the engine can give, and
 * the Datums of the others.
 */
#ifndef FDW_GROUP_OUTPUT_H
#define FDW_GROUP_OUTPUT_H

#include "engine/aggregate/group_batch.h"
#include "pg/aggregate/group_columns.h"

/*
 * Gives the columns of `output` the narrowest types that follow from those of the input. The nodes
 * above need them before any pass starts, so they cannot depend on parameters.
 */
void group_output_narrow_types(BatchLayout *output, BatchLayout *input, List *keys,
                               List *aggregates);

/* Returns a GroupResult for each column of `output`. */
GroupResult *group_output_results(const GroupColumns *columns, List *grouping_values,
                                  const BatchLayout *output);

/*
 * Returns one column of the group: a key, an aggregate's result, or a partial aggregate's state.
 * The Datum is allocated in `memory` or in the current context.
 */
NullableDatum group_datum(GroupColumns *columns, const GroupLayout *layout, const uint8_t *row,
                          int column, Scratch *memory);

#endif
