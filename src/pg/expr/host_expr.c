#include "pg/expr/host_expr.h"

#include "executor/executor.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"

#include "pg/expr/translate.h"
#include "pg/values/datum.h"
#include "pg/values/types.h"

/* A larger cache of results would miss the processor's own on nearly every look-up. */
#define LARGEST_RESULT_CACHE ((size_t)64 << 20)

typedef struct HostedExpr {
    HostExpr host;
    Pass *pass;
    Expr *expr;
    /* These are made on first use, since most expressions never have a deferred row. */
    ExprState *state;
    Oid base_type;
    List *columns; /* the indexes of the batch's columns that it reads */
} HostedExpr;

static ExprState *prepare(HostedExpr *hosted) {
    if (hosted->base_type)
        return hosted->state;
    Pass *pass = hosted->pass;
    MemoryContext caller = MemoryContextSwitchTo(pass->context);
    List *vars = pull_var_clause((Node *)hosted->expr, 0);
    ListCell *cell;
    foreach (cell, vars)
        hosted->columns = list_append_unique_int(
            hosted->columns,
            pass->input->layout->column_of_attribute[lfirst_node(Var, cell)->varattno - 1]);
    hosted->base_type = getBaseType(exprType((Node *)hosted->expr));
    if (!hosted->state)
        hosted->state = ExecInitExpr(hosted->expr, NULL);
    MemoryContextSwitchTo(caller);
    return hosted->state;
}

ExprState *host_expr_state(const BatchExpr *settled) {
    return prepare((HostedExpr *)settled->host);
}

static Datum evaluate_row(HostedExpr *hosted, uint32_t row, bool *is_null) {
    Pass *pass = hosted->pass;
    BatchLayout *layout = pass->input->layout;
    ExprState *state = prepare(hosted);
    ListCell *cell;

    CHECK_FOR_INTERRUPTS();
    if (pass->input->values_by_host)
        ++*pass->input->values_by_host;
    ResetExprContext(layout->evaluation);
    scratch_reset(&pass->row_memory);
    MemoryContext caller = MemoryContextSwitchTo(layout->evaluation->ecxt_per_tuple_memory);
    foreach (cell, hosted->columns) {
        int at = layout->attributes[lfirst_int(cell)] - 1;
        layout->row->tts_values[at] = batch_input_datum(
            pass->input, lfirst_int(cell), row, &layout->row->tts_isnull[at], &pass->row_memory);
    }
    Datum value = ExecEvalExpr(state, layout->evaluation, is_null);
    MemoryContextSwitchTo(caller);
    return value;
}

Datum host_expr_datum(const BatchExpr *settled, uint32_t row, bool *is_null) {
    return evaluate_row((HostedExpr *)settled->host, row, is_null);
}

static Cell compute_cell(HostExpr *host, uint32_t row, ValueType type, Scratch *memory) {
    HostedExpr *hosted = (HostedExpr *)host;
    bool is_null;
    Datum value = evaluate_row(hosted, row, &is_null);
    MemoryContext caller =
        MemoryContextSwitchTo(hosted->pass->input->layout->evaluation->ecxt_per_tuple_memory);
    Cell cell = cell_of_datum(value, is_null, hosted->base_type, type, memory);
    MemoryContextSwitchTo(caller);
    return cell;
}

BatchExpr *host_expr_over(Pass *pass, BatchExpr *expr) {
    HostedExpr *hosted = SCRATCH_ARRAY(&pass->memory, HostedExpr, 1);
    *hosted = (HostedExpr){
        {compute_cell, Min(get_hash_memory_limit(), LARGEST_RESULT_CACHE)}, pass, expr->origin};
    BatchExpr *settled = expr_create(EXPR_SETTLED, expr->type, &expr, 1, &pass->memory);
    settled->host = &hosted->host;
    return settled;
}

/* Of AND, OR and CASE, only the first argument is sure to be evaluated, so only it is wrapped. */
static void settle_parts(Pass *pass, BatchExpr *expr) {
    bool is_conditional =
        expr->kind == EXPR_AND || expr->kind == EXPR_OR || expr->kind == EXPR_CHOOSE;
    if (expr->kind == EXPR_UNKNOWN || expr->kind == EXPR_SETTLED ||
        expr->sole_column != SEVERAL_COLUMNS)
        return;
    for (int i = 0; i < (is_conditional ? 1 : expr->arg_count); i++) {
        BatchExpr *arg = expr->args[i];
        if (!arg->has_unknown)
            continue;
        if (arg->origin && (arg->sole_column != SEVERAL_COLUMNS || arg->kind == EXPR_UNKNOWN))
            expr->args[i] = host_expr_over(pass, arg);
        else
            settle_parts(pass, arg);
    }
}

BatchExpr *host_expr_over_parts(Pass *pass, BatchExpr *expr) {
    settle_parts(pass, expr);
    return host_expr_over(pass, expr);
}

BatchExpr *host_expr_image(Pass *pass, Expr *expr) {
    BatchLayout *layout = pass->input->layout;
    Translator translator = translator_for(layout, &pass->memory);
    Expr *folded = fold_constants(expr, ALL_PARAMETERS, REACH_UNCERTAIN, layout->evaluation);
    return host_expr_over(pass, translate_as_image(&translator, folded));
}

BatchExpr *host_expr_of_state(Pass *pass, Expr *expr, ExprState *state) {
    ValueType type = value_type_of(sql_type_base((SqlType){exprType((Node *)expr), -1}));
    BatchExpr *unknown = expr_create(EXPR_UNKNOWN, type, NULL, 0, &pass->memory);
    unknown->origin = expr;
    /* So no result is ever remembered for a dictionary entry. */
    unknown->sole_column = SEVERAL_COLUMNS;
    BatchExpr *settled = host_expr_over(pass, unknown);
    ((HostedExpr *)settled->host)->state = state;
    return settled;
}

FilterList host_expr_filters(Pass *pass, List *clauses, Reach of_first) {
    Filter *filters = SCRATCH_ARRAY(&pass->memory, Filter, list_length(clauses));
    for (int i = 0; i < list_length(clauses); i++) {
        BatchExpr *clause = pass_translate(pass, list_nth(clauses, i), ALL_PARAMETERS,
                                           i == 0 ? of_first : REACH_UNCERTAIN, NULL);
        filters[i] = (Filter){host_expr_over(pass, clause), .may_settle = true};
    }
    return filters_create(filters, list_length(clauses), &pass->memory);
}
