#include "pg/subquery/row_index_operator.h"

#include "executor/nodeHash.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "base/hash.h"
#include "engine/expr/evaluate.h"
#include "engine/rows/row_index.h"
#include "pg/expr/host_expr.h"
#include "pg/expr/stored_input.h"
#include "pg/host/host.h"
#include "pg/join/join_words.h"
#include "pg/operator/explain.h"
#include "pg/operator/server_exchange.h"
#include "pg/scan/scan_operator.h"

/* Starting a pass takes about as long as reading this many rows. */
#define ROWS_OF_LOCAL_PASS 10000
#define ROWS_OF_REMOTE_PASS 1000000
/* Building the index takes about as long as reading the table this often. */
#define SCANS_OF_BUILDING 2
#define FEWEST_PASSES 3

typedef struct RowIndexState {
    OperatorState base;
    const RowIndexOperator *plan;
    ScanOperatorState *scan;
    ServerExchange *exchange;
    int64 passes, look_ups, indexed_rows;
    bool is_given_up;

    Arena *arena; /* of the index; NULL while there is none */
    RowIndex *index;
    const void *zone; /* in which its values were converted */
    BatchInput input;
    BatchSource source;

    /* These last for one pass that the index serves. */
    MemoryContext pass_context;
    Pass pass;
    bool is_serving, has_no_rows, needs_filters;
    FilterList filters;
} RowIndexState;

static void drop_index(RowIndexState *state) {
    if (!state->arena)
        return;
    exchange_end_pass(state->exchange);
    arena_destroy(state->arena);
    state->arena = NULL;
}

static bool is_worth_building(const RowIndexState *state) {
    const RowIndexOperator *plan = state->plan;
    const int64_t *counters = state->scan->counters;
    double passes = (double)state->passes, all = (double)plan->row_groups * plan->rows_in_row_group;
    double spent = (double)(counters[COUNT_ROW_GROUPS] - counters[COUNT_ROW_GROUPS_PRUNED]) *
                       plan->rows_in_row_group -
                   (double)counters[COUNT_ROWS_SKIPPED_BY_INDEX] +
                   passes * (plan->is_remote ? ROWS_OF_REMOTE_PASS : ROWS_OF_LOCAL_PASS);
    return !state->is_given_up && state->passes >= FEWEST_PASSES &&
           spent >= SCANS_OF_BUILDING * all && (plan->keys || spent >= passes * all / 2);
}

/* What is taken from each batch of the scan. */
typedef struct Intake {
    Batch *batch;
    BatchExpr **words;
    int key_count;
    RowCapture capture;
    Vector *columns, *images; /* the rows' words, and then their columns */
} Intake;

/* A row with a NULL key equals nothing, and is dropped. */
static void evaluate_rows(Intake *intake) {
    Batch *batch = intake->batch;
    uint64_t *hashes = scratch_alloc_zeroed(&batch->scratch, batch->row_count * sizeof *hashes);
    uint8_t has_keys[BATCH_ROWS];
    uint16_t kept[BATCH_ROWS + 8];
    memset(has_keys, 1, batch->row_count);
    for (int key = 0; key < intake->key_count; key++) {
        Vector words = expr_evaluate(intake->words[key], batch);
        words = vector_flatten(&words, FORM_INT, batch->row_count, &batch->scratch);
        for (uint32_t row = 0; row < batch->row_count; row++) {
            hashes[row] = hash_word(hashes[row], ((const uint64_t *)words.values)[row]);
            has_keys[row] &= !vector_flag(&words, row);
        }
    }
    uint32_t count = mask_to_indexes(has_keys, batch->row_count, kept);
    intake->columns[0] = vector_select(&(Vector){hashes}, FORM_INT, kept, count, &batch->scratch);
    batch_keep(batch, kept, count);
    if (count > 0)
        row_capture_evaluate(&intake->capture, batch, intake->columns + 1, intake->images + 1);
}

/*
 * Returns false if some value is bad. The planner has made sure that only built-in code runs here,
 * which holds nothing but memory, so its error can be caught without a subtransaction.
 */
static bool try_evaluate_rows(Intake *intake) {
    MemoryContext context = CurrentMemoryContext;
    volatile bool succeeded = true;
    PG_TRY();
    { evaluate_rows(intake); }
    PG_CATCH();
    {
        MemoryContextSwitchTo(context);
        if (ERRCODE_TO_CATEGORY(geterrcode()) != ERRCODE_DATA_EXCEPTION)
            PG_RE_THROW();
        FlushErrorState();
        succeeded = false;
    }
    PG_END_TRY();
    return succeeded;
}

static bool fill_index(RowIndexState *state) {
    List *keys = state->plan->keys;
    Pass *pass = scan_operator_open_for_all_passes(state->scan);
    BatchSource *rows = pass->input->source;
    size_t size = (size_t)(1 + pass->input->layout->column_count) * sizeof(Vector);
    Intake intake = {
        rows->batch,       palloc(list_length(keys) * sizeof(BatchExpr *)),
        list_length(keys), row_capture_for(pass, columns_of_layout(pass->input->layout)),
        palloc(size),      palloc0(size)};
    for (int key = 0; key < intake.key_count; key++)
        intake.words[key] = settled_word_of(pass, list_nth(keys, key));
    for (state->indexed_rows = 0; rows->next(rows); state->indexed_rows += rows->batch->row_count) {
        if (!try_evaluate_rows(&intake) || (!keys && state->index->has_spilled))
            return false;
        if (rows->batch->row_count > 0)
            row_index_add(state->index, intake.columns, intake.images, rows->batch->row_count);
    }
    row_index_finish(state->index);
    return true;
}

static bool next_batch(BatchSource *source) {
    RowIndexState *state = OWNER_OF(source, RowIndexState, source);
    while (!state->has_no_rows && state->index->source.next(&state->index->source)) {
        if (state->needs_filters)
            state->filters =
                host_expr_filters(&state->pass, state->scan->plan->quals, REACH_CERTAIN);
        state->needs_filters = false;
        filters_keep_passing(&state->filters, source->batch);
        if (source->batch->row_count > 0)
            return true;
    }
    return false;
}

static void build_index(RowIndexState *state) {
    BatchLayout *layout = &state->scan->table->layout;
    state->arena = arena_create(arena_of(state->scan->table->context), "parquet_fdw row index");
    MemoryContext caller = MemoryContextSwitchTo(context_of(state->arena));
    state->index = row_index_create(
        layout->types, layout->column_count, &layout->zone, get_hash_memory_limit(),
        exchange_begin_pass(state->exchange, state->arena), state->arena);
    state->source = (BatchSource){state->index->source.batch, next_batch};
    state->input = stored_input_for(layout, &state->source, state->arena);
    state->zone = session_timezone;
    state->is_given_up = !fill_index(state);
    MemoryContextSwitchTo(caller);
    reader_release(state->scan->reader);
    if (state->is_given_up)
        drop_index(state);
}

/* Returns false if a value is not known yet, or fails. The scan then does as PostgreSQL would. */
static bool start_look_up(RowIndexState *state) {
    ExprContext *evaluation = state->input.layout->evaluation;
    uint64_t hash = 0;
    ListCell *cell;
    ResetExprContext(evaluation);
    state->has_no_rows = false;
    foreach (cell, state->plan->values) {
        const Const *value =
            (Const *)fold_constants(lfirst(cell), ALL_PARAMETERS, REACH_UNCERTAIN, evaluation);
        if (!IsA(value, Const))
            return false;
        state->has_no_rows |= value->constisnull;
        if (!value->constisnull)
            hash = hash_word(hash, (uint64_t)word_of_constant(value, &state->pass.memory));
    }
    row_index_look_up(state->index, (int64_t)hash);
    return true;
}

static Pass *open_rows(OperatorState *base, bool settles_filters) {
    RowIndexState *state = (RowIndexState *)base;
    if (state->zone != session_timezone)
        drop_index(state);
    if (!state->arena && is_worth_building(state))
        build_index(state);
    state->is_serving = false;
    if (state->arena) {
        MemoryContextReset(state->pass_context);
        MemoryContext caller = MemoryContextSwitchTo(state->pass_context);
        state->pass = pass_in(state->pass_context, &state->input);
        state->is_serving = start_look_up(state);
        MemoryContextSwitchTo(caller);
    }
    if (!state->is_serving) {
        state->passes++;
        return base->input->methods->open(base->input, settles_filters);
    }
    state->look_ups++;
    state->filters = (FilterList){0};
    state->needs_filters = settles_filters;
    state->input.source = &state->source;
    return &state->pass;
}

static bool follow_time_zone(OperatorState *base, uint32_t last_row) {
    return !((RowIndexState *)base)->is_serving && base->input->methods->follow_time_zone &&
           base->input->methods->follow_time_zone(base->input, last_row);
}

static void offer_filter(OperatorState *base, RunTimeFilter filter) {
    if (base->input->methods->offer_filter)
        base->input->methods->offer_filter(base->input, filter);
}

static void end(OperatorState *base) {
    drop_index((RowIndexState *)base);
}

static void describe(OperatorState *base, ExplainState *explain) {
    base->input->feeds_our_node = base->feeds_our_node;
}

static void report(OperatorState *base, ExplainState *explain) {
    const RowIndexState *state = (RowIndexState *)base;
    if (!explain->analyze || state->look_ups == 0)
        return;
    explain_count("Rows Indexed", state->indexed_rows, explain);
    explain_count("Index Look-Ups", state->look_ups, explain);
    explain_count("Index Bytes Spilled", state->arena ? state->index->exchange->file_size : 0,
                  explain);
}

OperatorState *row_index_operator_begin(const RowIndexOperator *plan, OperatorState base) {
    static const OperatorMethods methods = {.open = open_rows,
                                            .follow_time_zone = follow_time_zone,
                                            .offer_filter = offer_filter,
                                            .end = end,
                                            .describe = describe,
                                            .report = report};
    OperatorState *bottom = base.input->input ? base.input->input : base.input;
    RowIndexState *state = palloc(sizeof *state);
    base.methods = &methods;
    base.settled_layout = base.input->settled_layout;
    *state =
        (RowIndexState){base, plan, (ScanOperatorState *)bottom, exchange_create(NULL, NULL),
                        .pass_context = AllocSetContextCreate(
                            CurrentMemoryContext, "parquet_fdw look-up", ALLOCSET_DEFAULT_SIZES)};
    return &state->base;
}
