#include "pg/top_n/top_groups_operator.h"

#include "lib/binaryheap.h"
#include "utils/datum.h"
#include "utils/memutils.h"
#include "utils/sortsupport.h"

#include "pg/operator/explain.h"
#include "pg/operator/operator_codec.h"
#include "pg/top_n/key_cutoff.h"
#include "pg/top_n/top_n_plan.h"

/* The best keys so far, in one pass. */
typedef struct TopGroups {
    SortSupportData order;
    Form_pg_attribute attribute;
    bool keeps_ties;
    NullableDatum *keys;
    binaryheap *heap; /* of indexes into `keys`, with the worst key on top */
} TopGroups;

static int compare_keys(TopGroups *top, NullableDatum a, NullableDatum b) {
    return ApplySortComparator(a.value, a.isnull, b.value, b.isnull, &top->order);
}

static int order_indexes(Datum a, Datum b, void *argument) {
    TopGroups *top = argument;
    return compare_keys(top, top->keys[DatumGetInt32(a)], top->keys[DatumGetInt32(b)]);
}

static TopGroups *top_groups_create(size_t limit, Form_pg_attribute key, const TopNOperator *plan) {
    TopGroups *top = palloc(sizeof *top);
    *top = (TopGroups){.order = {.ssup_cxt = CurrentMemoryContext,
                                 .ssup_collation = key->attcollation,
                                 .ssup_nulls_first = plan->nulls_first},
                       key,
                       !plan->ties_are_alike,
                       palloc(limit * sizeof(NullableDatum)),
                       binaryheap_allocate((int)limit, order_indexes, top)};
    PrepareSortSupportFromOrderingOp(linitial_oid(plan->sort_operators), &top->order);
    return top;
}

/*
 * Returns false when as many groups as the limit have been admitted that sort ahead of this key,
 * or that will do as well. Otherwise the key is remembered if it is among the best so far.
 */
static bool top_groups_admit(TopGroups *top, NullableDatum key) {
    bool is_full = top->heap->bh_size == top->heap->bh_space,
         is_by_value = top->attribute->attbyval;
    int index = is_full ? DatumGetInt32(binaryheap_first(top->heap)) : top->heap->bh_size;
    if (is_full) {
        int order = compare_keys(top, key, top->keys[index]);
        if (order >= 0)
            return order == 0 && top->keeps_ties;
        if (!is_by_value && !top->keys[index].isnull)
            pfree(DatumGetPointer(top->keys[index].value));
    }

    MemoryContext caller = MemoryContextSwitchTo(top->order.ssup_cxt);
    top->keys[index] = (NullableDatum){
        key.isnull ? 0 : datumCopy(key.value, is_by_value, top->attribute->attlen), key.isnull};
    MemoryContextSwitchTo(caller);
    if (is_full)
        binaryheap_replace_first(top->heap, Int32GetDatum(index));
    else
        binaryheap_add(top->heap, Int32GetDatum(index));
    return true;
}

typedef struct TopGroupsOperatorState {
    OperatorState base;
    const TopNOperator *plan;
    int column; /* of the key in the input's batches; ABSENT when the key is a constant */

    /* These last for one pass. */
    Pass *pass;
    BatchSource source;
    BatchSource *all_groups;
    TopGroups *top;
    bool has_cutoff;
    Cutoff cutoff; /* drops most groups before they need a Datum */
} TopGroupsOperatorState;

static void drop_worse_groups(TopGroupsOperatorState *groups, Batch *batch) {
    Pass *pass = groups->pass;
    MemoryContext row_context = pass->input->layout->evaluation->ecxt_per_tuple_memory,
                  caller = MemoryContextSwitchTo(row_context);
    uint8_t is_admitted[BATCH_ROWS];
    uint32_t before = batch->row_count;
    if (groups->has_cutoff)
        cutoffs_narrow(&groups->cutoff, 1, batch, true);
    for (uint32_t row = 0; row < batch->row_count; row++) {
        NullableDatum key;
        MemoryContextReset(row_context);
        scratch_reset(&pass->row_memory);
        key.value =
            batch_input_datum(pass->input, groups->column, row, &key.isnull, &pass->row_memory);
        is_admitted[row] = top_groups_admit(groups->top, key);
    }
    MemoryContextSwitchTo(caller);
    batch_narrow(batch, is_admitted);
    operator_count(&groups->base, COUNT_ROWS_CUT_OFF, before - batch->row_count);
}

static bool next_batch(BatchSource *source) {
    TopGroupsOperatorState *groups = OWNER_OF(source, TopGroupsOperatorState, source);
    while (groups->all_groups->next(groups->all_groups)) {
        drop_worse_groups(groups, source->batch);
        if (source->batch->row_count > 0)
            return true;
    }
    return false;
}

static Pass *open_best_groups(OperatorState *state, bool settles_filters) {
    TopGroupsOperatorState *groups = (TopGroupsOperatorState *)state;
    size_t limit = top_n_limit(groups->plan, state->node->ps.ps_ExprContext);
    Pass *pass = groups->pass = state->input->methods->open(state->input, true);
    if (limit == 0 || groups->column == ABSENT)
        return pass;
    MemoryContext caller = MemoryContextSwitchTo(pass->context);
    groups->top = top_groups_create(
        limit, batch_layout_attribute(pass->input->layout, groups->column), groups->plan);
    groups->has_cutoff = cutoff_for_key(&groups->cutoff, pass, linitial(groups->plan->keys),
                                        linitial_oid(groups->plan->sort_operators),
                                        null_placement_of(groups->plan), limit);
    MemoryContextSwitchTo(caller);
    groups->all_groups = pass->input->source;
    groups->source = (BatchSource){groups->all_groups->batch, next_batch};
    pass->input->source = &groups->source;
    return pass;
}

static void describe(OperatorState *state, ExplainState *explain) {
    const TopGroupsOperatorState *groups = (TopGroupsOperatorState *)state;
    List *columns = columns_of_plan(state->node->ps.plan);
    explain_expressions("Top-N Key",
                        groups->column == ABSENT ? groups->plan->keys
                                                 : list_make1(list_nth(columns, groups->column)),
                        state->node, explain);
}

OperatorState *top_groups_operator_begin(const TopNOperator *plan, OperatorState base) {
    static const OperatorMethods methods = {.open = open_best_groups, .describe = describe};
    /* The planner has turned the key into a reference to the column that equals it. */
    const Var *key = linitial(plan->keys);
    TopGroupsOperatorState *groups = palloc(sizeof *groups);
    base.methods = &methods;
    *groups = (TopGroupsOperatorState){base, plan, IsA(key, Var) ? key->varattno - 1 : ABSENT};
    return &groups->base;
}
