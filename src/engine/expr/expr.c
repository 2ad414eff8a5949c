#include "engine/expr/expr.h"

#include "engine/kernels/cast.h"
#include "engine/kernels/list_view.h"

BatchExpr *expr_create(ExprKind kind, ValueType type, BatchExpr *const *args, int arg_count,
                       Scratch *memory) {
    BatchExpr *expr = SCRATCH_ARRAY(memory, BatchExpr, 1);
    *expr = (BatchExpr){.kind = kind,
                        .type = type,
                        .arg_count = arg_count,
                        .args = SCRATCH_ARRAY(memory, BatchExpr *, arg_count),
                        .sole_column = NO_COLUMN,
                        .has_unknown = kind == EXPR_UNKNOWN,
                        .is_costly =
                            kind == EXPR_UNKNOWN || kind == EXPR_TRUNCATE || kind == EXPR_EXTRACT,
                        .memory = memory};
    for (int i = 0; i < arg_count; i++) {
        const BatchExpr *arg = expr->args[i] = args[i];
        expr->has_unknown |= arg->has_unknown;
        expr->makes_text |= arg->makes_text;
        expr->is_costly |= arg->is_costly || type_form(arg->type) == FORM_BYTES;
        if (arg->sole_column != NO_COLUMN && arg->sole_column != expr->sole_column)
            expr->sole_column = expr->sole_column == NO_COLUMN ? arg->sole_column : SEVERAL_COLUMNS;
    }
    return expr;
}

BatchExpr *expr_column(int column, ValueType type, Scratch *memory) {
    BatchExpr *expr = expr_create(EXPR_COLUMN, type, NULL, 0, memory);
    expr->column = expr->sole_column = column;
    return expr;
}

BatchExpr *expr_constant(Cell cell, ValueType type, Scratch *memory) {
    BatchExpr *expr = expr_create(EXPR_CONSTANT, type, NULL, 0, memory);
    expr->constant = cell;
    return expr;
}

BatchExpr *expr_function(Function function, ValueType type, BatchExpr *const *args, int arg_count,
                         Scratch *memory) {
    BatchExpr *expr = expr_create(EXPR_FUNCTION, type, args, arg_count, memory);
    expr->function = function;
    expr->is_costly |= function.traits & IS_COSTLY;
    expr->makes_text |= type_form(type) == FORM_BYTES && !(function.traits & CUTS_TEXT);
    return expr;
}

BatchExpr *expr_as_condition(BatchExpr *expr) {
    BatchExpr *condition = expr->truth;
    if (expr->kind == EXPR_AND || expr->kind == EXPR_OR) {
        BatchExpr **args = SCRATCH_ARRAY(expr->memory, BatchExpr *, expr->arg_count);
        for (int i = 0; i < expr->arg_count; i++)
            args[i] = expr_as_condition(expr->args[i]);
        if (memcmp(args, expr->args, (size_t)expr->arg_count * sizeof *args) != 0)
            condition = expr_create(expr->kind, expr->type, args, expr->arg_count, expr->memory);
    }
    if (!condition)
        return expr;
    condition->origin = expr->origin;
    return condition;
}

bool expr_uses_column(const BatchExpr *expr) {
    for (int i = 0; i < expr->arg_count; i++)
        if (expr_uses_column(expr->args[i]))
            return true;
    return expr->kind == EXPR_COLUMN;
}

void expr_mark_columns(const BatchExpr *expr, bool *used) {
    if (expr->kind == EXPR_COLUMN)
        used[expr->column] = true;
    for (int i = 0; i < expr->arg_count; i++)
        expr_mark_columns(expr->args[i], used);
}

static uint8_t *flags_of_all(const BatchExpr *expr, const Vector *args, uint32_t count,
                             Scratch *scratch) {
    uint8_t *flags = NULL;
    for (int i = 0; i < expr->arg_count; i++)
        flags = flags_unite(flags, args[i].flags, count, scratch);
    return flags;
}

static Vector apply_unknown(const BatchExpr *expr, const Vector *args, uint32_t count,
                            Scratch *scratch) {
    return vector_deferred(expr->type,
                           expr->is_strict ? flags_of_all(expr, args, count, scratch) : NULL, count,
                           scratch);
}

static Vector apply_function(const BatchExpr *expr, const Vector *args, uint32_t count,
                             Scratch *scratch) {
    Operand *operands = SCRATCH_ARRAY(scratch, Operand, expr->arg_count);
    for (int i = 0; i < expr->arg_count; i++)
        operands[i] = (Operand){expr->args[i]->type, args[i], expr->args[i]->kind == EXPR_CONSTANT};
    return function_apply(expr->function, expr->type, operands, expr->arg_count, count, scratch);
}

static Vector apply_connective(const BatchExpr *expr, const Vector *args, uint32_t count,
                               Scratch *scratch) {
    Vector result = args[0];
    for (int i = 1; i < expr->arg_count; i++)
        result = logic_combine(expr->kind == EXPR_OR, &result, &args[i], count, scratch);
    return result;
}

Vector expr_apply(const BatchExpr *expr, const Vector *args, uint32_t count, TimeZone *zone,
                  Scratch *scratch) {
    if (expr->kind == EXPR_UNKNOWN)
        return apply_unknown(expr, args, count, scratch);
    ValueType first = expr->args[0]->type;
    zone = expr->zone ? expr->zone : zone;
    switch (expr->kind) {
    case EXPR_CAST:
        return cast_apply(first, expr->type, zone, args, count, scratch);
    case EXPR_ARITHMETIC:
        return arithmetic_apply(expr->operation, expr->type, &(Operand){first, args[0]},
                                &(Operand){expr->args[1]->type, args[1]}, count, scratch);
    case EXPR_TRUNCATE:
        return date_truncate(expr->field, first.id == TYPE_TIMESTAMPTZ ? zone : NULL, args, count,
                             scratch);
    case EXPR_EXTRACT:
        return date_extract(expr->field, args, count, scratch);
    case EXPR_FUNCTION:
        return apply_function(expr, args, count, scratch);
    case EXPR_COMPARE:
        return compare_apply(expr->comparison, type_form(first), &args[0], &args[1], count,
                             scratch);
    case EXPR_IN:
        return value_set_apply(expr->set, args, count, scratch);
    case EXPR_IN_LIST:
        return list_contains(type_form(element_type_of(first)), &args[0], &args[1], count, scratch);
    case EXPR_LIKE:
        return like_apply(expr->pattern, args, count, scratch);
    case EXPR_KEY_WORD:
        return key_words_apply(first, args, count, scratch);
    case EXPR_KEY_FILTER:
        return key_filter_apply(expr->key_filter, first, args, count, scratch);
    case EXPR_IS_NULL:
        return logic_is_null(args, count, scratch);
    case EXPR_IS_TRUE:
        return logic_is_true(args, count, scratch);
    case EXPR_NOT:
        return logic_not(args, count, scratch);
    case EXPR_CHOOSE:
        return logic_choose(type_form(expr->type), expr->type.scale, &args[0], &args[1], &args[2],
                            count, scratch);
    case EXPR_AND:
    case EXPR_OR:
        return apply_connective(expr, args, count, scratch);
    /* There is no default, so that the compiler points out a kind that has been forgotten. */
    case EXPR_COLUMN:
    case EXPR_CONSTANT:
    case EXPR_UNKNOWN:
    case EXPR_SETTLED:
        break;
    }
    return vector_deferred(expr->type, NULL, count, scratch);
}
