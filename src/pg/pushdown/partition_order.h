/*
 * Reorders the partitions under a top-N, or under min and max, so that the one whose statistics
 * promise the best keys is read first. Its rows then rule out most of the others. An Append that
 * promises no order may have its branches in any.
 */
#ifndef FDW_PARTITION_ORDER_H
#define FDW_PARTITION_ORDER_H

#include "pg/host/compat.h"

#include "nodes/pathnodes.h"

/* Call this for the input of a sort or a grouping. It changes the paths in place. */
void partitions_put_best_first(const RelOptInfo *input);

#endif
