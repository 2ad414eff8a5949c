/*
 * Gives the batches of an Append's branches, one branch after another. The Append itself still
 * chooses which comes next. So it prunes partitions at run time, and shares the branches out among
 * parallel workers, exactly as it would for tuples.
 */
#ifndef FDW_APPEND_STAND_IN_H
#define FDW_APPEND_STAND_IN_H

#include "pg/child/child_plan.h"

OperatorState *append_stand_in(AppendState *node, OperatorFinder find_operator);

#endif
