#include "pg/child/append_stand_in.h"

#include "executor/executor.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "pg/host/host.h"
#include "pg/syntax/column_positions.h"
#include "pg/values/types.h"

typedef struct AppendStandIn {
    OperatorState base;
    AppendState *node;
    ChildPlan **branches;
    BatchLayout layout;
    List *columns; /* a reference by position to each column */

    /* These last for one pass. */
    Pass pass;
    BatchSource source;
    ProjectedInput *projected;
    ChildPlan *current; /* the branch that is open, or NULL */
    bool is_finished;
} AppendStandIn;

/* Returns false when no branch is left. */
static bool open_next_branch(AppendStandIn *append) {
    AppendState *node = append->node;
    CHECK_FOR_INTERRUPTS();
    if (append->current)
        child_plan_close(append->current);
    append->current = NULL;
    /* The Append keeps the result of its pruning in the current context. */
    MemoryContext caller = MemoryContextSwitchTo(node->ps.state->es_query_cxt);
    append->is_finished = append->is_finished || !node->choose_next_subplan(node);
    MemoryContextSwitchTo(caller);
    if (append->is_finished)
        return false;
    append->current = append->branches[node->as_whichplan];
    projected_input_use(append->projected, child_plan_open(append->current), append->columns);
    return true;
}

static bool next_batch(BatchSource *source) {
    AppendStandIn *append = OWNER_OF(source, AppendStandIn, source);
    while (!append->current || !append->current->input.source->next(append->current->input.source))
        if (!open_next_branch(append))
            return false;
    projection_start(&append->projected->projection);
    return true;
}

static int64_t count_rows(BatchSource *source) {
    AppendStandIn *append = OWNER_OF(source, AppendStandIn, source);
    int64_t rows = 0;
    while (open_next_branch(append))
        rows += batch_source_count(append->current->input.source);
    return rows;
}

static Pass *open_branches(OperatorState *state, bool settles_filters) {
    AppendStandIn *append = (AppendStandIn *)state;
    Arena *arena =
        arena_create(arena_of(append->node->ps.state->es_query_cxt), "parquet_fdw append");
    batch_layout_follow_time_zone(&append->layout);
    append->projected = projected_input_create(&append->layout, arena);
    append->source = (BatchSource){&append->projected->projection.base, next_batch, count_rows};
    append->projected->input.source = &append->source;
    append->pass = pass_in(context_of(arena), &append->projected->input);
    append->is_finished = false;
    return &append->pass;
}

static void offer_filter(OperatorState *state, RunTimeFilter filter) {
    AppendStandIn *append = (AppendStandIn *)state;
    for (int i = 0; i < append->node->as_nplans; i++)
        child_plan_offer_filter(append->branches[i], filter);
}

static void stop(OperatorState *state) {
    AppendStandIn *append = (AppendStandIn *)state;
    if (append->current)
        child_plan_close(append->current);
    append->current = NULL;
    MemoryContextDelete(append->pass.context);
}

/* Returns a type for the values of two branches. `declared` is that of the column's SQL type. */
static ValueType type_for_both(ValueType a, ValueType b, ValueType declared) {
    if (a.id == TYPE_DECIMAL && b.id == TYPE_DECIMAL)
        return common_decimal(a, b, 0, a.is_loose || b.is_loose || a.scale != b.scale);
    return a.id == b.id && a.is_in_days == b.is_in_days && a.limit == b.limit ? a : declared;
}

static ValueType *type_in_branch(const ChildPlan *branch, int position) {
    return &branch->layout.types[branch->layout.column_of_attribute[position]];
}

static bool has_unknown_scale(const ChildPlan *branch, int position) {
    return branch->way == GATHERS_TUPLES && type_is_any_numeric(*type_in_branch(branch, position));
}

/*
 * A numeric in a tuple may have any scale, and a type for all of those would slow the other
 * branches down. So it gets their type, made loose, and a value that does not fit is deferred.
 */
static ValueType choose_type(const AppendStandIn *append, int position) {
    ValueType declared = append->layout.types[position], type = declared;
    int known = 0;
    for (int i = 0; i < append->node->as_nplans; i++) {
        ValueType own = *type_in_branch(append->branches[i], position);
        if (!has_unknown_scale(append->branches[i], position))
            type = known++ == 0 ? own : type_for_both(type, own, declared);
    }
    if (known < append->node->as_nplans)
        type = decimal_type(Max(type.precision, NARROW_DIGITS), type.scale, true);
    for (int i = 0; i < append->node->as_nplans; i++)
        if (has_unknown_scale(append->branches[i], position))
            *type_in_branch(append->branches[i], position) = type;
    return type;
}

OperatorState *append_stand_in(AppendState *node, OperatorFinder find_operator) {
    static const OperatorMethods methods = {
        .open = open_branches, .offer_filter = offer_filter, .stop = stop};
    TupleDesc descriptor = ExecGetResultType(&node->ps);
    AppendStandIn *append = palloc(sizeof *append);
    *append = (AppendStandIn){{&methods},
                              node,
                              palloc(node->as_nplans * sizeof(ChildPlan *)),
                              batch_layout_of_first(descriptor, descriptor->natts, node->ps.state)};
    bool has_batches = false;
    for (int i = 0; i < node->as_nplans; i++) {
        append->branches[i] = child_plan_begin(node->appendplans[i], find_operator);
        has_batches |= append->branches[i]->way != GATHERS_TUPLES;
    }
    if (!has_batches || node->as_nasyncplans > 0)
        return &append->base;
    for (int i = 0; i < descriptor->natts; i++) {
        const TargetEntry *entry = list_nth(node->ps.plan->targetlist, i);
        append->columns = lappend(append->columns, column_at(i + 1, entry->expr));
        append->layout.types[i] = choose_type(append, i);
    }
    append->base.settled_layout = &append->layout;
    return &append->base;
}
