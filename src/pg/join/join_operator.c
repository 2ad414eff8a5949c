#include "pg/join/join_operator.h"

#include "executor/nodeHash.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "engine/join/hash_join.h"
#include "pg/expr/host_expr.h"
#include "pg/host/host.h"
#include "pg/join/join_sides.h"
#include "pg/operator/explain.h"
#include "pg/operator/node_counters.h"
#include "pg/operator/server_exchange.h"
#include "pg/values/datum.h"

typedef struct JoinOperatorState {
    OperatorState base;
    const JoinOperator *plan;
    JoinSides sides;
    BatchLayout layout;
    BatchInput input;
    BatchSource source; /* the engine's, wrapped to end the pass after the last batch */
    ServerExchange *exchange;
    NodeCounters counters;

    /* These last for one pass. */
    Pass pass;
    HashJoiner *engine; /* NULL outside a pass */
    const KeyFilter *filters[MOST_JOIN_KEYS];
} JoinOperatorState;

static Datum make_datum(BatchInput *input, int column, uint32_t row, bool *is_null,
                        Scratch *memory) {
    JoinOperatorState *join = OWNER_OF(input, JoinOperatorState, input);
    const Vector *values = batch_column(input->source->batch, column);
    if ((*is_null = vector_flag(values, vector_position(values, row)) == FLAG_NULL))
        return 0;
    JoinedValue value = hash_join_locate(join->engine, column, row);
    if (value.is_stored)
        return datum_of_image(value.image, batch_layout_attribute(input->layout, column)->attbyval);
    return batch_input_datum(&join->sides.children[PROBE_SIDE]->input,
                             join_sides_child_column(&join->sides, column), value.probe_row,
                             is_null, memory);
}

static JoinInput open_input(void *host, JoinSide side) {
    JoinOperatorState *join = host;
    for (int key = 0; side == PROBE_SIDE && key < list_length(join->plan->keys[side]); key++)
        join->filters[key] = &join->engine->build.filters[key];
    return join_sides_open(&join->sides, side);
}

static void stop(OperatorState *state) {
    JoinOperatorState *join = (JoinOperatorState *)state;
    if (!join->engine)
        return;
    node_counters_add(&join->counters, COUNT_PAIRS_REMOVED, join->engine->prober.rows_removed);
    node_counters_add(&join->counters, COUNT_BYTES_SPILLED, exchange_end_pass(join->exchange));
    if (join->engine->build.bytes > 0)
        node_counters_set(&join->counters, COUNT_TABLE_BYTES, (int64)join->engine->build.bytes);
    memset(join->filters, 0, sizeof join->filters);
    child_plan_close(join->sides.children[PROBE_SIDE]);
    child_plan_close(join->sides.children[BUILD_SIDE]);
    MemoryContextDelete(join->pass.context);
    join->engine = NULL;
}

static bool next_batch(BatchSource *source) {
    JoinOperatorState *join = OWNER_OF(source, JoinOperatorState, source);
    if (join->engine && join->engine->source.next(&join->engine->source))
        return true;
    stop(&join->base);
    return false;
}

static Pass *open_join(OperatorState *state, bool settles_filters) {
    JoinOperatorState *join = (JoinOperatorState *)state;
    const JoinOperator *plan = join->plan;
    MemoryContext context = AllocSetContextCreate(state->node->ps.state->es_query_cxt,
                                                  "parquet_fdw join", ALLOCSET_DEFAULT_SIZES);
    MemoryContext caller = MemoryContextSwitchTo(context);
    join->pass = pass_in(context, &join->input);
    batch_layout_follow_time_zone(&join->layout);
    batch_input_use_arena(&join->input, arena_of(context));

    JoinSetup setup = {
        join->sides.rules, list_length(plan->keys[BUILD_SIDE]), plan->batch_count,
        join->sides.columns, join->layout.types, &join->layout.zone,
        /* No other condition may raise an error for a pair whose keys only seemed equal. */
        host_expr_filters(&join->pass, list_concat_copy(plan->rechecks, plan->conditions),
                          REACH_UNCERTAIN),
        host_expr_filters(&join->pass, plan->filters, REACH_UNCERTAIN),
        .expects_few_matches = plan->expects_few_matches, .build_is_whole = plan->build_is_whole,
        .memory_limit = get_hash_memory_limit(),
        .exchange = exchange_begin_pass(join->exchange, arena_of(context)), .host = join,
        .open_input = open_input};
    for (int key = 0; key < setup.key_count; key++)
        setup.set_columns[key] = join_sides_set_column(&join->sides, key);
    join->engine = hash_join_create(&setup, arena_of(context));
    join->source = (BatchSource){join->engine->source.batch, next_batch};
    join->input.source = &join->source;
    MemoryContextSwitchTo(caller);
    return &join->pass;
}

static void offer_filter(OperatorState *state, RunTimeFilter filter) {
    join_sides_pass_on(&((JoinOperatorState *)state)->sides, filter);
}

static void add_to_count(OperatorState *state, ScanCounter counter, int64 amount) {
    node_counters_add(&((JoinOperatorState *)state)->counters, counter, amount);
}

static const char *name_of_type(const JoinOperator *plan) {
    switch (plan->type) {
    case JOIN_INNER:
        return "Inner";
    case JOIN_LEFT:
        return "Left";
    case JOIN_RIGHT:
        return "Right";
    case JOIN_FULL:
        return "Full";
    case JOIN_SEMI:
        return plan->keeps_build_side ? "Right Semi" : "Semi";
    default:
        return plan->null_matches_all   ? "Null-Aware Anti"
               : plan->keeps_build_side ? "Right Anti"
                                        : "Anti";
    }
}

static void describe(OperatorState *state, ExplainState *explain) {
    const JoinOperator *plan = ((JoinOperatorState *)state)->plan;
    ExplainPropertyText("Join Type", name_of_type(plan), explain);
    explain_quals("Hash Cond", plan->equalities, state->node, explain);
    explain_quals("Join Filter", plan->conditions, state->node, explain);
    explain_quals("Filter", plan->filters, state->node, explain);
}

static void report(OperatorState *state, ExplainState *explain) {
    JoinOperatorState *join = (JoinOperatorState *)state;
    if (!explain->analyze)
        return;
    /* A LIMIT may have left the pass open, and its figures are counted only as it ends. */
    stop(state);
    const CounterValues *counts = &join->counters.own;
    explain_count("Rows Removed by Join Filter", counts->of[COUNT_PAIRS_REMOVED], explain);
    ExplainPropertyInteger("Hash Table Size", "kB", (counts->of[COUNT_TABLE_BYTES] + 1023) / 1024,
                           explain);
    node_counters_report(&join->counters, explain);
}

static Size prepare_sharing(OperatorState *state, ParallelContext *parallel) {
    return sizeof(CounterValues) +
           exchange_shared_size(((JoinOperatorState *)state)->exchange, parallel);
}

static void share(OperatorState *state, ParallelContext *parallel, void *memory) {
    JoinOperatorState *join = (JoinOperatorState *)state;
    node_counters_share(&join->counters, parallel, memory);
    exchange_share(join->exchange, parallel, (CounterValues *)memory + 1, state->node->ps.state);
}

static void restart_shared(OperatorState *state) {
    exchange_restart_shared(((JoinOperatorState *)state)->exchange);
}

static void detach(OperatorState *state) {
    node_counters_detach(&((JoinOperatorState *)state)->counters);
    exchange_detach(((JoinOperatorState *)state)->exchange);
}

static size_t board_size(const void *unused, int processes) {
    return join_board_size(processes);
}

/* A column keeps the type that it has in its child, which may be narrower than its SQL type. */
static BatchLayout layout_for(const JoinSides *sides, const ScanState *node) {
    BatchLayout layout = batch_layout_of_first(node->ss_ScanTupleSlot->tts_tupleDescriptor,
                                               sides->plan->batch_count, node->ps.state);
    layout.output_count = sides->plan->output_count;
    for (int i = 0; i < layout.column_count; i++)
        layout.types[i] = sides->children[sides->columns[i].side]
                              ->layout.types[join_sides_child_column(sides, i)];
    return layout;
}

OperatorState *join_operator_begin(const JoinOperator *plan, List *children, OperatorState base) {
    static const OperatorMethods methods = {.open = open_join,
                                            .offer_filter = offer_filter,
                                            .count = add_to_count,
                                            .stop = stop,
                                            .describe = describe,
                                            .report = report,
                                            .prepare_sharing = prepare_sharing,
                                            .share = share,
                                            .restart_shared = restart_shared,
                                            .detach = detach};
    JoinOperatorState *join = palloc(sizeof *join);
    base.methods = &methods;
    base.settled_layout = &join->layout;
    *join = (JoinOperatorState){base, plan, join_sides_of(plan, children),
                                .input = {&join->layout, rule_by_type, make_datum},
                                .exchange = exchange_create(board_size, NULL)};
    join->layout = layout_for(&join->sides, base.node);
    for (int key = 0; key < list_length(plan->keys[PROBE_SIDE]); key++)
        if (list_nth_int(plan->may_filter, key) && !join->sides.rules.gives_unmatched[PROBE_SIDE])
            join_sides_offer_to(
                &join->sides, PROBE_SIDE,
                (RunTimeFilter){list_nth(plan->keys[PROBE_SIDE], key), &join->filters[key]});
    return &join->base;
}
