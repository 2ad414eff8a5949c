#include "pg/aggregate/top_in_group_operator.h"

#include "executor/nodeHash.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "engine/aggregate/best_in_group.h"
#include "pg/aggregate/group_columns.h"
#include "pg/expr/host_expr.h"
#include "pg/expr/stored_input.h"
#include "pg/host/host.h"
#include "pg/operator/explain.h"
#include "pg/operator/server_exchange.h"
#include "pg/top_n/key_cutoff.h"
#include "pg/top_n/top_n_plan.h"

typedef struct TopInGroupState {
    OperatorState base;
    const TopInGroupOperator *plan;
    BatchLayout layout;
    ServerExchange *exchange;

    /* These last for one pass. */
    Pass pass; /* its context is NULL outside a pass */
    BatchInput output;
    BatchSource source;
    BatchSource *best;
    int64_t rows_removed;
} TopInGroupState;

static void stop(OperatorState *state) {
    TopInGroupState *top = (TopInGroupState *)state;
    if (!top->pass.context)
        return;
    operator_count(state, COUNT_BYTES_SPILLED, exchange_end_pass(top->exchange));
    MemoryContextDelete(top->pass.context);
    top->pass.context = NULL;
}

static bool next_batch(BatchSource *source) {
    TopInGroupState *top = OWNER_OF(source, TopInGroupState, source);
    bool has_rows = top->pass.context && top->best->next(top->best);
    operator_count(&top->base, COUNT_ROWS_CUT_OFF, top->rows_removed);
    top->rows_removed = 0;
    if (!has_rows)
        stop(&top->base);
    return has_rows;
}

/* If the rows cannot be ranked after all, they are made to tie, and so all of them are given. */
static Cutoff *order_of(const TopNOperator *plan, Pass *rows, bool has_limit) {
    if (!plan->keys && has_limit)
        return NULL;
    Cutoff *order = palloc(sizeof *order);
    if (has_limit && cutoff_for_key(order, rows, linitial(plan->keys),
                                    linitial_oid(plan->sort_operators), null_placement_of(plan), 1))
        order->key = host_expr_over(rows, order->key);
    else
        *order = (Cutoff){expr_constant((Cell){.flag = 0}, type_of(TYPE_INT8), &rows->memory)};
    return order;
}

static Pass *open_best_rows(OperatorState *state, bool settles_filters) {
    TopInGroupState *top = (TopInGroupState *)state;
    const TopInGroupOperator *plan = top->plan;
    size_t limit = top_n_limit(&plan->base, state->node->ps.ps_ExprContext);
    Pass *rows = state->input->methods->open(state->input, true);
    Arena *arena =
        arena_create(arena_of(state->node->ps.state->es_query_cxt), "parquet_fdw best rows");
    MemoryContext caller = MemoryContextSwitchTo(context_of(arena));
    BestSetup setup = {rows->input->source,
                       row_capture_for(rows, columns_of_layout(&top->layout)),
                       palloc(list_length(plan->group_keys) * sizeof(BatchExpr *)),
                       list_length(plan->group_keys),
                       special_key,
                       order_of(&plan->base, rows, limit > 0),
                       Max(limit, 1),
                       plan->counts_ties_once,
                       get_hash_memory_limit(),
                       exchange_begin_pass(top->exchange, arena),
                       &top->rows_removed};
    for (int key = 0; key < setup.key_count; key++)
        setup.keys[key] = group_key_of(rows, list_nth(plan->group_keys, key));
    top->best = best_in_group_create(&setup, arena);
    top->source = (BatchSource){top->best->batch, next_batch};
    top->output = stored_input_for(&top->layout, &top->source, arena);
    top->pass = pass_in(context_of(arena), &top->output);
    MemoryContextSwitchTo(caller);
    return &top->pass;
}

static void describe(OperatorState *state, ExplainState *explain) {
    const TopInGroupOperator *plan = ((TopInGroupState *)state)->plan;
    explain_expressions("Group Key", plan->group_keys, state->node, explain);
    explain_expressions("Top-N Key", plan->base.keys, state->node, explain);
}

OperatorState *top_in_group_operator_begin(const TopInGroupOperator *plan, OperatorState base) {
    static const OperatorMethods methods = {
        .open = open_best_rows, .stop = stop, .describe = describe};
    const BatchLayout *child = base.input->settled_layout;
    TopInGroupState *top = palloc(sizeof *top);
    base.methods = &methods;
    *top = (TopInGroupState){base, plan,
                             batch_layout_of_first(base.node->ss_ScanTupleSlot->tts_tupleDescriptor,
                                                   list_length(plan->columns), base.node->ps.state),
                             exchange_create(NULL, NULL)};
    for (int i = 0; i < top->layout.column_count; i++)
        top->layout.types[i] = child->types[child->column_of_attribute[i]];
    return &top->base;
}
