#include "pg/child/child_operator.h"

#include "pg/operator/node_counters.h"

typedef struct ChildOperatorState {
    OperatorState base;
    ChildPlan *child;
    NodeCounters counters;
} ChildOperatorState;

static NodeCounters *counters_of(OperatorState *state) {
    return &((ChildOperatorState *)state)->counters;
}

static Pass *open_child(OperatorState *state, bool settles_filters) {
    return child_plan_open(((ChildOperatorState *)state)->child);
}

static void offer_filter(OperatorState *state, RunTimeFilter filter) {
    child_plan_offer_filter(((ChildOperatorState *)state)->child, filter);
}

static void add_to_count(OperatorState *state, ScanCounter counter, int64 amount) {
    node_counters_add(counters_of(state), counter, amount);
}

static void stop(OperatorState *state) {
    child_plan_close(((ChildOperatorState *)state)->child);
}

static void report(OperatorState *state, ExplainState *explain) {
    if (explain->analyze)
        node_counters_report(counters_of(state), explain);
}

static Size prepare_sharing(OperatorState *state, ParallelContext *parallel) {
    return sizeof(CounterValues);
}

static void share(OperatorState *state, ParallelContext *parallel, void *memory) {
    node_counters_share(counters_of(state), parallel, memory);
}

static void detach(OperatorState *state) {
    node_counters_detach(counters_of(state));
}

OperatorState *child_operator_begin(ChildPlan *child, OperatorState base) {
    static const OperatorMethods methods = {.open = open_child,
                                            .offer_filter = offer_filter,
                                            .count = add_to_count,
                                            .stop = stop,
                                            .report = report,
                                            .prepare_sharing = prepare_sharing,
                                            .share = share,
                                            .detach = detach};
    ChildOperatorState *state = palloc(sizeof *state);
    base.methods = &methods;
    base.settled_layout = &child->layout;
    *state = (ChildOperatorState){base, child};
    return &state->base;
}
