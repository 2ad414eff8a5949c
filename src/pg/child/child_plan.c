#include "pg/child/child_plan.h"

#include "executor/executor.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "pg/child/tuple_batches.h"
#include "pg/expr/column_positions.h"
#include "pg/host/host.h"

/* Returns an element for each column of the node's tuples: the plain column that it is, or NULL. */
static List *plain_columns_of(const PlanState *node) {
    List *columns = NIL;
    ListCell *cell;
    foreach (cell, node->plan->targetlist) {
        Var *column = (Var *)lfirst_node(TargetEntry, cell)->expr;
        columns = lappend(columns, IsA(column, Var) && column->varattno > 0 ? column : NULL);
    }
    return columns;
}

/*
 * Makes the layout describe the giver's batches, in terms of the child's tuples. Returns false, and
 * changes nothing, unless each column of those is a different column of the batches.
 */
static bool adopt_batches(ChildPlan *child, const BatchLayout *given) {
    BatchLayout *layout = &child->layout;
    List *columns = plain_columns_of(child->node);
    AttrNumber *attributes = palloc0(given->column_count * sizeof *attributes);
    int *column_of_attribute = palloc(list_length(columns) * sizeof(int));
    for (int i = 0; i < list_length(columns); i++) {
        const Var *column = list_nth(columns, i);
        int index = column ? given->column_of_attribute[column->varattno - 1] : ABSENT;
        if (index == ABSENT || attributes[index])
            return false;
        attributes[index] = (AttrNumber)(i + 1);
        column_of_attribute[i] = index;
    }
    layout->column_count = given->column_count;
    layout->types = given->types;
    layout->attributes = attributes;
    layout->column_of_attribute = column_of_attribute;
    return true;
}

static DatumRule rule_for(BatchInput *input, int column) {
    BatchInput *origin = ((ChildPlan *)input)->origin;
    return origin->rule_for(origin, column);
}

static Datum make_datum(BatchInput *input, int column, uint32_t row, bool *is_null,
                        Scratch *memory) {
    BatchInput *origin = ((ChildPlan *)input)->origin;
    return origin->make_datum(origin, column, row, is_null, memory);
}

ChildPlan *child_plan_begin(PlanState *node, OperatorFinder find_operator) {
    TupleDesc descriptor = ExecGetResultType(node);
    ChildPlan *child = palloc(sizeof *child);
    *child = (ChildPlan){{&child->layout, rule_for, make_datum},
                         batch_layout_of_first(descriptor, descriptor->natts, node->state),
                         node,
                         find_operator};
    OperatorState *top = find_operator(node);
    if (!top)
        return child;
    top->feeds_our_node = true;
    if (top->settled_layout && adopt_batches(child, top->settled_layout))
        child->giver = top;
    return child;
}

static bool next_given_batch(BatchSource *source) {
    ChildPlan *child = OWNER_OF(source, ChildPlan, source);
    Instrumentation *instrument = child->node->instrument;
    check_stack_depth();
    if (instrument)
        InstrStartNode(instrument);
    bool has_rows = child->origin->source->next(child->origin->source);
    if (instrument)
        InstrStopNode(instrument, has_rows ? source->batch->row_count : 0);
    return has_rows;
}

static void open_giver(ChildPlan *child) {
    if (child->node->chgParam) {
        MemoryContext caller = MemoryContextSwitchTo(child->node->state->es_query_cxt);
        ExecReScan(child->node);
        MemoryContextSwitchTo(caller);
    }
    child->origin = child->giver->methods->open(child->giver, true)->input;
    child->source = (BatchSource){child->origin->source->batch, next_given_batch};
    child->input.source = &child->source;
}

Pass *child_plan_open(ChildPlan *child) {
    MemoryContext context = AllocSetContextCreate(child->node->state->es_query_cxt,
                                                  "parquet_fdw child", ALLOCSET_DEFAULT_SIZES);
    child->pass = pass_in(context, &child->input);
    batch_layout_follow_time_zone(&child->layout);
    batch_input_use_arena(&child->input, arena_of(context));
    MemoryContext caller = MemoryContextSwitchTo(context);
    if (child->giver) {
        open_giver(child);
    } else {
        child->origin = tuple_batches_open(child->node, &child->layout, arena_of(context));
        child->input.source = child->origin->source;
    }
    MemoryContextSwitchTo(caller);
    return &child->pass;
}

void child_plan_close(ChildPlan *child) {
    if (child->pass.context)
        MemoryContextDelete(child->pass.context);
    child->pass.context = NULL;
}

static void offer_to(PlanState *node, RunTimeFilter filter, OperatorFinder find_operator) {
    /* An Append gives the tuples of its children as they are. */
    for (int i = 0; IsA(node, AppendState) && i < ((AppendState *)node)->as_nplans; i++)
        offer_to(((AppendState *)node)->appendplans[i], filter, find_operator);

    OperatorState *top = find_operator(node);
    if (!top || !top->methods->offer_filter)
        return;
    top->feeds_our_node = true;
    filter.key = with_columns_replaced(filter.key, plain_columns_of(node));
    if (filter.key)
        top->methods->offer_filter(top, filter);
}

void child_plan_offer_filter(ChildPlan *child, RunTimeFilter filter) {
    offer_to(child->node, filter, child->find_operator);
}
