#include "pg/table/table_fields.h"

#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"

#include "pg/expr/constant_folding.h"
#include "pg/expr/field_calls.h"
#include "pg/expr/translate.h"
#include "pg/host/host.h"
#include "pg/syntax/field_tests.h"
#include "pg/syntax/field_uses.h"

static bool has_whole_row(Node *node, void *unused) {
    return node && ((IsA(node, Var) && ((Var *)node)->varattno == InvalidAttrNumber) ||
                    expression_tree_walker(node, has_whole_row, NULL));
}

static bool has_column_with_fields(const Table *table) {
    for (int i = 0; i < table->attribute_count; i++)
        if (table->layout.types[i].id == TYPE_OPAQUE &&
            type_has_fields(table->columns[i].declared.id))
            return true;
    return false;
}

/*
 * A key may be a client's parameter, which holds for the whole execution. Nothing that can change
 * in the meantime may be folded in, or a later pass could ask for a leaf that is not read.
 */
static Expr *with_client_parameters(Table *table, Expr *expr) {
    ExprContext *evaluation = table->layout.evaluation;
    return evaluation->ecxt_param_list_info && has_parameter(expr) && is_repeatable(expr) &&
                   !contain_mutable_functions((Node *)expr)
               ? fold_constants(expr, CLIENT_PARAMETERS, REACH_UNCERTAIN, evaluation)
               : expr;
}

static void assign_uses(Table *table, List *uses) {
    ListCell *cell;
    foreach (cell, uses) {
        const FieldUse *use = lfirst(cell);
        int column = table->layout.column_of_attribute[use->path.column->varattno - 1];
        table->columns[column].uses = lappend(table->columns[column].uses, lfirst(cell));
    }
}

/* Translating the expressions asks the layout for exactly the fields that a pass will ask for. */
static void add_field_columns(Table *table, List *expressions) {
    BatchLayout *layout = &table->layout;
    Scratch memory = scratch_in(arena_of(CurrentMemoryContext));
    Translator translator = translator_for(layout, &memory);
    ListCell *cell;
    layout->takes_new_fields = true;
    foreach (cell, expressions)
        if (unnested_array(lfirst(cell)))
            translate_as_list(&translator, unnested_array(lfirst(cell)));
        else if (is_repeatable(lfirst(cell)))
            translate_expr(&translator, without_field_placeholders(lfirst(cell)));
    layout->takes_new_fields = false;
    scratch_release(&memory);

    table->columns = repalloc(table->columns, layout->column_count * sizeof(TableColumn));
    table->was_found = repalloc(table->was_found, layout->column_count);
    foreach (cell, layout->fields) {
        const FieldColumn *field = lfirst(cell);
        table->columns[field->column] =
            table->columns[layout->column_of_attribute[field->path.column->varattno - 1]];
        table->was_found[field->column] = false;
    }
}

void table_use_fields(Table *table, List *expressions, bool has_kernels) {
    List *folded = NIL;
    ListCell *cell;
    /* Whether a nested value fits depends on all of its leaves. */
    if (!has_column_with_fields(table) || table->options.on_error != ON_ERROR_FAIL)
        return;
    foreach (cell, expressions)
        folded = lappend(folded, with_client_parameters(table, lfirst(cell)));
    if (!has_whole_row((Node *)folded, NULL))
        assign_uses(table, field_uses_in((Node *)folded));
    if (has_kernels)
        add_field_columns(table, folded);
}

List *expressions_on_fields(List *expressions, Index table_index) {
    List *kept = NIL;
    ListCell *cell, *other;
    foreach (cell, expressions) {
        List *own = NIL;
        bool is_plain = is_repeatable(lfirst(cell));
        foreach (other, pull_var_clause(lfirst(cell), PVC_RECURSE_PLACEHOLDERS)) {
            const Var *column = lfirst(other);
            is_plain &= (Index)column->varno == table_index;
            if ((Index)column->varno == table_index &&
                (column->varattno == InvalidAttrNumber || type_has_fields(column->vartype)))
                own = lappend(own, lfirst(other));
        }
        if (own)
            kept = list_concat(kept, is_plain ? list_make1(without_field_placeholders(lfirst(cell)))
                                              : own);
    }
    return kept;
}
