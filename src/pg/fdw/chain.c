#include "pg/fdw/chain.h"

#include "pg/aggregate/aggregate_operator.h"
#include "pg/aggregate/top_in_group_operator.h"
#include "pg/child/child_operator.h"
#include "pg/fdw/row_by_row.h"
#include "pg/join/join_operator.h"
#include "pg/join/unnest_operator.h"
#include "pg/operator/operator_codec.h"
#include "pg/operator/tuple_operator.h"
#include "pg/scan/merge_operator.h"
#include "pg/scan/scan_operator.h"
#include "pg/subquery/row_index_operator.h"
#include "pg/top_n/top_groups_operator.h"
#include "pg/top_n/top_joined_operator.h"
#include "pg/top_n/top_rows_operator.h"

static OperatorState *begin_operator(const Operator *plan, OperatorState base, List *children,
                                     int flags) {
    switch (plan->kind) {
    case OPERATOR_SCAN:
        return scan_operator_begin((const ScanOperator *)plan, base, flags);
    case OPERATOR_MERGE:
        return merge_operator_begin((const MergeOperator *)plan, base);
    case OPERATOR_TOP_ROWS:
    case OPERATOR_EXTREMES:
        return top_rows_operator_begin((const TopNOperator *)plan, base);
    case OPERATOR_TOP_GROUPS:
        return top_groups_operator_begin((const TopNOperator *)plan, base);
    case OPERATOR_AGGREGATE:
        return aggregate_operator_begin((const AggregateOperator *)plan, base);
    case OPERATOR_CHILD:
        return child_operator_begin(linitial(children), base);
    case OPERATOR_JOIN:
        return join_operator_begin((const JoinOperator *)plan, children, base);
    case OPERATOR_TOP_JOINED:
        return top_joined_operator_begin((const TopNOperator *)plan, base);
    case OPERATOR_UNNEST:
        return unnest_operator_begin((const UnnestOperator *)plan, linitial(children), base);
    case OPERATOR_ROW_INDEX:
        return row_index_operator_begin((const RowIndexOperator *)plan, base);
    case OPERATOR_TOP_IN_GROUP:
        return top_in_group_operator_begin((const TopInGroupOperator *)plan, base);
    }
    pg_unreachable();
}

static void put_on_top(Chain *chain, OperatorState *top) {
    chain->top = top;
    chain->bottom_up = lappend(chain->bottom_up, top);
}

static void begin_from_bottom(Chain *chain, ScanState *node, const Operator *plan, List *children,
                              int flags) {
    if (plan->input)
        begin_from_bottom(chain, node, plan->input, children, flags);
    put_on_top(chain,
               begin_operator(plan, (OperatorState){NULL, node, chain->top}, children, flags));
}

static const FieldOutput *field_output_of(const Chain *chain, ScanState *node) {
    const ScanOperatorState *scan = linitial(chain->bottom_up);
    return ((const Scan *)node->ps.plan)->scanrelid > 0
               ? field_output_install(node, &scan->table->layout, scan->plan->outputs)
               : NULL;
}

Chain *chain_begin(ScanState *node, List *children, int flags) {
    Chain *chain = palloc0(sizeof *chain);
    begin_from_bottom(chain, node, operators_from_plan(node->ps.plan), children, flags);
    if (!chain->top->methods->next) {
        chain->batch_giver = chain->top;
        put_on_top(chain, tuple_operator_begin((OperatorState){NULL, node, chain->top},
                                               field_output_of(chain, node)));
    }
    chain->shared_offsets = palloc((list_length(chain->bottom_up) + 1) * sizeof(Size));
    return chain;
}

#define CALL_TOP_DOWN(chain, method)                                       \
    do {                                                                   \
        for (OperatorState *each = (chain)->top; each; each = each->input) \
            if (each->methods->method)                                     \
                each->methods->method(each);                               \
    } while (false)

#define CALL_BOTTOM_UP(chain, method, ...)                  \
    do {                                                    \
        ListCell *cell;                                     \
        foreach (cell, (chain)->bottom_up) {                \
            OperatorState *each = lfirst(cell);             \
            if (each->methods->method)                      \
                each->methods->method(each, ##__VA_ARGS__); \
        }                                                   \
    } while (false)

void chain_rescan(Chain *chain) {
    CALL_TOP_DOWN(chain, stop);
    CALL_TOP_DOWN(chain, rescan);
}

void chain_end(Chain *chain) {
    CALL_TOP_DOWN(chain, stop);
    CALL_TOP_DOWN(chain, end);
}

void chain_explain(Chain *chain, ExplainState *explain) {
    CALL_BOTTOM_UP(chain, describe, explain);
    CALL_BOTTOM_UP(chain, report, explain);
    if (explain->verbose)
        explain_row_by_row(linitial(chain->bottom_up), chain->batch_giver, explain);
}

/* The shared memory starts with the offsets, since a worker cannot work them out. */
static Size size_of_offsets(const Chain *chain) {
    return (list_length(chain->bottom_up) + 1) * sizeof(Size);
}

Size chain_shared_size(Chain *chain, ParallelContext *parallel) {
    Size *offset = chain->shared_offsets;
    ListCell *cell;
    *offset = MAXALIGN(size_of_offsets(chain));
    foreach (cell, chain->bottom_up) {
        OperatorState *each = lfirst(cell);
        Size size =
            each->methods->prepare_sharing ? each->methods->prepare_sharing(each, parallel) : 0;
        offset[1] = offset[0] + MAXALIGN(size);
        offset++;
    }
    return *offset;
}

void chain_share(Chain *chain, ParallelContext *parallel, void *memory) {
    const Size *offsets = memory;
    ListCell *cell;
    if (parallel)
        memcpy(memory, chain->shared_offsets, size_of_offsets(chain));
    foreach (cell, chain->bottom_up) {
        OperatorState *each = lfirst(cell);
        if (each->methods->share)
            each->methods->share(each, parallel,
                                 (char *)memory + offsets[foreach_current_index(cell)]);
    }
    chain->is_sharing = true;
}

void chain_restart_shared(Chain *chain) {
    CALL_TOP_DOWN(chain, stop);
    CALL_BOTTOM_UP(chain, restart_shared);
}

/*
 * PostgreSQL calls this before the shared memory goes away. It also calls it between the fetches of
 * a cursor, when nothing is shared and the pass must go on.
 */
void chain_detach(Chain *chain) {
    if (!chain->is_sharing)
        return;
    CALL_TOP_DOWN(chain, stop);
    CALL_BOTTOM_UP(chain, detach);
    chain->is_sharing = false;
}
