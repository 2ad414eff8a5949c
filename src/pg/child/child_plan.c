#include "pg/child/child_plan.h"

#include "executor/executor.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "utils/memutils.h"

#include "pg/child/tuple_batches.h"
#include "pg/host/host.h"
#include "pg/syntax/column_positions.h"

static List *repeatable_values_of(const PlanState *node) {
    List *values = NIL;
    ListCell *cell;
    foreach (cell, node->plan->targetlist) {
        Expr *value = lfirst_node(TargetEntry, cell)->expr;
        values = lappend(values, is_repeatable(value) ? value : NULL);
    }
    return values;
}

/*
 * Makes the layout describe the given batches, in terms of the child's tuples. Returns false, and
 * changes nothing, unless each column of those is a different column of the batches.
 */
static bool adopt_batches(ChildPlan *child, const BatchLayout *given) {
    BatchLayout *layout = &child->layout;
    AttrNumber *attributes = palloc0(given->column_count * sizeof *attributes);
    int *column_of_attribute = palloc(list_length(child->values) * sizeof(int));
    for (int i = 0; i < list_length(child->values); i++) {
        const Var *column = list_nth(child->values, i);
        int index = IsA(column, Var) ? given->column_of_attribute[column->varattno - 1] : ABSENT;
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

/* A scan's target list may name columns that nothing above uses, and that it does not read. */
static bool reads_other_column(Node *node, void *given) {
    if (node && IsA(node, Var))
        return ((BatchLayout *)given)->column_of_attribute[((Var *)node)->varattno - 1] == ABSENT;
    return node && expression_tree_walker(node, reads_other_column, given);
}

static void choose_way(ChildPlan *child, BatchLayout *given) {
    if (!given || list_member_ptr(child->values, NULL) ||
        reads_other_column((Node *)child->values, given))
        return;
    child->way = adopt_batches(child, given) ? TAKES_BATCHES : PROJECTS_BATCHES;
    for (int i = 0; child->way == PROJECTS_BATCHES && i < list_length(child->values); i++)
        child->layout.types[i] = projected_type_of(given, list_nth(child->values, i));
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
                         find_operator(node)};
    if (!child->top)
        return child;
    child->top->feeds_our_node = true;
    child->values = repeatable_values_of(node);
    choose_way(child, child->top->settled_layout);
    return child;
}

static bool next_given_batch(BatchSource *source) {
    ChildPlan *child = OWNER_OF(source, ChildPlan, source);
    Instrumentation *instrument = child->node->instrument;
    check_stack_depth();
    if (instrument)
        InstrStartNode(instrument);
    bool has_rows = child->given->next(child->given);
    if (has_rows && child->projected)
        projection_start(&child->projected->projection);
    if (instrument)
        InstrStopNode(instrument, has_rows ? source->batch->row_count : 0);
    return has_rows;
}

static int64_t count_given_rows(BatchSource *source) {
    ChildPlan *child = OWNER_OF(source, ChildPlan, source);
    Instrumentation *instrument = child->node->instrument;
    if (instrument)
        InstrStartNode(instrument);
    int64_t rows = batch_source_count(child->given);
    if (instrument)
        InstrStopNode(instrument, (double)rows);
    return rows;
}

static void open_top(ChildPlan *child) {
    if (child->node->chgParam) {
        MemoryContext caller = MemoryContextSwitchTo(child->node->state->es_query_cxt);
        ExecReScan(child->node);
        MemoryContextSwitchTo(caller);
    }
    child->origin = child->top->methods->open(child->top, true)->input;
    child->given = child->origin->source;
    child->source = (BatchSource){child->given->batch, next_given_batch, count_given_rows};
    child->input.source = &child->source;
    if (child->way != PROJECTS_BATCHES)
        return;

    Pass *given = palloc(sizeof *given);
    *given = pass_in(child->pass.context, child->origin);
    child->projected = projected_input_create(&child->layout, arena_of(child->pass.context));
    projected_input_use(child->projected, given, child->values);
    child->source.batch = &child->projected->projection.base;
    child->origin = &child->projected->input;
    child->origin->source = &child->source;
}

Pass *child_plan_open(ChildPlan *child) {
    MemoryContext context = AllocSetContextCreate(child->node->state->es_query_cxt,
                                                  "parquet_fdw child", ALLOCSET_DEFAULT_SIZES);
    child->pass = pass_in(context, &child->input);
    batch_layout_follow_time_zone(&child->layout);
    batch_input_use_arena(&child->input, arena_of(context));
    MemoryContext caller = MemoryContextSwitchTo(context);
    if (child->way == GATHERS_TUPLES) {
        child->origin = tuple_batches_open(child->node, &child->layout, arena_of(context));
        child->input.source = child->origin->source;
    } else {
        open_top(child);
    }
    MemoryContextSwitchTo(caller);
    return &child->pass;
}

void child_plan_close(ChildPlan *child) {
    if (!child->pass.context)
        return;
    /* A stand-in has no node of its own that would stop it. */
    if (child->way != GATHERS_TUPLES && !child->top->node)
        child->top->methods->stop(child->top);
    MemoryContextDelete(child->pass.context);
    child->pass.context = NULL;
}

void child_plan_offer_filter(ChildPlan *child, RunTimeFilter filter) {
    if (!child->top || !child->top->methods->offer_filter)
        return;
    filter.key = with_columns_replaced(filter.key, child->values);
    if (filter.key)
        child->top->methods->offer_filter(child->top, filter);
}
