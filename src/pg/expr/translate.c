#include "pg/expr/translate.h"

#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/array.h"
#include "utils/lsyscache.h"

#include "engine/functions/greatest.h"
#include "pg/expr/field_calls.h"
#include "pg/expr/text_calls.h"
#include "pg/expr/translate_call.h"
#include "pg/values/collation.h"
#include "pg/values/types.h"

/* An expression that is deeper or larger than this is left to PostgreSQL; see exceeds(). */
#define DEEPEST_NODE 64
#define MOST_NODES 4096

static ValueType type_of_expression(Expr *expr) {
    return value_type_of(
        sql_type_base((SqlType){exprType((Node *)expr), exprTypmod((Node *)expr)}));
}

static BatchExpr *translate_column(Translator *translator, const Var *var) {
    int column = translator->layout->column_of_attribute[var->varattno - 1];
    return expr_column(column, translator->layout->types[column], translator->builder.memory);
}

/*
 * Returns true unless the expression is sure to be NULL whenever one of its columns is. Only the
 * kinds of node that are known to pass a NULL on are trusted. For example, "x <> ALL (list)" is
 * true for an empty list, even if x is NULL.
 */
static bool may_hide_null(Node *node, void *unused) {
    if (!node || IsA(node, Var) || !contain_var_clause(node))
        return false;
    switch (nodeTag(node)) {
    case T_OpExpr:
        if (!op_strict(((OpExpr *)node)->opno))
            return true;
        break;
    case T_FuncExpr:
        if (!func_strict(((FuncExpr *)node)->funcid))
            return true;
        break;
    case T_ScalarArrayOpExpr: {
        const ScalarArrayOpExpr *call = (ScalarArrayOpExpr *)node;
        const Const *array = lsecond(call->args);
        bool has_elements = IsA(array, Const) && !array->constisnull &&
                            ARR_NDIM(DatumGetArrayTypeP(array->constvalue)) > 0;
        if (!op_strict(call->opno) || (contain_var_clause(linitial(call->args)) && !has_elements))
            return true;
        break;
    }
    case T_BoolExpr:
        if (((BoolExpr *)node)->boolop != NOT_EXPR)
            return true;
        break;
    case T_List:
    case T_RelabelType:
    case T_CoerceViaIO:
    case T_ArrayCoerceExpr:
    case T_FieldSelect:
        break;
    default:
        return true;
    }
    return expression_tree_walker(node, may_hide_null, NULL);
}

static bool has_fields(const Translator *translator) {
    return translator->layout->fields || translator->layout->takes_new_fields;
}

typedef struct Inputs {
    Translator *translator;
    List *columns;
} Inputs;

/* A field takes the place of its column, so that results can be remembered by its values. */
static bool collect_inputs(Node *node, void *context) {
    Inputs *inputs = context;
    if (!node)
        return false;
    BatchExpr *column = IsA(node, Var) ? translate_column(inputs->translator, (Var *)node)
                        : has_fields(inputs->translator)
                            ? translate_as_field(inputs->translator, (Expr *)node)
                            : NULL;
    if (column)
        inputs->columns = lappend(inputs->columns, column);
    return !column && expression_tree_walker(node, collect_inputs, context);
}

static BatchExpr *unknown_node(Translator *translator, Expr *expr) {
    Inputs inputs = {translator};
    collect_inputs((Node *)expr, &inputs);
    BatchExpr **columns = palloc(list_length(inputs.columns) * sizeof *columns);
    for (int i = 0; i < list_length(inputs.columns); i++)
        columns[i] = list_nth(inputs.columns, i);
    translation_obstacle(translator, IsA(expr, Param) ? RUN_TIME_OBSTACLE : UNBOUNDED_OBSTACLE);

    BatchExpr *unknown = expr_create(EXPR_UNKNOWN, type_of_expression(expr), columns,
                                     list_length(inputs.columns), translator->builder.memory);
    unknown->is_strict = !may_hide_null((Node *)expr, NULL);
    return unknown;
}

BatchExpr *translate_as_image(Translator *translator, Expr *expr) {
    BatchExpr *unknown = unknown_node(translator, expr);
    unknown->type = type_of(TYPE_OPAQUE);
    unknown->origin = expr;
    return unknown;
}

static BatchExpr *translate_connective(Translator *translator, const BoolExpr *expr) {
    int count = list_length(expr->args);
    BatchExpr **args = palloc(count * sizeof *args);
    for (int i = 0; i < count; i++)
        args[i] = translate_expr(translator, list_nth(expr->args, i));
    if (expr->boolop == NOT_EXPR)
        return build_test(&translator->builder, EXPR_NOT, args[0]);
    return build_connective(&translator->builder, expr->boolop == AND_EXPR ? EXPR_AND : EXPR_OR,
                            args, count);
}

static BatchExpr *negated_if(const ExprBuilder *builder, bool negates, BatchExpr *expr) {
    return negates ? build_test(builder, EXPR_NOT, expr) : expr;
}

static BatchExpr *translate_boolean_test(Translator *translator, const BooleanTest *test) {
    const ExprBuilder *builder = &translator->builder;
    BoolTestType kind = test->booltesttype;
    BatchExpr *value = negated_if(builder, kind == IS_FALSE || kind == IS_NOT_FALSE,
                                  translate_expr(translator, test->arg));
    BatchExpr *is = build_test(
        builder, kind == IS_UNKNOWN || kind == IS_NOT_UNKNOWN ? EXPR_IS_NULL : EXPR_IS_TRUE, value);
    return negated_if(builder,
                      kind == IS_NOT_TRUE || kind == IS_NOT_FALSE || kind == IS_NOT_UNKNOWN, is);
}

/* "a IS DISTINCT FROM b" becomes "NOT ((a = b) IS TRUE OR (a IS NULL AND b IS NULL))". */
static BatchExpr *translate_distinct(Translator *translator, DistinctExpr *expr) {
    const ExprBuilder *builder = &translator->builder;
    BatchExpr *equal = translate_operator(translator, expr);
    if (!equal || equal->kind != EXPR_COMPARE)
        return NULL;
    BatchExpr *nulls[] = {build_test(builder, EXPR_IS_NULL, equal->args[0]),
                          build_test(builder, EXPR_IS_NULL, equal->args[1])};
    BatchExpr *alike[] = {build_test(builder, EXPR_IS_TRUE, equal),
                          build_connective(builder, EXPR_AND, nulls, 2)};
    return build_test(builder, EXPR_NOT, build_connective(builder, EXPR_OR, alike, 2));
}

static BatchExpr *translate_case(Translator *translator, const CaseExpr *expr) {
    BatchExpr *outer_operand = translator->case_operand,
              *operand = expr->arg ? translate_expr(translator, expr->arg) : outer_operand;
    BatchExpr *result = translate_expr(translator, expr->defresult);
    for (int i = list_length(expr->args) - 1; i >= 0; i--) {
        CaseWhen *arm = list_nth(expr->args, i);
        translator->case_operand = operand;
        BatchExpr *condition = translate_expr(translator, arm->expr);
        translator->case_operand = outer_operand;
        /* An unknown node would hide that it uses the operand's columns. */
        if (expr->arg && condition->has_unknown)
            return NULL;
        result = build_choice(&translator->builder, condition,
                              translate_expr(translator, arm->result), result);
    }
    return result;
}

static BatchExpr *translate_coalesce(Translator *translator, const CoalesceExpr *expr) {
    const ExprBuilder *builder = &translator->builder;
    BatchExpr *result = translate_expr(translator, llast(expr->args));
    for (int i = list_length(expr->args) - 2; i >= 0; i--) {
        BatchExpr *value = translate_expr(translator, list_nth(expr->args, i));
        result = build_choice(builder, build_test(builder, EXPR_IS_NULL, value), result, value);
    }
    return result;
}

static BatchExpr *translate_null_if(Translator *translator, const NullIfExpr *expr) {
    const ExprBuilder *builder = &translator->builder;
    BatchExpr **args = translate_operands(translator, expr->args);
    return build_choice(builder,
                        translate_compared(translator, comparison_of_operator(expr->opno),
                                           expr->inputcollid, args[0], args[1]),
                        build_null(builder, args[0]->type), args[0]);
}

static BatchExpr *translate_greatest(Translator *translator, const MinMaxExpr *expr) {
    int count = list_length(expr->args);
    BatchExpr **args = translate_operands(translator, expr->args);
    ValueType type;
    if (!build_common_type(&translator->builder, args, count, &type) || type.id == TYPE_OPAQUE ||
        (type.id == TYPE_TEXT &&
         !(collation_orders_bytes(expr->inputcollid) && GetDatabaseEncoding() == PG_UTF8)))
        return NULL;
    return translate_kernel(
        translator, (Function){expr->op == IS_GREATEST ? greatest_value : least_value, SEES_NULLS},
        type, args, count);
}

static BatchExpr *translate_relabel(Translator *translator, RelabelType *expr) {
    BatchExpr *value = translate_expr(translator, expr->arg);
    bool keeps_base = getBaseType(exprType((Node *)expr->arg)) == getBaseType(expr->resulttype);
    return keeps_base ||
                   (value->type.id == TYPE_TEXT && type_of_expression((Expr *)expr).id == TYPE_TEXT)
               ? value
               : NULL;
}

/* Returns NULL when the expression's top node has no kernel. */
static BatchExpr *translate_known(Translator *translator, Expr *expr) {
    switch (nodeTag(expr)) {
    case T_Var:
        return translate_column(translator, (Var *)expr);
    case T_Const:
        return translate_constant(translator, ((Const *)expr)->consttype,
                                  ((Const *)expr)->constvalue, ((Const *)expr)->constisnull);
    case T_CaseTestExpr:
        return translator->case_operand;
    case T_RelabelType:
        return translate_relabel(translator, (RelabelType *)expr);
    case T_BoolExpr:
        return translate_connective(translator, (BoolExpr *)expr);
    case T_BooleanTest:
        return translate_boolean_test(translator, (BooleanTest *)expr);
    case T_NullTest: {
        NullTest *test = (NullTest *)expr;
        BatchExpr *is_null = test->argisrow ? NULL
                                            : build_test(&translator->builder, EXPR_IS_NULL,
                                                         translate_expr(translator, test->arg));
        return negated_if(&translator->builder, test->nulltesttype == IS_NOT_NULL, is_null);
    }
    case T_DistinctExpr:
        return translate_distinct(translator, (DistinctExpr *)expr);
    case T_CaseExpr:
        return translate_case(translator, (CaseExpr *)expr);
    case T_CoalesceExpr:
        return translate_coalesce(translator, (CoalesceExpr *)expr);
    case T_NullIfExpr:
        return translate_null_if(translator, (NullIfExpr *)expr);
    case T_MinMaxExpr:
        return translate_greatest(translator, (MinMaxExpr *)expr);
    case T_RowCompareExpr:
        return translate_row_comparison(translator, (RowCompareExpr *)expr);
    case T_CoerceViaIO:
        return translate_text_cast(translator, (CoerceViaIO *)expr);
    case T_OpExpr:
        return translate_operator(translator, (OpExpr *)expr);
    case T_ScalarArrayOpExpr:
        return translate_array_operator(translator, (ScalarArrayOpExpr *)expr);
    case T_FuncExpr:
        return translate_function(translator, (FuncExpr *)expr);
    default:
        return NULL;
    }
}

/*
 * Returns true if the expression is too deep or too large. The engine walks expressions without
 * checking its stack, and some walks visit a shared part once for each use.
 */
static bool exceeds(const BatchExpr *expr, int depth_left, int *nodes_left) {
    if (depth_left == 0 || --*nodes_left < 0)
        return true;
    for (int i = 0; i < expr->arg_count; i++)
        if (exceeds(expr->args[i], depth_left - 1, nodes_left))
            return true;
    return false;
}

BatchExpr *translate_expr(Translator *translator, Expr *expr) {
    int nodes_left = MOST_NODES;
    check_stack_depth();
    BatchExpr *result = has_fields(translator) ? translate_on_fields(translator, expr) : NULL;
    result = result ? result : translate_known(translator, expr);
    if (!result || exceeds(result, DEEPEST_NODE, &nodes_left))
        result = unknown_node(translator, expr);
    /* `origin` is what PostgreSQL evaluates, which it cannot do for a part of CASE x WHEN. */
    if (!translator->case_operand)
        result->origin = expr;
    return result;
}

Translator translator_for(BatchLayout *layout, Scratch *memory) {
    return (Translator){layout, {memory, &layout->zone}, translate_expr};
}
