/*
 * A ChildPlan lets an operator of ours read the plan node below it as batches, whatever that node
 * is. Expressions refer to the child's columns by their position in its tuples.
 *
 * If the child is a node of ours that would only turn batches into tuples, we read those batches,
 * and PostgreSQL never runs that node. We then do for it what the executor would: compute its
 * target list, start it again when its parameters have changed, and count its rows and time for
 * EXPLAIN ANALYZE. The same goes for an Append or a Subquery Scan above such nodes, whose work is
 * done by a stand-in (stand_ins.h). Any other child is run as usual, and its tuples are gathered
 * (tuple_batches.h).
 */
#ifndef FDW_CHILD_PLAN_H
#define FDW_CHILD_PLAN_H

#include "pg/child/projected_input.h"
#include "pg/operator/operator_state.h"

/* Returns the topmost operator that gives batches in a node of ours, a stand-in, or NULL. */
typedef OperatorState *(*OperatorFinder)(PlanState *node);

typedef struct ChildPlan {
    BatchInput input; /* must be first, since its methods cast it to the ChildPlan */
    BatchLayout layout;
    PlanState *node;
    OperatorState *top; /* what the OperatorFinder returned */
    List *values;       /* the node's target list, with NULL for what is not repeatable */
    enum { GATHERS_TUPLES, TAKES_BATCHES, PROJECTS_BATCHES } way;

    /* These last for one pass. */
    Pass pass;
    BatchSource source;
    BatchInput *origin;
    BatchSource *given;        /* by `top` */
    ProjectedInput *projected; /* may be NULL */
} ChildPlan;

/* `node` must have been initialised. */
ChildPlan *child_plan_begin(PlanState *node, OperatorFinder find_operator);

/* Starts a pass, whose source has no open filters. It lasts until child_plan_close(). */
Pass *child_plan_open(ChildPlan *child);
void child_plan_close(ChildPlan *child);

/* Hands a filter to the operators of ours that the child's rows come straight from, if any. */
void child_plan_offer_filter(ChildPlan *child, RunTimeFilter filter);

#endif
