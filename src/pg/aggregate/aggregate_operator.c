#include "pg/aggregate/aggregate_operator.h"

#include "executor/executor.h"
#include "executor/nodeHash.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "utils/memutils.h"

#include "pg/aggregate/group_output.h"
#include "pg/expr/host_expr.h"
#include "pg/host/host.h"
#include "pg/operator/explain.h"
#include "pg/operator/server_exchange.h"
#include "pg/syntax/column_positions.h"

typedef struct AggregateOperatorState {
    OperatorState base;
    const AggregateOperator *plan;
    List *keys, *aggregates; /* in terms of the input's columns */
    ExprState *unrepeatable_having;
    BatchLayout layout;
    BatchInput output;
    BatchSource source;
    ServerExchange *exchange;

    /* These last for one pass. */
    Pass pass; /* its context is NULL outside a pass */
    GroupColumns *columns;
    GroupBatch *groups;
    FilterList having;
    bool has_read_input;
} AggregateOperatorState;

static DatumRule rule_for(BatchInput *output, int column) {
    return (DatumRule){0};
}

static Datum make_datum(BatchInput *output, int column, uint32_t row, bool *is_null,
                        Scratch *memory) {
    AggregateOperatorState *aggregate = OWNER_OF(output, AggregateOperatorState, output);
    const GroupBatch *groups = aggregate->groups;
    NullableDatum datum =
        group_datum(aggregate->columns, groups->table->layout, groups->rows[row], column, memory);
    *is_null = datum.isnull;
    return datum.value;
}

static void stop(OperatorState *state) {
    AggregateOperatorState *aggregate = (AggregateOperatorState *)state;
    if (!aggregate->pass.context)
        return;
    operator_count(state, COUNT_GROUPS_EXCHANGED,
                   aggregation_groups_published(aggregate->groups->aggregation));
    operator_count(state, COUNT_BYTES_SPILLED, exchange_end_pass(aggregate->exchange));
    MemoryContextDelete(aggregate->pass.context);
    aggregate->pass.context = NULL;
}

/* Call this only if there is a group, since it may run the subqueries of the first clause. */
static FilterList filters_of_having(AggregateOperatorState *aggregate) {
    Pass *pass = &aggregate->pass;
    if (!aggregate->unrepeatable_having)
        return host_expr_filters(pass, aggregate->plan->having, REACH_CERTAIN);
    Filter *all = SCRATCH_ARRAY(&pass->memory, Filter, 1);
    *all = (Filter){host_expr_of_state(pass, make_ands_explicit(aggregate->plan->having),
                                       aggregate->unrepeatable_having),
                    .may_settle = true};
    return filters_create(all, 1, &pass->memory);
}

static bool first_groups(AggregateOperatorState *aggregate) {
    MemoryContext caller = MemoryContextSwitchTo(aggregate->pass.context);
    aggregate->has_read_input = true;
    aggregation_run(aggregate->groups->aggregation, aggregate->columns->pass->input->source);
    bool has_groups = group_batch_next(aggregate->groups);
    if (has_groups)
        aggregate->having = filters_of_having(aggregate);
    MemoryContextSwitchTo(caller);
    return has_groups;
}

static bool next_batch(BatchSource *source) {
    AggregateOperatorState *aggregate = OWNER_OF(source, AggregateOperatorState, source);
    while (aggregate->pass.context &&
           (aggregate->has_read_input ? group_batch_next(aggregate->groups)
                                      : first_groups(aggregate))) {
        filters_keep_passing(&aggregate->having, source->batch);
        if (source->batch->row_count > 0)
            return true;
    }
    stop(&aggregate->base);
    return false;
}

static uint32_t *bits_of_sets(const AggregateOperator *plan) {
    uint32_t *bits = palloc(list_length(plan->absent_keys) * sizeof *bits);
    for (int i = 0; i < list_length(plan->absent_keys); i++)
        bits[i] = (uint32_t)list_nth_int(plan->absent_keys, i);
    return bits;
}

static Pass *open_groups(OperatorState *state, bool settles_filters) {
    AggregateOperatorState *aggregate = (AggregateOperatorState *)state;
    BatchLayout *layout = &aggregate->layout;
    Arena *arena =
        arena_create(arena_of(state->node->ps.state->es_query_cxt), "parquet_fdw groups");
    MemoryContext caller = MemoryContextSwitchTo(context_of(arena));
    GroupColumns *columns = aggregate->columns = group_columns_for(
        state->input->methods->open(state->input, true), aggregate->keys, aggregate->aggregates);
    columns->setup.absent_keys = bits_of_sets(aggregate->plan);
    columns->setup.set_count = list_length(aggregate->plan->absent_keys);
    columns->setup.memory_limit = get_hash_memory_limit();
    columns->setup.exchange = exchange_begin_pass(aggregate->exchange, arena);

    aggregate->pass = pass_in(context_of(arena), &aggregate->output);
    batch_layout_follow_time_zone(layout);
    batch_input_use_arena(&aggregate->output, arena);
    aggregate->groups =
        group_batch_create(aggregation_create(&columns->setup, arena),
                           group_output_results(columns, aggregate->plan->grouping_values, layout),
                           layout->types, layout->column_count, &layout->zone, arena);
    aggregate->has_read_input = false;
    aggregate->source = (BatchSource){&aggregate->groups->base, next_batch};
    aggregate->output.source = &aggregate->source;
    MemoryContextSwitchTo(caller);
    return &aggregate->pass;
}

static bool is_in_every_set(const AggregateOperator *plan, int key) {
    ListCell *cell;
    foreach (cell, plan->absent_keys)
        if (lfirst_int(cell) >> key & 1)
            return false;
    return true;
}

/* Dropping the rows that have some value of a key takes only that key's groups from the result. */
static void offer_filter(OperatorState *state, RunTimeFilter filter) {
    const AggregateOperatorState *aggregate = (AggregateOperatorState *)state;
    const Var *column = as_plain_column(filter.key);
    int key = column ? column->varattno - 1 : PG_INT32_MAX;
    if (key < list_length(aggregate->keys) && is_in_every_set(aggregate->plan, key) &&
        !aggregate->unrepeatable_having && state->input->methods->offer_filter)
        state->input->methods->offer_filter(
            state->input, (RunTimeFilter){list_nth(aggregate->keys, key), filter.keys});
}

/* Returns each set as in SQL, such as "(a, b)". */
static List *texts_of_sets(const AggregateOperator *plan, const ScanState *node,
                           ExplainState *explain) {
    List *texts = NIL;
    ListCell *cell;
    foreach (cell, plan->absent_keys) {
        StringInfo keys = makeStringInfo();
        for (int key = 0; key < list_length(plan->keys); key++)
            if (!(lfirst_int(cell) >> key & 1))
                appendStringInfo(keys, "%s%s", keys->len > 0 ? ", " : "",
                                 explain_deparse(list_nth(plan->keys, key), node, explain));
        texts = lappend(texts, psprintf("(%s)", keys->data));
    }
    return texts;
}

static void describe(OperatorState *state, ExplainState *explain) {
    const AggregateOperator *plan = ((AggregateOperatorState *)state)->plan;
    explain_expressions("Group Key", plan->keys, state->node, explain);
    if (list_length(plan->absent_keys) > 1)
        ExplainPropertyList("Grouping Sets", texts_of_sets(plan, state->node, explain), explain);
    if (plan->aggregates)
        explain_expressions("Pushed Aggregates", plan->aggregates, state->node, explain);
    else
        ExplainPropertyList("Pushed Aggregates",
                            explain->format == EXPLAIN_FORMAT_TEXT ? list_make1("none") : NIL,
                            explain);
    explain_quals("Having", plan->having, state->node, explain);
}

static size_t board_size(const void *context, int processes) {
    const AggregateOperator *plan = context;
    int distinct_count = 0;
    ListCell *cell;
    foreach (cell, plan->aggregates)
        distinct_count += aggregate_is_distinct(lfirst(cell));
    return aggregation_boards_size(list_length(plan->absent_keys), distinct_count, processes);
}

static Size prepare_sharing(OperatorState *state, ParallelContext *parallel) {
    return exchange_shared_size(((AggregateOperatorState *)state)->exchange, parallel);
}

static void share(OperatorState *state, ParallelContext *parallel, void *memory) {
    exchange_share(((AggregateOperatorState *)state)->exchange, parallel, memory,
                   state->node->ps.state);
}

static void restart_shared(OperatorState *state) {
    exchange_restart_shared(((AggregateOperatorState *)state)->exchange);
}

static void detach(OperatorState *state) {
    exchange_detach(((AggregateOperatorState *)state)->exchange);
}

OperatorState *aggregate_operator_begin(const AggregateOperator *plan, OperatorState base) {
    static const OperatorMethods methods = {.open = open_groups,
                                            .offer_filter = offer_filter,
                                            .stop = stop,
                                            .describe = describe,
                                            .prepare_sharing = prepare_sharing,
                                            .share = share,
                                            .restart_shared = restart_shared,
                                            .detach = detach};
    AggregateOperatorState *aggregate = palloc(sizeof *aggregate);
    bool reads_child = plan->base.input->kind == OPERATOR_CHILD;
    base.methods = &methods;
    base.settled_layout = &aggregate->layout;
    *aggregate = (AggregateOperatorState){
        base,
        plan,
        reads_child ? plan->input_keys : plan->keys,
        reads_child ? plan->input_aggregates : plan->aggregates,
        is_repeatable((Expr *)plan->having) ? NULL : ExecInitQual(plan->having, &base.node->ps),
        batch_layout_of_first(base.node->ss_ScanTupleSlot->tts_tupleDescriptor,
                              list_length(plan->keys) + list_length(plan->aggregates) +
                                  list_length(plan->groupings),
                              base.node->ps.state),
        {&aggregate->layout, rule_for, make_datum},
        .exchange = exchange_create(board_size, plan)};

    const OperatorState *origin = base.input;
    while (!origin->settled_layout)
        origin = origin->input;
    group_output_narrow_types(&aggregate->layout, origin->settled_layout, aggregate->keys,
                              aggregate->aggregates);
    return &aggregate->base;
}
