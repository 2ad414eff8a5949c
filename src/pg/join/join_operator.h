/*
 * The operator that joins the rows of a node's two children, and gives the result as batches. The
 * engine's hash join does the work (engine/join/hash_join.h). This operator translates the plan for
 * each pass, and makes the Datums that kernels cannot.
 *
 * As it begins, it offers its probe side a run-time filter for each key. The scans that accept one
 * keep a pointer to an element of `filters`, which is set once the build side has been read. They
 * start their passes only after that, since the engine opens the probe side last.
 */
#ifndef FDW_JOIN_OPERATOR_H
#define FDW_JOIN_OPERATOR_H

#include "pg/child/child_plan.h"

/* `children` has a ChildPlan for the probe side, and one for the build side. */
OperatorState *join_operator_begin(const JoinOperator *plan, List *children, OperatorState base);

#endif
