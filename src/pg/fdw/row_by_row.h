/* Tells EXPLAIN VERBOSE which parts of a node's expressions have no kernel. */
#ifndef FDW_ROW_BY_ROW_H
#define FDW_ROW_BY_ROW_H

#include "pg/operator/operator_state.h"

/*
 * `bottom` and `giver` are the node's lowest operator, and its highest that gives batches, if any.
 */
void explain_row_by_row(const OperatorState *bottom, const OperatorState *giver,
                        ExplainState *explain);

#endif
