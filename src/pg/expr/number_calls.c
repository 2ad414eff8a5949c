#include "pg/expr/number_calls.h"

#include "catalog/pg_type.h"

#include "engine/functions/decimal_division.h"
#include "engine/functions/exact_functions.h"

/*
 * A quotient shows more digits after the point the smaller it is: 20 from 0.0001 on, and four more
 * for each further factor of 10,000. A higher scale defers fewer small quotients, but leaves less
 * room for large ones and for products.
 */
#define USUAL_QUOTIENT_SCALE 20
#define HIGHEST_QUOTIENT_SCALE 28

/* Returns whether every finite value is known to fit the type. Any other is deferred. */
static bool is_bounded(ValueType type) {
    return !type.is_loose && type.precision < WIDE_DIGITS;
}

static int whole_digits_of(ValueType type) {
    return type.precision - type.scale;
}

/* Returns a power of ten that the magnitude reaches, unless it is zero. */
static int least_exponent_of(const BatchExpr *number) {
    if (number->kind != EXPR_CONSTANT)
        return -number->type.scale;
    return digits_in(magnitude_of(exact_at(&number->constant.value, type_form(number->type), 0))) -
           1 - number->type.scale;
}

/* Rounds `args[0]`, or its quotient with `args[1]`. */
static BatchExpr *rounded(Translator *translator, Rounding rounding, BatchExpr *const *args,
                          int count) {
    ValueType dividend = args[0]->type, divisor = count > 1 ? args[1]->type : type_of(TYPE_INT2);
    if (!decimal_can_round(dividend, divisor, rounding.digits))
        return NULL;
    int whole_digits = whole_digits_of(dividend) - (count > 1 ? least_exponent_of(args[1]) : 0),
        scale = Max(rounding.digits, 0),
        precision = Max(whole_digits, Max(-rounding.digits, 0)) + 1 + scale;
    bool is_loose = !is_bounded(dividend) || !is_bounded(divisor) || precision >= WIDE_DIGITS;
    /* Since a loose type may have any precision, it takes the quicker form where that is ample. */
    if (is_loose && scale <= NARROW_DIGITS / 3)
        precision = Min(precision, NARROW_DIGITS);
    Rounding *setting = SCRATCH_ARRAY(translator->builder.memory, Rounding, 1);
    *setting = rounding;
    return translate_kernel(translator, (Function){decimal_round, IS_MONOTONIC, setting},
                            decimal_type(precision, scale, is_loose), args, count);
}

static BatchExpr *translate_rounding(Translator *translator, const SqlCall *call,
                                     RoundingMode mode) {
    Rounding rounding = {mode};
    if (list_length(call->args) > 1) {
        const Const *digits = as_known_value(lsecond(call->args));
        if (!digits)
            return NULL;
        rounding.digits = DatumGetInt32(digits->constvalue);
    }
    BatchExpr *value = translate_argument(translator, call, 0);
    if (!value->type.is_loose && value->type.scale == rounding.digits)
        return value;
    bool is_quotient = value->kind == EXPR_FUNCTION && value->function.kernel == decimal_divide;
    return is_quotient ? rounded(translator, rounding, value->args, 2)
                       : rounded(translator, rounding, &value, 1);
}

BatchExpr *translate_floor(Translator *translator, const SqlCall *call) {
    return translate_rounding(translator, call, ROUND_DOWN);
}

BatchExpr *translate_ceiling(Translator *translator, const SqlCall *call) {
    return translate_rounding(translator, call, ROUND_UP);
}

BatchExpr *translate_round(Translator *translator, const SqlCall *call) {
    return translate_rounding(translator, call, ROUND_TO_NEAREST);
}

BatchExpr *translate_truncate(Translator *translator, const SqlCall *call) {
    return translate_rounding(translator, call, ROUND_TOWARD_ZERO);
}

BatchExpr *translate_magnitude(Translator *translator, const SqlCall *call) {
    BatchExpr *value = translate_argument(translator, call, 0);
    return translate_kernel(translator, (Function){exact_magnitude}, value->type, &value, 1);
}

BatchExpr *translate_sign(Translator *translator, const SqlCall *call) {
    BatchExpr *value = translate_argument(translator, call, 0);
    return translate_kernel(translator, (Function){exact_sign, IS_MONOTONIC},
                            decimal_type(1, 0, false), &value, 1);
}

BatchExpr *translate_product(Translator *translator, const SqlCall *call) {
    BatchExpr **args = translate_operands(translator, call->args);
    return build_arithmetic(&translator->builder, OPERATION_MULTIPLY, TYPE_DECIMAL, args[0],
                            args[1]);
}

BatchExpr *translate_quotient(Translator *translator, const SqlCall *call) {
    BatchExpr **args = translate_operands(translator, call->args);
    ValueType dividend = args[0]->type, divisor = args[1]->type;
    int steps = args[1]->kind == EXPR_CONSTANT
                    ? Max(least_exponent_of(args[1]), 0) / 4 + (dividend.scale > 0)
                    : 1;
    int scale = Max(Min(USUAL_QUOTIENT_SCALE + 4 * steps, HIGHEST_QUOTIENT_SCALE),
                    Max(dividend.scale, divisor.scale));
    return translate_kernel(translator, (Function){decimal_divide, IS_NEARLY_MONOTONIC | IS_COSTLY},
                            decimal_type(WIDE_DIGITS, scale, true), args, 2);
}

BatchExpr *translate_whole_quotient(Translator *translator, const SqlCall *call) {
    return rounded(translator, (Rounding){ROUND_TOWARD_ZERO},
                   translate_operands(translator, call->args), 2);
}

BatchExpr *translate_remainder(Translator *translator, const SqlCall *call) {
    const ExprBuilder *builder = &translator->builder;
    BatchExpr **args = translate_operands(translator, call->args);
    ValueType x = args[0]->type, y = args[1]->type;
    if (call->result_type != NUMERICOID)
        return build_arithmetic(builder, OPERATION_MODULO, x.id, args[0], args[1]);
    ValueType type = common_decimal(x, y, 0, x.is_loose || y.is_loose);
    BatchExpr *scaled[] = {build_cast(builder, args[0], type), build_cast(builder, args[1], type)};
    return translate_kernel(translator, (Function){decimal_modulo}, type, scaled, 2);
}

BatchExpr *translate_bucket(Translator *translator, const SqlCall *call) {
    BatchExpr **args = translate_operands(translator, call->args);
    ValueType common;
    return build_common_type(&translator->builder, args, 3, &common)
               ? translate_kernel(translator, (Function){decimal_bucket, IS_MONOTONIC},
                                  type_of(TYPE_INT4), args, 4)
               : NULL;
}
