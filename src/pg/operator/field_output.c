#include "pg/operator/field_output.h"

#include "access/htup_details.h"
#include "executor/executor.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"

#include "pg/expr/constant_folding.h"
#include "pg/expr/field_calls.h"
#include "pg/expr/translate.h"
#include "pg/host/host.h"
#include "pg/values/datum.h"

typedef struct Rewriter {
    Translator translator;
    Bitmapset *needed; /* the columns that something uses other than through a field's kernel */
    Bitmapset *spared;
    List *expressions, *values; /* those that have been replaced, and their kernels */
} Rewriter;

static int column_of(const Rewriter *rewriter, const Var *column) {
    return column->varattno > 0
               ? rewriter->translator.layout->column_of_attribute[column->varattno - 1]
               : ABSENT;
}

/*
 * Returns the kernel of an expression that is NULL if its one column is. Kernels run ahead of the
 * tuples, so it must not depend on settings that may change between the fetches of a cursor.
 */
static BatchExpr *kernel_of(Rewriter *rewriter, Node *node, int *column) {
    BatchExpr *value =
        IsA(node, NullTest) ? NULL : translate_on_fields(&rewriter->translator, (Expr *)node);
    List *columns = value ? pull_var_clause(node, 0) : NIL;
    if (list_length(columns) != 1 || has_parameter((Expr *)node) ||
        contain_mutable_functions(node) ||
        (value->kind != EXPR_COLUMN && !type_is_its_datum(value->type)))
        return NULL;
    *column = column_of(rewriter, linitial(columns));
    return value;
}

static bool note_columns(Node *node, void *context) {
    Rewriter *rewriter = context;
    int column;
    if (!node)
        return false;
    if (IsA(node, Var) && column_of(rewriter, (Var *)node) != ABSENT)
        rewriter->needed = bms_add_member(rewriter->needed, column_of(rewriter, (Var *)node));
    else if (IsA(node, Var) && ((Var *)node)->varattno == InvalidAttrNumber)
        return true;
    else if (kernel_of(rewriter, node, &column))
        rewriter->spared = bms_add_member(rewriter->spared, column);
    else
        return expression_tree_walker(node, note_columns, context);
    return false;
}

static Node *replaced(Rewriter *rewriter, Node *node, BatchExpr *value) {
    rewriter->expressions = lappend(rewriter->expressions, node);
    rewriter->values = lappend(rewriter->values, value);
    Var *attribute = copyObject(linitial(pull_var_clause(node, 0)));
    attribute->varattno = (AttrNumber)(rewriter->translator.layout->descriptor->natts +
                                       list_length(rewriter->values));
    attribute->vartype = exprType(node);
    attribute->vartypmod = exprTypmod(node);
    CoalesceExpr *either = makeNode(CoalesceExpr);
    either->coalescetype = attribute->vartype;
    either->coalescecollid = attribute->varcollid = exprCollation(node);
    either->args = list_make2(attribute, node);
    return (Node *)either;
}

static Node *rewrite(Node *node, void *context) {
    Rewriter *rewriter = context;
    int column;
    BatchExpr *value = node ? kernel_of(rewriter, node, &column) : NULL;
    return value && bms_is_member(column, rewriter->spared)
               ? replaced(rewriter, node, value)
               : expression_tree_mutator(node, rewrite, context);
}

static List *rewritten_quals(Rewriter *rewriter, List *quals) {
    List *result = NIL;
    ListCell *cell;
    foreach (cell, quals) {
        int column;
        BatchExpr *value = kernel_of(rewriter, lfirst(cell), &column);
        result = lappend(result, value && bms_is_member(column, rewriter->spared)
                                     ? replaced(rewriter, lfirst(cell), expr_as_condition(value))
                                     : rewrite(lfirst(cell), rewriter));
    }
    return result;
}

static TupleDesc extended(TupleDesc table, List *expressions) {
    TupleDesc descriptor = CreateTemplateTupleDesc(table->natts + list_length(expressions));
    for (int i = 1; i <= table->natts; i++)
        TupleDescCopyEntry(descriptor, (AttrNumber)i, table, (AttrNumber)i);
    for (int i = 0; i < list_length(expressions); i++)
        TupleDescInitEntry(descriptor, (AttrNumber)(table->natts + i + 1), NULL,
                           exprType(list_nth(expressions, i)), exprTypmod(list_nth(expressions, i)),
                           0);
    return descriptor;
}

FieldOutput *field_output_install(ScanState *node, BatchLayout *layout, List *outputs) {
    PlanState *state = &node->ps;
    const Plan *plan = state->plan;
    /* A subquery has been started once already, and must not be again. */
    if (!layout->fields || contain_subplans((Node *)list_make2(plan->qual, plan->targetlist)))
        return NULL;
    Scratch *memory = palloc(sizeof *memory);
    *memory = scratch_in(arena_of(CurrentMemoryContext));
    Rewriter rewriter = {translator_for(layout, memory)};
    /* The target list may have bare columns that nothing above uses, and `outputs` has no such. */
    List *uses = list_concat_copy(plan->qual, outputs);
    ListCell *cell;
    foreach (cell, plan->targetlist)
        if (!IsA(lfirst_node(TargetEntry, cell)->expr, Var))
            uses = lappend(uses, lfirst_node(TargetEntry, cell)->expr);
    if (note_columns((Node *)uses, &rewriter) ||
        bms_is_empty(rewriter.spared = bms_difference(rewriter.spared, rewriter.needed)))
        return NULL;

    List *quals = rewritten_quals(&rewriter, plan->qual),
         *targets = (List *)rewrite((Node *)plan->targetlist, &rewriter);
    if (layout->descriptor->natts + list_length(rewriter.values) > MaxTupleAttributeNumber)
        return NULL;
    FieldOutput *output = palloc(sizeof *output);
    *output = (FieldOutput){extended(layout->descriptor, rewriter.expressions), rewriter.values,
                            rewriter.spared};
    if (!state->ps_ResultTupleSlot)
        ExecInitResultSlot(state, &TTSOpsVirtual);
    state->qual = ExecInitQual(quals, state);
    state->ps_ProjInfo = ExecBuildProjectionInfo(
        targets, state->ps_ExprContext, state->ps_ResultTupleSlot, state, output->descriptor);
    return output;
}
