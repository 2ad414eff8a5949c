#include "engine/expr/expr_builder.h"

#include "engine/kernels/cast.h"

static BatchExpr *node(const ExprBuilder *builder, ExprKind kind, ValueType type, BatchExpr *a,
                       BatchExpr *b) {
    BatchExpr *expr = expr_create(kind, type, (BatchExpr *[]){a, b}, b ? 2 : 1, builder->memory);
    expr->zone = builder->names_zone ? builder->zone : NULL;
    return expr;
}

BatchExpr *build_integer(const ExprBuilder *builder, TypeId type, int64_t value) {
    return expr_constant((Cell){.value.integer = value}, type_of(type), builder->memory);
}

BatchExpr *build_float(const ExprBuilder *builder, double value) {
    return expr_constant((Cell){.value.real = value}, type_of(TYPE_FLOAT8), builder->memory);
}

BatchExpr *build_null(const ExprBuilder *builder, ValueType type) {
    return expr_constant((Cell){scalar_placeholder(type_form(type)), FLAG_NULL}, type,
                         builder->memory);
}

/* Casts a constant. The result is deferred if the kernel cannot cast it. */
static Cell cast_constant(const ExprBuilder *builder, const BatchExpr *constant, ValueType type) {
    Cell cell = constant->constant;
    Vector input = {&cell.value, &cell.flag, constant->type.is_loose ? &cell.scale : NULL};
    Vector result = cast_apply(constant->type, type, builder->zone, &input, 1, builder->memory);
    return (Cell){values_get(result.values, type_form(type), 0), vector_flag(&result, 0),
                  (uint8_t)shown_scale(type, &result, 0)};
}

static bool only_widens(ValueType from, ValueType to) {
    return cast_keeps_values(from, to) && !(to.id == TYPE_TEXT && to.limit) &&
           (to.is_loose || !from.is_loose) &&
           (!type_is_exact(to) || type_lowest(to) <= type_lowest(from));
}

BatchExpr *build_cast(const ExprBuilder *builder, BatchExpr *value, ValueType type) {
    if (!value || !cast_exists(value->type, type))
        return NULL;
    /* A cast that changes no value needs no node, and a bare column can still use Bloom filters. */
    if (value->kind == EXPR_COLUMN && only_widens(value->type, type))
        return expr_column(value->column, type, builder->memory);
    if (value->kind == EXPR_CONSTANT) {
        Cell cell = cast_constant(builder, value, type);
        if (!(cell.flag & FLAG_DEFERRED))
            return expr_constant(cell, type, builder->memory);
    }
    return node(builder, EXPR_CAST, type, value, NULL);
}

BatchExpr *build_test(const ExprBuilder *builder, ExprKind kind, BatchExpr *value) {
    return value ? node(builder, kind, type_of(TYPE_BOOL), value, NULL) : NULL;
}

BatchExpr *build_connective(const ExprBuilder *builder, ExprKind kind, BatchExpr *const *args,
                            int count) {
    for (int i = 0; i < count; i++)
        if (!args[i])
            return NULL;
    return count == 0 ? build_integer(builder, TYPE_BOOL, kind == EXPR_AND)
                      : expr_create(kind, type_of(TYPE_BOOL), args, count, builder->memory);
}

/* Returns the constant as a value of `type`, or NULL when no such value equals it. */
static BatchExpr *exactly_as(const ExprBuilder *builder, BatchExpr *constant, ValueType type) {
    int extra_digits = constant->type.scale - type.scale;
    if (extra_digits > 0 && exact_at(&constant->constant.value, type_form(constant->type), 0) %
                                    decimal_power(extra_digits) !=
                                0)
        return NULL;
    type.is_loose = false;
    BatchExpr *cast = build_cast(builder, constant, type);
    return cast->kind == EXPR_CONSTANT ? cast : NULL;
}

static bool are_directly_comparable(ValueType a, ValueType b) {
    if (type_is_exact(a) && type_is_exact(b))
        return a.scale == b.scale && type_form(a) == type_form(b);
    return (type_is_float(a) && type_is_float(b)) || (a.id == b.id && a.id != TYPE_OPAQUE);
}

static bool make_comparable(const ExprBuilder *builder, BatchExpr **a, BatchExpr **b) {
    ValueType x = (*a)->type, y = (*b)->type, common;
    if (are_directly_comparable(x, y))
        return true;
    if (type_is_exact(x) && type_is_exact(y)) {
        BatchExpr *exact = (*b)->kind == EXPR_CONSTANT ? exactly_as(builder, *b, x) : NULL;
        if (exact) {
            *b = exact;
            return true;
        }
        common = common_decimal(x, y, 0, false);
    } else {
        /* Among dates and timestamps, PostgreSQL converts to the type with the greater TypeId. */
        common = type_of(GREATER(x.id, y.id));
        if (!type_is_timestamp(common))
            return false;
    }
    *a = build_cast(builder, *a, common);
    *b = build_cast(builder, *b, common);
    return *a && *b;
}

BatchExpr *build_comparison(const ExprBuilder *builder, Comparison comparison, BatchExpr *a,
                            BatchExpr *b) {
    if (!a || !b)
        return NULL;
    if (a->kind == EXPR_CONSTANT && b->kind != EXPR_CONSTANT)
        return build_comparison(builder, comparison_commuted(comparison), b, a);
    if (!make_comparable(builder, &a, &b))
        return NULL;
    BatchExpr *expr = node(builder, EXPR_COMPARE, type_of(TYPE_BOOL), a, b);
    expr->comparison = comparison;
    /*
     * Testing strings for equality does not count as costly. Most unequal strings differ in their
     * length or their last word, which is as quick to see as looking a result up by code.
     */
    if (comparison == COMPARE_EQUAL || comparison == COMPARE_UNEQUAL)
        expr->is_costly = a->is_costly || b->is_costly;
    return expr;
}

BatchExpr *build_in(const ExprBuilder *builder, BatchExpr *value, BatchExpr *const *members,
                    int count) {
    if (!value)
        return NULL;
    if (count == 0)
        return build_integer(builder, TYPE_BOOL, false);
    Scalar *values = SCRATCH_ARRAY(builder->memory, Scalar, count);
    size_t value_count = 0;
    bool has_null = false;
    for (int i = 0; i < count; i++) {
        BatchExpr *member = members[i];
        if (!member)
            return NULL;
        has_null |= member->constant.flag;
        if (member->constant.flag)
            continue;
        if (!are_directly_comparable(value->type, member->type)) {
            if (!type_is_exact(value->type) || !type_is_exact(member->type))
                return NULL;
            member = exactly_as(builder, member, value->type);
        }
        /*
         * A member that the type cannot hold matches nothing, and is left out. But with these types
         * it might match a value that only the host can hold, so no kernel can be used.
         */
        if (!member && (value->type.is_loose || value->type.precision == WIDE_DIGITS))
            return NULL;
        if (member)
            values[value_count++] = member->constant.value;
    }
    BatchExpr *expr = node(builder, EXPR_IN, type_of(TYPE_BOOL), value, NULL);
    expr->set =
        value_set_create(type_form(value->type), values, value_count, has_null, builder->memory);
    return expr;
}

static bool type_decimal_operands(const ExprBuilder *builder, Operation operation, BatchExpr **a,
                                  BatchExpr **b, ValueType *result) {
    ValueType x = (*a)->type, y = (*b)->type;
    bool is_loose = x.is_loose || y.is_loose;
    if (x.id != TYPE_DECIMAL || y.id != TYPE_DECIMAL || operation > OPERATION_MULTIPLY)
        return false;
    if (operation == OPERATION_MULTIPLY) {
        *result = decimal_type(x.precision + y.precision, x.scale + y.scale, is_loose);
        return result->scale <= WIDE_DIGITS;
    }
    *result = common_decimal(x, y, 1, is_loose);
    if (x.scale != result->scale)
        *a = build_cast(builder, *a, *result);
    if (y.scale != result->scale)
        *b = build_cast(builder, *b, *result);
    return true;
}

BatchExpr *build_arithmetic(const ExprBuilder *builder, Operation operation, TypeId result_id,
                            BatchExpr *a, BatchExpr *b) {
    if (!a || !b)
        return NULL;
    ValueType result = type_of(result_id), x = a->type, y = b->type;
    bool has_kernel;
    if (result_id == TYPE_DECIMAL)
        has_kernel = type_decimal_operands(builder, operation, &a, &b, &result);
    else if (type_is_float(result))
        has_kernel = type_is_float(x) && type_is_float(y) && operation != OPERATION_MODULO;
    else if (type_is_integer(result))
        has_kernel = (type_is_integer(x) && type_is_integer(y)) ||
                     (x.id == y.id && (x.id == TYPE_DATE || type_is_timestamp(x)));
    else
        has_kernel = (result_id == TYPE_DATE || type_is_timestamp(result)) && x.id == result_id &&
                     type_is_integer(y);
    if (!has_kernel)
        return NULL;

    BatchExpr *expr = node(builder, EXPR_ARITHMETIC, result, a, b);
    expr->operation = operation;
    return expr;
}

static bool is_null_constant(const BatchExpr *expr) {
    return expr->kind == EXPR_CONSTANT && expr->constant.flag;
}

bool build_common_type(const ExprBuilder *builder, BatchExpr **values, int count, ValueType *type) {
    bool has_type = false;
    for (int i = 0; i < count; i++) {
        if (!values[i] || values[i]->type.id != values[0]->type.id ||
            values[i]->type.id == TYPE_DURATION)
            return false;
        ValueType own = values[i]->type;
        if (i == 0)
            *type = own.id == TYPE_DECIMAL ? own : type_of(own.id);
        if (own.id != TYPE_DECIMAL || is_null_constant(values[i]))
            continue;
        /* Each value keeps its own number of digits after the point. */
        *type = has_type
                    ? common_decimal(*type, own, 0,
                                     type->is_loose || own.is_loose || type->scale != own.scale)
                    : own;
        has_type = true;
    }
    for (int i = 0; i < count && type->id == TYPE_DECIMAL; i++)
        values[i] = is_null_constant(values[i]) ? build_null(builder, *type)
                                                : build_cast(builder, values[i], *type);
    return count > 0;
}

BatchExpr *build_choice(const ExprBuilder *builder, BatchExpr *condition, BatchExpr *a,
                        BatchExpr *b) {
    BatchExpr *args[] = {condition ? expr_as_condition(condition) : NULL, a, b};
    ValueType type;
    return condition && build_common_type(builder, args + 1, 2, &type)
               ? expr_create(EXPR_CHOOSE, type, args, 3, builder->memory)
               : NULL;
}

BatchExpr *build_function(const ExprBuilder *builder, Function function, ValueType type,
                          BatchExpr *const *args, int count) {
    for (int i = 0; i < count; i++)
        if (!args[i])
            return NULL;
    return expr_function(function, type, args, count, builder->memory);
}

BatchExpr *build_date_function(const ExprBuilder *builder, ExprKind kind, DateField field,
                               BatchExpr *value) {
    if (!value)
        return NULL;
    ValueType type = type_of(value->type.id);
    if (kind == EXPR_TRUNCATE) {
        if (field > DATE_YEAR || !type_is_timestamp(type))
            return NULL;
    } else {
        /* A date has no time fields. */
        if (type.id == TYPE_DATE ? field < DATE_DAY : !type_is_timestamp(type))
            return NULL;
        if (type.id != TYPE_TIMESTAMP)
            value = build_cast(builder, value, type_of(TYPE_TIMESTAMP));
        type = decimal_type(8, field == DATE_SECOND ? 6 : 0, false);
    }
    BatchExpr *expr = node(builder, kind, type, value, NULL);
    expr->field = field;
    return expr;
}
