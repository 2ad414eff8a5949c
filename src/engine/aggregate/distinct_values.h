/*
 * A DISTINCT aggregate collects its values in a grouping of its own, whose keys are those of the
 * groups and then the argument. That removes the duplicates, within the memory limit and across
 * processes. Each value that is left is then added to its group.
 */
#ifndef ENGINE_DISTINCT_VALUES_H
#define ENGINE_DISTINCT_VALUES_H

#include "engine/aggregate/grouping.h"
#include "engine/aggregate/intake.h"

/* Completes a grouping that has its `memory_limit`, `exchange` and `board`. */
void distinct_values_init(Grouping *values, const Accumulator *accumulator,
                          const GroupLayout *of_groups, Arena *arena);

/* Adds the batch's rows, whose group keys are `keys`. */
void distinct_values_collect(Grouping *values, const Accumulator *accumulator, const Vector *keys,
                             SpecialKey special_key, Batch *batch);

/*
 * Claims published partitions until none is left, and adds their values to this process's groups.
 */
void distinct_values_add(Grouping *values, const Accumulator *accumulator, Grouping *groups,
                         Scratch *scratch);

#endif
