#include "pg/join/unnest_operator.h"

#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/array.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "engine/unnest/unnester.h"
#include "pg/expr/field_calls.h"
#include "pg/expr/host_expr.h"
#include "pg/expr/translate.h"
#include "pg/host/host.h"
#include "pg/operator/explain.h"
#include "pg/syntax/column_positions.h"
#include "pg/values/datum.h"

/* No further array is taken apart once this many elements are held. */
#define ENOUGH_ELEMENTS (32 << 10)

typedef struct UnnestState {
    OperatorState base;
    const UnnestOperator *plan;
    ChildPlan *child;
    BatchLayout layout;
    BatchInput input;
    BatchSource source;
    int *origins;     /* as in UnnestSetup */
    int array_column; /* among the child's */
    int list_column;  /* among those of the scan that is the child; or ABSENT */
    SqlType element;

    /* These last for one pass. */
    Pass pass; /* its context is NULL outside a pass */
    Unnester *engine;
    FilterList filters;
    MemoryContext arrays; /* holds the two below, and all that they point to */
    Vector elements;
    NullableDatum *datums;
} UnnestState;

/* Returns false if the scan has deferred one of the batch's lists or elements. */
static bool take_lists_from_scan(UnnestState *unnest, ListView *lists) {
    Batch *batch = unnest->child->given->batch;
    const Vector *column = batch_column(batch, unnest->list_column);
    Vector flat = vector_flatten(column, FORM_WIDE, batch->row_count, &batch->scratch);
    memcpy(lists, flat.values, batch->row_count * sizeof *lists);
    const ListView *last = &lists[batch->row_count - 1];
    return !(flags_summary(flat.flags, batch->row_count) & FLAG_DEFERRED) &&
           !(last->elements &&
             flags_summary(last->elements->flags, last->first + last->count) & FLAG_DEFERRED);
}

static uint32_t take_arrays_apart(UnnestState *unnest, uint32_t row, ListView *lists) {
    BatchInput *input = &unnest->child->input;
    ValueType type = value_type_of(unnest->element);
    MemoryContextReset(unnest->arrays);
    MemoryContext caller = MemoryContextSwitchTo(unnest->arrays);
    Scratch memory = scratch_in(arena_of(unnest->arrays));
    ByteBuffer elements = buffer_in(memory.arena);
    uint32_t count = 0;
    for (; row < input->source->batch->row_count && count < ENOUGH_ELEMENTS; row++) {
        NullableDatum array, element;
        array.value = batch_input_datum(input, unnest->array_column, row, &array.isnull, &memory);
        lists[row] = (ListView){&unnest->elements, count};
        ArrayIterator iterator =
            array.isnull ? NULL : array_create_iterator(DatumGetArrayTypeP(array.value), 0, NULL);
        for (; iterator && array_iterate(iterator, &element.value, &element.isnull); count++)
            *BUFFER_PUSH(&elements, NullableDatum) = element;
        lists[row].count = count - lists[row].first;
        CHECK_FOR_INTERRUPTS();
    }
    unnest->elements = vector_allocate(type_form(type), count, &memory);
    unnest->elements.flags = scratch_alloc(&memory, count);
    unnest->elements.scales = type.is_loose ? scratch_alloc(&memory, count) : NULL;
    unnest->datums = BUFFER_ITEMS(&elements, NullableDatum);
    for (uint32_t i = 0; i < count; i++)
        cell_put(&unnest->elements, type_form(type), i,
                 cell_of_datum(unnest->datums[i].value, unnest->datums[i].isnull,
                               unnest->element.id, type, &memory));
    MemoryContextSwitchTo(caller);
    return row;
}

static uint32_t load_lists(void *host, uint32_t first, ListView *lists) {
    UnnestState *unnest = host;
    return first == 0 && unnest->list_column != ABSENT && take_lists_from_scan(unnest, lists)
               ? unnest->child->given->batch->row_count
               : take_arrays_apart(unnest, first, lists);
}

/* An element is deferred only if it came from an array, and is a number that does not fit. */
static Datum make_datum(BatchInput *input, int column, uint32_t row, bool *is_null,
                        Scratch *memory) {
    UnnestState *unnest = OWNER_OF(input, UnnestState, input);
    if (unnest->origins[column] >= 0)
        return batch_input_datum(&unnest->child->input, unnest->origins[column],
                                 unnest->engine->rows[row], is_null, memory);
    *is_null = vector_flag(batch_column(input->source->batch, column), row) == FLAG_NULL;
    return *is_null ? 0 : unnest->datums[unnest->engine->positions[row]].value;
}

static bool next_batch(BatchSource *source) {
    UnnestState *unnest = OWNER_OF(source, UnnestState, source);
    while (unnest->engine->source.next(&unnest->engine->source)) {
        if (unnest->plan->filters && unnest->filters.count == 0)
            unnest->filters =
                host_expr_filters(&unnest->pass, unnest->plan->filters, REACH_CERTAIN);
        filters_keep_passing(&unnest->filters, source->batch);
        if (source->batch->row_count > 0)
            return true;
    }
    return false;
}

static Pass *open_unnested(OperatorState *state, bool settles_filters) {
    UnnestState *unnest = (UnnestState *)state;
    MemoryContext context = AllocSetContextCreate(state->node->ps.state->es_query_cxt,
                                                  "parquet_fdw unnest", ALLOCSET_DEFAULT_SIZES);
    BatchLayout *layout = &unnest->layout;
    batch_layout_follow_time_zone(layout);
    unnest->pass = pass_in(context, &unnest->input);
    unnest->arrays = AllocSetContextCreate(context, "parquet_fdw arrays", ALLOCSET_DEFAULT_SIZES);
    unnest->filters = (FilterList){0};
    unnest->engine =
        unnester_create(&(UnnestSetup){child_plan_open(unnest->child)->input->source, layout->types,
                                       unnest->origins, layout->column_count, &layout->zone,
                                       unnest->plan->is_left_join, load_lists, unnest},
                        arena_of(context));
    unnest->source = (BatchSource){&unnest->engine->batch, next_batch};
    unnest->input.source = &unnest->source;
    batch_input_use_arena(&unnest->input, arena_of(context));
    return &unnest->pass;
}

static void stop(OperatorState *state) {
    UnnestState *unnest = (UnnestState *)state;
    if (!unnest->pass.context)
        return;
    child_plan_close(unnest->child);
    MemoryContextDelete(unnest->pass.context);
    unnest->pass.context = NULL;
}

static void offer_filter(OperatorState *state, RunTimeFilter filter) {
    UnnestState *unnest = (UnnestState *)state;
    List *in_child = NIL;
    for (int i = 0; i < list_length(unnest->plan->columns); i++) {
        int origin = list_nth_int(unnest->plan->origins, i);
        in_child = lappend(
            in_child, origin > 0 ? column_at(origin, list_nth(unnest->plan->columns, i)) : NULL);
    }
    if ((filter.key = with_columns_replaced(filter.key, in_child)))
        child_plan_offer_filter(unnest->child, filter);
}

static void describe(OperatorState *state, ExplainState *explain) {
    const UnnestOperator *plan = ((UnnestState *)state)->plan;
    explain_expressions("Array",
                        list_make1(column_at(list_length(plan->columns), llast(plan->columns))),
                        state->node, explain);
    explain_quals("Filter", plan->filters, state->node, explain);
}

static int list_column_of(const ChildPlan *child, int position) {
    if (child->way == GATHERS_TUPLES || !child->top->settled_layout->fields)
        return ABSENT;
    Scratch memory = scratch_in(arena_of(CurrentMemoryContext));
    Translator translator = translator_for(child->top->settled_layout, &memory);
    const BatchExpr *list = translate_as_list(&translator, list_nth(child->values, position - 1));
    return list ? list->column : ABSENT;
}

OperatorState *unnest_operator_begin(const UnnestOperator *plan, ChildPlan *child,
                                     OperatorState base) {
    static const OperatorMethods methods = {
        .open = open_unnested, .offer_filter = offer_filter, .stop = stop, .describe = describe};
    const Node *array = llast(plan->columns);
    int count = list_length(plan->columns) - 1, position = llast_int(plan->origins);
    UnnestState *unnest = palloc(sizeof *unnest);
    base.methods = &methods;
    base.settled_layout = &unnest->layout;
    *unnest = (UnnestState){base,
                            plan,
                            child,
                            batch_layout_of_first(base.node->ss_ScanTupleSlot->tts_tupleDescriptor,
                                                  count, base.node->ps.state),
                            {&unnest->layout, rule_by_type, make_datum},
                            .origins = palloc(count * sizeof(int)),
                            .array_column = child->layout.column_of_attribute[position - 1],
                            .list_column = list_column_of(child, position),
                            .element = {get_element_type(exprType(array)), exprTypmod(array)}};
    unnest->layout.output_count = plan->output_count;
    for (int i = 0; i < count; i++) {
        int origin = list_nth_int(plan->origins, i);
        unnest->origins[i] = origin > 0 ? child->layout.column_of_attribute[origin - 1] : origin;
        if (origin > 0)
            unnest->layout.types[i] = child->layout.types[unnest->origins[i]];
        else if (origin == FROM_ELEMENT)
            unnest->layout.types[i] = value_type_of(unnest->element);
    }
    return &unnest->base;
}
