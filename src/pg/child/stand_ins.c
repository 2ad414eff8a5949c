#include "pg/child/stand_ins.h"

#include "executor/executor.h"
#include "optimizer/optimizer.h"

#include "pg/child/append_stand_in.h"
#include "pg/expr/host_expr.h"

/* Stands in for a node that applies quals to the rows of its one child. */
typedef struct FilterStandIn {
    OperatorState base;
    PlanState *node;
    ChildPlan *child;

    /* These last for one pass. */
    BatchSource source;
    BatchSource *all_rows;
    FilterList filters; /* made when the first row has come */
} FilterStandIn;

static bool next_batch(BatchSource *source) {
    FilterStandIn *stand_in = OWNER_OF(source, FilterStandIn, source);
    Pass *pass = &stand_in->child->pass;
    while (stand_in->all_rows->next(stand_in->all_rows)) {
        uint32_t before = source->batch->row_count;
        if (stand_in->filters.count == 0)
            stand_in->filters = host_expr_filters(pass, stand_in->node->plan->qual, REACH_CERTAIN);
        filters_keep_passing(&stand_in->filters, source->batch);
        InstrCountFiltered1(stand_in->node, before - source->batch->row_count);
        if (source->batch->row_count > 0)
            return true;
    }
    return false;
}

static Pass *open_passing_rows(OperatorState *state, bool settles_filters) {
    FilterStandIn *stand_in = (FilterStandIn *)state;
    Pass *pass = child_plan_open(stand_in->child);
    if (!stand_in->node->plan->qual)
        return pass;
    stand_in->filters = (FilterList){0};
    stand_in->all_rows = pass->input->source;
    stand_in->source = (BatchSource){stand_in->all_rows->batch, next_batch};
    pass->input->source = &stand_in->source;
    return pass;
}

static void offer_filter(OperatorState *state, RunTimeFilter filter) {
    FilterStandIn *stand_in = (FilterStandIn *)state;
    if (!contain_volatile_functions((Node *)stand_in->node->plan->qual))
        child_plan_offer_filter(stand_in->child, filter);
}

static void stop(OperatorState *state) {
    child_plan_close(((FilterStandIn *)state)->child);
}

static OperatorState *filter_stand_in(PlanState *node, PlanState *below,
                                      OperatorFinder find_operator) {
    static const OperatorMethods methods = {
        .open = open_passing_rows, .offer_filter = offer_filter, .stop = stop};
    FilterStandIn *stand_in = palloc(sizeof *stand_in);
    *stand_in = (FilterStandIn){{&methods}, node, child_plan_begin(below, find_operator)};
    if (stand_in->child->way != GATHERS_TUPLES && is_repeatable((Expr *)node->plan->qual))
        stand_in->base.settled_layout = &stand_in->child->layout;
    return &stand_in->base;
}

OperatorState *stand_in_for(PlanState *node, OperatorFinder find_operator) {
    if (IsA(node, AppendState))
        return append_stand_in((AppendState *)node, find_operator);
    if (IsA(node, SubqueryScanState))
        return filter_stand_in(node, ((SubqueryScanState *)node)->subplan, find_operator);
    if (IsA(node, ResultState) && outerPlanState(node) && !((ResultState *)node)->resconstantqual)
        return filter_stand_in(node, outerPlanState(node), find_operator);
    return NULL;
}
