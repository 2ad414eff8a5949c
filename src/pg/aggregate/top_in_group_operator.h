/*
 * The operator that drops the rows that cannot be among the first few of their group; see
 * engine/aggregate/best_in_group.h. PostgreSQL's own Sort, and its WindowAgg or Unique, still
 * decide.
 */
#ifndef FDW_TOP_IN_GROUP_OPERATOR_H
#define FDW_TOP_IN_GROUP_OPERATOR_H

#include "pg/operator/operator_state.h"

OperatorState *top_in_group_operator_begin(const TopInGroupOperator *plan, OperatorState base);

#endif
