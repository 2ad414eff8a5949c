#include "pg/expr/interval_parts.h"

#include "miscadmin.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/timestamp.h"

#include "engine/functions/float_functions.h"

BatchExpr *integer_times(const ExprBuilder *builder, BatchExpr *integer, int64_t factor) {
    int64_t product;
    if (integer && integer->kind == EXPR_CONSTANT && !integer->constant.flag &&
        !__builtin_mul_overflow(integer->constant.value.integer, factor, &product))
        return build_integer(builder, TYPE_INT8, product);
    return build_arithmetic(builder, OPERATION_MULTIPLY, TYPE_INT8, integer,
                            build_integer(builder, TYPE_INT8, factor));
}

/* Defers a count of months or days for which PostgreSQL's 32 bits would overflow. */
static BatchExpr *as_count(const ExprBuilder *builder, BatchExpr *integer) {
    return build_cast(builder, integer, type_of(TYPE_INT4));
}

static BatchExpr *sum_of(const ExprBuilder *builder, BatchExpr *a, BatchExpr *b) {
    return a && b ? build_arithmetic(builder, OPERATION_ADD, TYPE_INT8, a, b) : a ? a : b;
}

IntervalParts interval_negated(const ExprBuilder *builder, IntervalParts parts) {
    return (IntervalParts){as_count(builder, integer_times(builder, parts.months, -1)),
                           as_count(builder, integer_times(builder, parts.days, -1)),
                           integer_times(builder, parts.micros, -1)};
}

BatchExpr *interval_parts_length(const ExprBuilder *builder, IntervalParts parts) {
    if (parts.length)
        return parts.length;
    BatchExpr *days =
        sum_of(builder, integer_times(builder, parts.months, DAYS_PER_MONTH), parts.days);
    return sum_of(builder, integer_times(builder, days, MICROS_PER_DAY), parts.micros);
}

static const Interval *finite_interval_of(const Expr *expr) {
    const Const *constant = as_known_value(expr);
    const Interval *interval = constant ? DatumGetIntervalP(constant->constvalue) : NULL;
    return interval && interval->month != PG_INT32_MAX && interval->month != PG_INT32_MIN ? interval
                                                                                          : NULL;
}

static IntervalParts parts_of_constant(const ExprBuilder *builder, const Interval *interval) {
    bool is_zero = !interval->month && !interval->day && !interval->time;
    return (IntervalParts){
        interval->month ? build_integer(builder, TYPE_INT4, interval->month) : NULL,
        interval->day ? build_integer(builder, TYPE_INT4, interval->day) : NULL,
        interval->time || is_zero ? build_integer(builder, TYPE_INT8, interval->time) : NULL};
}

/* A fraction of a month or a day spills into the smaller parts, and is left to PostgreSQL. */
static IntervalParts parts_of_product(Translator *translator, IntervalParts unit, Expr *times) {
    const ExprBuilder *builder = &translator->builder;
    ValueType real = type_of(TYPE_FLOAT8), bigint = type_of(TYPE_INT8);
    BatchExpr *factor = translate_operand(translator, times);
    if (unit.months || unit.days)
        factor =
            build_function(builder, (Function){float_if_whole, IS_MONOTONIC}, real, &factor, 1);
    BatchExpr *parts[] = {unit.months, unit.days, unit.micros};
    for (int i = 0; i < COUNT_OF(parts); i++)
        parts[i] = build_cast(builder,
                              build_arithmetic(builder, OPERATION_MULTIPLY, TYPE_FLOAT8, factor,
                                               build_cast(builder, parts[i], real)),
                              i < 2 ? type_of(TYPE_INT4) : bigint);
    return (IntervalParts){parts[0], parts[1], parts[2]};
}

/* The difference of two timestamps shows each whole 24 hours as a day. */
static bool parts_of_difference(Translator *translator, List *args, IntervalParts *parts) {
    const ExprBuilder *builder = &translator->builder;
    BatchExpr **times = translate_operands(translator, args),
              *day = build_integer(builder, TYPE_INT8, MICROS_PER_DAY),
              *length =
                  build_arithmetic(builder, OPERATION_SUBTRACT, TYPE_INT8, times[0], times[1]);
    *parts = (IntervalParts){
        NULL, build_arithmetic(builder, OPERATION_DIVIDE, TYPE_INT8, length, day),
        build_arithmetic(builder, OPERATION_MODULO, TYPE_INT8, length, day), length};
    return length != NULL;
}

static bool parts_of_sum(Translator *translator, List *args, bool subtracts, IntervalParts *parts) {
    const ExprBuilder *builder = &translator->builder;
    IntervalParts a, b;
    if (!translate_interval(translator, linitial(args), &a) ||
        !translate_interval(translator, lsecond(args), &b))
        return false;
    b = subtracts ? interval_negated(builder, b) : b;
    *parts = (IntervalParts){as_count(builder, sum_of(builder, a.months, b.months)),
                             as_count(builder, sum_of(builder, a.days, b.days)),
                             sum_of(builder, a.micros, b.micros)};
    return true;
}

static bool parts_of_operator(Translator *translator, const OpExpr *call, IntervalParts *parts) {
    Oid function = get_opcode(call->opno);
    switch (function) {
    case F_TIMESTAMP_MI:
    case F_TIMESTAMPTZ_MI:
        return parts_of_difference(translator, call->args, parts);
    case F_INTERVAL_PL:
    case F_INTERVAL_MI:
        return parts_of_sum(translator, call->args, function == F_INTERVAL_MI, parts);
    case F_INTERVAL_UM:
        if (!translate_interval(translator, linitial(call->args), parts))
            return false;
        *parts = interval_negated(&translator->builder, *parts);
        return true;
    case F_INTERVAL_MUL:
    case F_MUL_D_INTERVAL: {
        int at = function == F_MUL_D_INTERVAL;
        const Interval *unit = finite_interval_of(list_nth(call->args, at));
        if (unit)
            *parts = parts_of_product(translator, parts_of_constant(&translator->builder, unit),
                                      list_nth(call->args, !at));
        return unit != NULL;
    }
    default:
        return false;
    }
}

/* Only a column with the option `unit` is a duration. Any other interval column is opaque. */
static bool parts_of_column(Translator *translator, Expr *expr, IntervalParts *parts) {
    const ExprBuilder *builder = &translator->builder;
    const BatchExpr *column = translate_operand(translator, expr);
    if (column->type.id != TYPE_DURATION)
        return false;
    BatchExpr *micros = expr_column(column->column, type_of(TYPE_INT8), builder->memory);
    *parts = column->type.is_in_days
                 ? (IntervalParts){.days = build_arithmetic(
                                       builder, OPERATION_DIVIDE, TYPE_INT8, micros,
                                       build_integer(builder, TYPE_INT8, MICROS_PER_DAY))}
                 : (IntervalParts){.micros = micros};
    return true;
}

bool translate_interval(Translator *translator, Expr *expr, IntervalParts *parts) {
    const Interval *constant = finite_interval_of(expr);
    check_stack_depth();
    if (constant)
        *parts = parts_of_constant(&translator->builder, constant);
    if (IsA(expr, Param))
        translation_obstacle(translator, RUN_TIME_OBSTACLE);
    return constant || (IsA(expr, Var) && parts_of_column(translator, expr, parts)) ||
           (IsA(expr, OpExpr) && parts_of_operator(translator, (OpExpr *)expr, parts));
}
