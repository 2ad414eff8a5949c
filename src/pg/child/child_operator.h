/* The operator that gives the rows of a node's only child, as batches. */
#ifndef FDW_CHILD_OPERATOR_H
#define FDW_CHILD_OPERATOR_H

#include "pg/child/child_plan.h"

OperatorState *child_operator_begin(ChildPlan *child, OperatorState base);

#endif
