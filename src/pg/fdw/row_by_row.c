#include "pg/fdw/row_by_row.h"

#include "executor/executor.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"

#include "pg/aggregate/aggregate_catalog.h"
#include "pg/expr/function_table.h"
#include "pg/expr/translate.h"
#include "pg/host/host.h"
#include "pg/operator/explain.h"
#include "pg/operator/operator_codec.h"
#include "pg/scan/scan_operator.h"
#include "pg/syntax/column_positions.h"

/*
 * Returns what the operator evaluates for each row of its input.
 */
static List *expressions_of(const Operator *plan) {
    const JoinOperator *join = (const JoinOperator *)plan;
    switch (plan->kind) {
    case OPERATOR_SCAN:
        return ((const ScanOperator *)plan)->quals;
    case OPERATOR_AGGREGATE:
        return aggregate_inputs((const AggregateOperator *)plan);
    case OPERATOR_JOIN:
        return list_concat(list_concat_copy(join->keys[0], join->keys[1]),
                           list_concat_copy(join->conditions, join->filters));
    case OPERATOR_UNNEST:
        return ((const UnnestOperator *)plan)->filters;
    case OPERATOR_TOP_IN_GROUP:
        return ((const TopInGroupOperator *)plan)->group_keys;
    default:
        return NIL;
    }
}

/*
 * Such a call has a kernel once its pattern, list or unit is known, which it is when a pass starts.
 */
static bool awaits_parameter(Expr *expr) {
    return has_parameter(expr) && (IsA(expr, ScalarArrayOpExpr) ||
                                   function_is_in_table(call_of_expression(expr).function));
}

/* A part that stands for no expression of its own is named by the nearest one above it. */
static List *add_unknown_parts(List *parts, const BatchExpr *expr, Expr *above) {
    Expr *origin = expr->origin ? expr->origin : above;
    if (expr->kind == EXPR_UNKNOWN)
        return expr->sole_column == NO_COLUMN || awaits_parameter(origin)
                   ? parts
                   : list_append_unique(parts, origin);
    for (int i = 0; expr->has_unknown && i < expr->arg_count; i++)
        parts = add_unknown_parts(parts, expr->args[i], origin);
    return parts;
}

static List *unknown_parts_in(BatchLayout *layout, Expr *expr, const EState *estate) {
    Scratch memory = scratch_in(arena_of(CurrentMemoryContext));
    Translator translator = translator_for(layout, &memory);
    Expr *folded =
        fold_constants(expr, estate->es_param_list_info ? CLIENT_PARAMETERS : NO_PARAMETERS,
                       REACH_UNCERTAIN, layout->evaluation);
    return add_unknown_parts(NIL, translate_expr(&translator, folded), folded);
}

/* Serves an expression about other columns than a table's, by making up a layout for them. */
static List *unknown_parts_of(Expr *expr, EState *estate) {
    List *columns = list_concat_unique(NIL, pull_var_clause((Node *)expr, 0));
    BatchLayout layout =
        batch_layout_of_first(ExecTypeFromExprList(columns), list_length(columns), estate);
    List *parts = unknown_parts_in(&layout, with_column_positions(expr, columns), estate);
    return (List *)with_columns_replaced((Expr *)parts, columns);
}

static List *add_parts(List *parts, List *expressions, BatchLayout *table, EState *estate) {
    ListCell *cell;
    foreach (cell, expressions) {
        Expr *expr = lfirst(cell);
        if (IsA(expr, Var))
            continue;
        parts = list_concat_unique(parts, !is_repeatable(expr) ? list_make1(expr)
                                          : table ? unknown_parts_in(table, expr, estate)
                                                  : unknown_parts_of(expr, estate));
    }
    return parts;
}

void explain_row_by_row(const OperatorState *bottom, const OperatorState *giver,
                        ExplainState *explain) {
    const ScanState *node = bottom->node;
    const Plan *plan = node->ps.plan;
    BatchLayout *table =
        IsA(plan, ForeignScan) ? &((const ScanOperatorState *)bottom)->table->layout : NULL;
    List *parts = NIL, *texts = NIL;
    ListCell *cell;
    for (const Operator *each = operators_from_plan(plan); each; each = each->input)
        parts = add_parts(parts, expressions_of(each), table, node->ps.state);
    /* Where the node gives tuples, PostgreSQL computes its target list as it does any other. */
    foreach (cell, giver && giver->feeds_our_node ? plan->targetlist : NIL)
        parts = add_parts(parts, list_make1(lfirst_node(TargetEntry, cell)->expr),
                          ((const Scan *)plan)->scanrelid > 0 ? table : NULL, node->ps.state);
    foreach (cell, parts)
        texts = lappend(texts, contain_subplans(lfirst(cell))
                                   ? "an expression with a subquery"
                                   : explain_deparse(lfirst(cell), node, explain));
    if (texts)
        explain_remarks("Row by Row", texts, explain);
}
