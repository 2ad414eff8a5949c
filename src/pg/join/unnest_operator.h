/*
 * The operator for a lateral unnest() of an array of scalars. If its child is a scan, the elements
 * come straight from the file's leaf, and no array is made. Any other child's arrays are taken
 * apart.
 */
#ifndef FDW_UNNEST_OPERATOR_H
#define FDW_UNNEST_OPERATOR_H

#include "pg/child/child_plan.h"

OperatorState *unnest_operator_begin(const UnnestOperator *plan, ChildPlan *child,
                                     OperatorState base);

#endif
