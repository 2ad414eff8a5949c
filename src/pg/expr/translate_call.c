#include "pg/expr/translate_call.h"

#include "access/stratnum.h"
#include "access/transam.h"
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "pg/expr/function_table.h"
#include "pg/expr/interval_parts.h"
#include "pg/values/collation.h"
#include "pg/values/datum.h"
#include "pg/values/types.h"

/* ANY or ALL that cannot be a set look-up becomes one test for each element, up to this many. */
#define MOST_SPELLED_ELEMENTS 64

static bool is_built_in(Oid object) {
    return object < FirstGenbkiObjectId;
}

static int btree_strategy(Oid operator) {
    Oid left, right;
    op_input_types(operator, & left, &right);
    Oid family = lookup_type_cache(left, TYPECACHE_BTREE_OPFAMILY)->btree_opf;
    return OidIsValid(family) ? get_op_opfamily_strategy(operator, family) : InvalidStrategy;
}

Comparison comparison_of_operator(Oid operator) {
    static const Comparison of_strategy[] = {
        0, COMPARE_LESS, COMPARE_AT_MOST, COMPARE_EQUAL, COMPARE_AT_LEAST, COMPARE_GREATER};
    if (!is_built_in(operator))
        return 0;
    int strategy = btree_strategy(operator);
    Oid negator = strategy ? InvalidOid : get_negator(operator);
    return OidIsValid(negator) && btree_strategy(negator) == BTEqualStrategyNumber
               ? COMPARE_UNEQUAL
               : of_strategy[strategy];
}

static bool collation_allows(Translator *translator, const BatchExpr *operand,
                             Comparison comparison, Oid collation) {
    bool needs_order = comparison != COMPARE_EQUAL && comparison != COMPARE_UNEQUAL;
    if (operand->type.id != TYPE_TEXT ||
        (needs_order ? collation_orders_bytes(collation) : collation_equates_bytes(collation)))
        return true;
    return translation_obstacle(translator, COLLATION_OBSTACLE);
}

/*
 * Turns an interval constant into a duration if `other` is one, since a comparison of intervals
 * looks only at their lengths. Other values are returned as they are.
 */
static BatchExpr *as_comparable(Translator *translator, BatchExpr *value, const BatchExpr *other) {
    if (!value || !other || other->type.id != TYPE_DURATION || value->kind != EXPR_CONSTANT)
        return value;
    if (value->constant.flag)
        return build_null(&translator->builder, other->type);
    int64_t micros;
    return interval_length(PointerGetDatum(value->constant.value.bytes.data), &micros)
               ? build_integer(&translator->builder, TYPE_DURATION, micros)
               : NULL;
}

BatchExpr *translate_compared(Translator *translator, Comparison comparison, Oid collation,
                              BatchExpr *a, BatchExpr *b) {
    return comparison && a && collation_allows(translator, a, comparison, collation)
               ? build_comparison(&translator->builder, comparison, as_comparable(translator, a, b),
                                  as_comparable(translator, b, a))
               : NULL;
}

static BatchExpr *length_of_interval(Translator *translator, Expr *interval) {
    IntervalParts parts;
    return translate_interval(translator, interval, &parts)
               ? interval_parts_length(&translator->builder, parts)
               : NULL;
}

static BatchExpr *translate_comparison(Translator *translator, const OpExpr *call) {
    Expr *left = linitial(call->args), *right = lsecond(call->args);
    bool computes_interval =
        exprType((Node *)left) == INTERVALOID && (IsA(left, OpExpr) || IsA(right, OpExpr));
    BatchExpr *(*translate)(Translator *, Expr *) =
        computes_interval ? length_of_interval : translate_operand;
    BatchExpr *a = translate(translator, left), *b = translate(translator, right);
    return translate_compared(translator, comparison_of_operator(call->opno), call->inputcollid, a,
                              b);
}

static BatchExpr *translate_negation(Translator *translator, BatchExpr *value) {
    const ExprBuilder *builder = &translator->builder;
    TypeId id = value->type.id;
    BatchExpr *minus_one = build_cast(builder, build_integer(builder, TYPE_INT2, -1),
                                      id == TYPE_DECIMAL ? decimal_type(1, 0, false) : type_of(id));
    return build_arithmetic(builder, OPERATION_MULTIPLY, id, value, minus_one);
}

static BatchExpr *translate_arithmetic(Translator *translator, OpExpr *call) {
    static const char symbols[] = {
        [OPERATION_ADD] = '+',    [OPERATION_SUBTRACT] = '-', [OPERATION_MULTIPLY] = '*',
        [OPERATION_DIVIDE] = '/', [OPERATION_MODULO] = '%',   '\0'};
    const char *name = get_opname(call->opno), *symbol = strchr(symbols, name[0]);
    if (!symbol || name[1] != '\0')
        return NULL;
    Operation operation = (Operation)(symbol - symbols);
    BatchExpr *a = translate_operand(translator, linitial(call->args));
    if (list_length(call->args) == 1)
        return operation == OPERATION_SUBTRACT ? translate_negation(translator, a) : NULL;

    BatchExpr *b = translate_operand(translator, lsecond(call->args));
    return build_arithmetic(&translator->builder, operation,
                            value_type_of((SqlType){call->opresulttype, -1}).id, a, b);
}

BatchExpr *translate_operator(Translator *translator, OpExpr *call) {
    if (!is_built_in(call->opno))
        return NULL;
    SqlCall parts = call_of_expression((Expr *)call);
    if (function_is_in_table(parts.function))
        return translate_by_table(translator, parts);
    if (call->opresulttype != BOOLOID)
        return translate_arithmetic(translator, call);
    return list_length(call->args) == 2 ? translate_comparison(translator, call) : NULL;
}

/* "(a, b) > (x, y)" becomes "a > x OR (a = x AND b > y)". */
BatchExpr *translate_row_comparison(Translator *translator, const RowCompareExpr *rows) {
    const ExprBuilder *builder = &translator->builder;
    BatchExpr *result = NULL;
    for (int i = list_length(rows->opnos) - 1; i >= 0; i--) {
        Comparison order = comparison_of_operator(list_nth_oid(rows->opnos, i));
        Oid collation = list_nth_oid(rows->inputcollids, i);
        BatchExpr *a = translate_operand(translator, list_nth(rows->largs, i)),
                  *b = translate_operand(translator, list_nth(rows->rargs, i));
        if (!result) {
            result = translate_compared(translator, order, collation, a, b);
        } else {
            BatchExpr *ties[] = {translate_compared(translator, COMPARE_EQUAL, collation, a, b),
                                 result};
            BatchExpr *ways[] = {
                translate_compared(translator, order & COMPARE_UNEQUAL, collation, a, b),
                build_connective(builder, EXPR_AND, ties, 2)};
            result = build_connective(builder, EXPR_OR, ways, 2);
        }
        if (!result)
            return NULL;
    }
    return result;
}

static BatchExpr *translate_membership(Translator *translator, const ScalarArrayOpExpr *call,
                                       BatchExpr *value, List *elements) {
    if (comparison_of_operator(call->opno) != (call->useOr ? COMPARE_EQUAL : COMPARE_UNEQUAL) ||
        !collation_allows(translator, value, COMPARE_EQUAL, call->inputcollid))
        return NULL;
    BatchExpr **members = palloc(list_length(elements) * sizeof *members);
    for (int i = 0; i < list_length(elements); i++) {
        const Const *element = list_nth(elements, i);
        members[i] = as_comparable(translator,
                                   translate_constant(translator, element->consttype,
                                                      element->constvalue, element->constisnull),
                                   value);
    }
    BatchExpr *in = build_in(&translator->builder, value, members, list_length(elements));
    return call->useOr ? in : build_test(&translator->builder, EXPR_NOT, in);
}

BatchExpr *translate_array_operator(Translator *translator, ScalarArrayOpExpr *call) {
    const ExprBuilder *builder = &translator->builder;
    Const *array = lsecond(call->args);
    if (!IsA(array, Const))
        return translation_obstacle(translator, IsA(array, Param) ? RUN_TIME_OBSTACLE
                                                                  : "the list is not a constant");
    if (array->constisnull)
        return build_null(builder, type_of(TYPE_BOOL));
    BatchExpr *value = translate_operand(translator, linitial(call->args));
    if (!is_built_in(call->opno) || value->type.id == TYPE_OPAQUE)
        return NULL;

    List *elements = elements_of_constant(array);
    int count = list_length(elements);
    BatchExpr *in = translate_membership(translator, call, value, elements),
              *tests[MOST_SPELLED_ELEMENTS];
    if (in || count > MOST_SPELLED_ELEMENTS)
        return in;
    /* The tests share the value, just as the arms of CASE x WHEN do. */
    CaseTestExpr *shared = makeNode(CaseTestExpr);
    BatchExpr *outer_operand = translator->case_operand;
    shared->typeId = exprType(linitial(call->args));
    translator->case_operand = value;
    for (int i = 0; i < count; i++)
        tests[i] = translate_operator(translator,
                                      (OpExpr *)make_opclause(call->opno, BOOLOID, false,
                                                              (Expr *)shared, list_nth(elements, i),
                                                              InvalidOid, call->inputcollid));
    translator->case_operand = outer_operand;
    return build_connective(builder, call->useOr ? EXPR_OR : EXPR_AND, tests, count);
}

static BatchExpr *translate_cast(Translator *translator, FuncExpr *call) {
    BatchExpr *value = translate_operand(translator, linitial(call->args));
    SqlType target = {call->funcresulttype, exprTypmod((Node *)call)};
    ValueType type = value_type_of(target);
    if (list_length(call->args) > 1 && target.typmod < 0)
        return NULL;
    if (type.is_loose)
        return target.typmod < 0 && type_is_integer(value->type)
                   ? build_cast(&translator->builder, value, type_as_decimal(value->type))
                   : NULL;
    return build_cast(&translator->builder, value, type);
}

BatchExpr *translate_function(Translator *translator, FuncExpr *call) {
    if (function_is_in_table(call->funcid))
        return call->funcvariadic
                   ? NULL
                   : translate_by_table(translator, call_of_expression((Expr *)call));
    bool is_cast = call->funcformat == COERCE_EXPLICIT_CAST ||
                   call->funcformat == COERCE_IMPLICIT_CAST || call->funcid == F_DATE_TIMESTAMP ||
                   call->funcid == F_DATE_TIMESTAMPTZ;
    return is_cast && is_built_in(call->funcid) ? translate_cast(translator, call) : NULL;
}
