#include "engine/expr/range.h"

#include <math.h>

#include "base/utf8.h"
#include "engine/kernels/cast.h"

ValueRange range_of_anything(ValueType type) {
    return (ValueRange){true, type_is_float(type), true};
}

ValueRange range_of_cell(Cell cell, ValueType type) {
    if (cell.flag & FLAG_DEFERRED)
        return range_of_anything(type);
    if (cell.flag)
        return (ValueRange){.may_be_null = true};
    if (type_is_float(type) && isnan(cell.value.real))
        return (ValueRange){.may_be_nan = true};
    return (ValueRange){false, false, true, true, true, cell.value, cell.value};
}

static bool may_be_value(ValueRange range) {
    return range.may_be_ordinary || range.may_be_nan;
}

ValueRange range_without_bounds(ValueRange argument, ValueType type) {
    return (ValueRange){argument.may_be_null, type_is_float(type) && may_be_value(argument),
                        may_be_value(argument)};
}

ValueRange range_of_cast(ValueRange range, ValueType from, ValueType to, TimeZone *zone,
                         Scratch *scratch) {
    range.has_min = range.has_min && cast_bound(from, to, zone, false, &range.min, scratch);
    range.has_max = range.has_max && cast_bound(from, to, zone, true, &range.max, scratch);
    range.may_be_nan = range.may_be_nan && type_is_float(to);
    return range;
}

static ValueRange truths(bool may_be_true, bool may_be_false, bool may_be_null) {
    return (ValueRange){may_be_null,
                        false,
                        may_be_true || may_be_false,
                        true,
                        true,
                        {.integer = !may_be_false},
                        {.integer = may_be_true}};
}

static bool may_be_false(ValueRange range) {
    return range.may_be_ordinary && (!range.has_min || !range.min.integer);
}

/* Returns the orders in which a value of `a` may stand to one of `b`, as bits of Comparison. */
static unsigned possible_orders(ValueForm form, ValueRange a, ValueRange b) {
    unsigned orders = 0;
    if (a.may_be_ordinary && b.may_be_ordinary) {
        int lowest = a.has_min && b.has_max ? scalar_compare(form, a.min, b.max) : -1;
        int highest = a.has_max && b.has_min ? scalar_compare(form, a.max, b.min) : 1;
        orders |= (lowest < 0 ? COMPARE_LESS : 0) | (highest > 0 ? COMPARE_GREATER : 0) |
                  (lowest <= 0 && highest >= 0 ? COMPARE_EQUAL : 0);
    }
    if (a.may_be_nan)
        orders |= (b.may_be_ordinary ? COMPARE_GREATER : 0) | (b.may_be_nan ? COMPARE_EQUAL : 0);
    if (b.may_be_nan && a.may_be_ordinary)
        orders |= COMPARE_LESS;
    return orders;
}

static ValueRange range_of_in(const ValueSet *set, ValueRange range) {
    size_t first = range.has_min ? value_set_seek(set, range.min, false) : 0;
    size_t end = range.has_max ? value_set_seek(set, range.max, true) : set->count;
    bool has_nan =
        set->form == FORM_FLOAT && set->count > 0 && isnan(set->values[set->count - 1].real);
    bool is_one_member = first < end && range.has_min && range.has_max &&
                         scalar_compare(set->form, range.min, range.max) == 0;
    bool may_hit = (range.may_be_ordinary && first < end) || (range.may_be_nan && has_nan);
    bool may_miss = (range.may_be_ordinary && !is_one_member) || (range.may_be_nan && !has_nan);
    return truths(may_hit, may_miss && !set->has_null,
                  range.may_be_null || (may_miss && set->has_null));
}

static int64_t clamped(Int128 value) {
    return (int64_t)GREATER(LESSER(value, INT64_MAX), INT64_MIN);
}

static bool key_filter_may_hit(const KeyFilter *filter, ValueType type, ValueRange range) {
    ValueForm form = type_form(type);
    if (range.may_be_nan || !range.may_be_ordinary)
        return range.may_be_nan;
    if (filter->set)
        return range_may_be_true(range_of_in(filter->set, range));
    if (range.has_min && range.has_max && scalar_compare(form, range.min, range.max) == 0)
        return key_filter_may_hold(filter, key_word_of(type, range.min),
                                   key_word_of(type, range.min));

    /* Hashes are in no order, so other ranges can be judged only if every word is a value. */
    bool words_are_values = type.id == TYPE_DECIMAL
                                ? type.scale == 0 && filter->highest < FIRST_HASHED_DECIMAL
                                : form == FORM_INT;
    return !words_are_values ||
           key_filter_may_hold(filter,
                               range.has_min ? clamped(exact_at(&range.min, form, 0)) : INT64_MIN,
                               range.has_max ? clamped(exact_at(&range.max, form, 0)) : INT64_MAX);
}

static ValueRange range_of_like(const LikePattern *like, ValueRange range) {
    Bytes prefix = like->prefix;
    bool is_below = range.has_max && bytes_compare(range.max.bytes, prefix) < 0;
    bool is_above = range.has_min && bytes_compare(range.min.bytes, prefix) > 0 &&
                    !bytes_start_with(range.min.bytes, prefix);
    bool is_only_prefix =
        like->piece_count == 2 && !like->has_single_wildcards && like->pieces[1].text.size == 0;
    bool all_match = is_only_prefix && range.has_min && range.has_max &&
                     bytes_start_with(range.min.bytes, prefix) &&
                     bytes_start_with(range.max.bytes, prefix);
    return truths(range.may_be_ordinary && !is_below && !is_above,
                  range.may_be_ordinary && !all_match, range.may_be_null);
}

/* AND is decided by a false argument, and OR by a true one. */
static ValueRange range_of_connective(const BatchExpr *expr, const RangeContext *context) {
    bool is_or = expr->kind == EXPR_OR, may_be_decided = false, may_be_undecided = true,
         may_be_null = false, may_avoid_decision = true;
    for (int i = 0; i < expr->arg_count; i++) {
        ValueRange arg = expr_range(expr->args[i], context);
        bool may_be_neutral = is_or ? may_be_false(arg) : range_may_be_true(arg);
        may_be_decided |= is_or ? range_may_be_true(arg) : may_be_false(arg);
        may_be_undecided &= may_be_neutral;
        may_be_null |= arg.may_be_null;
        may_avoid_decision &= may_be_neutral || arg.may_be_null;
    }
    return truths(is_or ? may_be_decided : may_be_undecided,
                  is_or ? may_be_undecided : may_be_decided, may_be_null && may_avoid_decision);
}

/* Runs the node's kernel on one bound of each argument. Returns false if that gives no value. */
static bool apply_to_bound(const BatchExpr *expr, Scalar a, Scalar b, const RangeContext *context,
                           Scalar *bound) {
    const Vector args[] = {{.values = &a}, {.values = &b}};
    Vector result = expr_apply(expr, args, 1, context->zone, context->scratch);
    *bound = values_get(result.values, type_form(expr->type), 0);
    return !vector_flag(&result, 0);
}

/*
 * Runs the node's kernel on a bound of the argument that varies, and the constants of the others.
 */
static bool apply_with_constants(const BatchExpr *expr, const BatchExpr *varying,
                                 const RangeContext *context, Scalar *bound) {
    Vector *args = SCRATCH_ARRAY(context->scratch, Vector, expr->arg_count);
    Scalar input = *bound;
    if (type_form(varying->type) == FORM_BYTES) {
        /* A bound has no slack, and may be cut short in the middle of a character. */
        input.bytes = scratch_copy(context->scratch, input.bytes);
        if (!utf8_is_valid(input.bytes))
            return false;
    }
    for (int i = 0; i < expr->arg_count; i++)
        args[i] = (Vector){expr->args[i] == varying ? &input : &expr->args[i]->constant.value};
    Vector result = expr_apply(expr, args, 1, context->zone, context->scratch);
    *bound = values_get(result.values, type_form(expr->type), 0);
    return !vector_flag(&result, 0);
}

/* The result of `expr` must rise or fall with `varying`, whose range is given. */
static ValueRange range_between_ends(const BatchExpr *expr, const BatchExpr *varying,
                                     ValueRange range, const RangeContext *context) {
    range.has_min = range.has_max = range.has_min && range.has_max &&
                                    apply_with_constants(expr, varying, context, &range.min) &&
                                    apply_with_constants(expr, varying, context, &range.max);
    if (range.has_min && scalar_compare(type_form(expr->type), range.min, range.max) > 0) {
        Scalar highest = range.min;
        range.min = range.max;
        range.max = highest;
    }
    range.may_be_nan &= type_is_float(expr->type);
    return range;
}

static bool is_ordinary_constant(const BatchExpr *expr) {
    return expr->kind == EXPR_CONSTANT && !expr->constant.flag &&
           (!type_is_float(expr->type) || isfinite(expr->constant.value.real));
}

static ValueRange range_of_arithmetic(const BatchExpr *expr, ValueRange a, ValueRange b,
                                      const RangeContext *context) {
    ValueRange range = range_without_bounds(may_be_value(a) ? b : a, expr->type);
    range.may_be_null = a.may_be_null || b.may_be_null;
    if (expr->operation > OPERATION_SUBTRACT || type_is_float(expr->type)) {
        /* Infinity times zero is NaN, so a float's range is sure only if both its ends are. */
        ValueRange between = range;
        if (expr->operation != OPERATION_MODULO && is_ordinary_constant(expr->args[1]))
            between = range_between_ends(expr, expr->args[0], a, context);
        else if (expr->operation <= OPERATION_MULTIPLY && is_ordinary_constant(expr->args[0]))
            between = range_between_ends(expr, expr->args[1], b, context);
        return between.has_min ? between : range;
    }
    bool adds = expr->operation == OPERATION_ADD;
    range.has_min = a.has_min && (adds ? b.has_min : b.has_max) &&
                    apply_to_bound(expr, a.min, adds ? b.min : b.max, context, &range.min);
    range.has_max = a.has_max && (adds ? b.has_max : b.has_min) &&
                    apply_to_bound(expr, a.max, adds ? b.max : b.min, context, &range.max);
    return range;
}

static ValueRange range_of_monotonic(const BatchExpr *expr, ValueRange range,
                                     const RangeContext *context) {
    range.has_min =
        range.has_min && apply_to_bound(expr, range.min, range.min, context, &range.min);
    range.has_max =
        range.has_max && apply_to_bound(expr, range.max, range.max, context, &range.max);
    return range;
}

/*
 * In a zone whose offset changes, truncating instants need not keep their order. So this turns the
 * range into clock times, truncates those, and turns them back. Each cast widens the range enough
 * for any offset.
 */
static ValueRange range_of_zoned_truncation(const BatchExpr *expr, ValueRange range, TimeZone *zone,
                                            const RangeContext *context) {
    ValueType instant = type_of(TYPE_TIMESTAMPTZ), clock = type_of(TYPE_TIMESTAMP);
    BatchExpr input = {.type = clock}, *args = &input;
    BatchExpr on_clocks = {
        .kind = EXPR_TRUNCATE, .type = clock, .arg_count = 1, .args = &args, .field = expr->field};
    ValueRange clocks = range_of_cast(range, instant, clock, zone, context->scratch),
               truncated = range_of_monotonic(&on_clocks, clocks, context);
    return range_of_cast(truncated, clock, instant, zone, context->scratch);
}

static ValueRange range_of_extraction(const BatchExpr *expr, ValueRange range,
                                      const RangeContext *context) {
    /* Some fields of an infinite time are NULL. */
    bool may_be_infinite = !range.has_min || !range.has_max || micros_infinite(range.min.integer) ||
                           micros_infinite(range.max.integer);
    range.may_be_null |= may_be_infinite;
    return expr->field == DATE_YEAR || expr->field == DATE_ISO_YEAR
               ? range_of_monotonic(expr, range, context)
               : range_without_bounds(range, expr->type);
}

static ValueRange range_of_call(const BatchExpr *expr, bool is_strict,
                                const RangeContext *context) {
    for (int i = 0; is_strict && i < expr->arg_count; i++)
        if (!may_be_value(expr_range(expr->args[i], context)))
            return (ValueRange){.may_be_null = true};
    return range_of_anything(expr->type);
}

/* Moves a bound outward by the error that IS_NEARLY_MONOTONIC allows. */
static void loosen(Scalar *bound, ValueType type, int direction) {
    ValueForm form = type_form(type);
    Int128 value = exact_at(bound, form, 0),
           error = type.id == TYPE_DECIMAL ? (Int128)magnitude_of(value) / decimal_power(15) + 1
                                           : MICROS_PER_DAY;
    value += direction * error;
    set_exact(bound, form, 0,
              type.id == TYPE_DECIMAL
                  ? GREATER(LESSER(value, type_highest(type)), type_lowest(type))
                  : value);
}

static ValueRange range_of_function(const BatchExpr *expr, const RangeContext *context) {
    unsigned traits = expr->function.traits;
    if (!expr_is_monotonic(expr))
        return range_of_call(expr, !(traits & SEES_NULLS), context);
    ValueRange range =
        range_between_ends(expr, expr->args[0], expr_range(expr->args[0], context), context);
    /* A value that is left to the host, such as an infinite time, may give NULL or NaN. */
    if (!range.has_min)
        return may_be_value(range) || type_is_float(expr->args[0]->type)
                   ? range_of_anything(expr->type)
                   : range;
    if (traits & IS_NEARLY_MONOTONIC) {
        loosen(&range.min, expr->type, -1);
        loosen(&range.max, expr->type, 1);
    }
    return range;
}

bool expr_is_monotonic(const BatchExpr *function) {
    for (int i = 1; i < function->arg_count; i++)
        if (!is_ordinary_constant(function->args[i]))
            return false;
    return function->function.traits & (IS_MONOTONIC | IS_NEARLY_MONOTONIC);
}

/* Returns a range that holds both. */
static ValueRange united(ValueForm form, ValueRange a, ValueRange b) {
    ValueRange range = a.may_be_ordinary ? a : b;
    if (a.may_be_ordinary && b.may_be_ordinary) {
        if ((range.has_min &= b.has_min) && scalar_compare(form, b.min, a.min) < 0)
            range.min = b.min;
        if ((range.has_max &= b.has_max) && scalar_compare(form, b.max, a.max) > 0)
            range.max = b.max;
    }
    range.may_be_null = a.may_be_null || b.may_be_null;
    range.may_be_nan = a.may_be_nan || b.may_be_nan;
    return range;
}

static ValueRange range_of_choice(const BatchExpr *expr, const RangeContext *context) {
    ValueRange condition = expr_range(expr->args[0], context), range = {0};
    if (range_may_be_true(condition))
        range = expr_range(expr->args[1], context);
    if (may_be_false(condition) || condition.may_be_null)
        range = united(type_form(expr->type), range, expr_range(expr->args[2], context));
    return range;
}

ValueRange expr_range(const BatchExpr *expr, const RangeContext *context) {
    switch (expr->kind) {
    case EXPR_COLUMN:
        return context->columns[expr->column];
    case EXPR_CONSTANT:
        return range_of_cell(expr->constant, expr->type);
    case EXPR_UNKNOWN:
        return range_of_call(expr, expr->is_strict, context);
    case EXPR_FUNCTION:
        return range_of_function(expr, context);
    case EXPR_AND:
    case EXPR_OR:
        return range_of_connective(expr, context);
    case EXPR_CHOOSE:
        return range_of_choice(expr, context);
    default:
        break;
    }

    ValueType type = expr->args[0]->type;
    ValueRange first = expr_range(expr->args[0], context);
    TimeZone *zone = expr->zone ? expr->zone : context->zone;
    switch (expr->kind) {
    case EXPR_CAST:
        return range_of_cast(first, type, expr->type, zone, context->scratch);
    case EXPR_ARITHMETIC:
        return range_of_arithmetic(expr, first, expr_range(expr->args[1], context), context);
    case EXPR_TRUNCATE:
        return type.id == TYPE_TIMESTAMPTZ && !zone->is_fixed
                   ? range_of_zoned_truncation(expr, first, zone, context)
                   : range_of_monotonic(expr, first, context);
    case EXPR_EXTRACT:
        return range_of_extraction(expr, first, context);
    case EXPR_COMPARE: {
        ValueRange second = expr_range(expr->args[1], context);
        unsigned orders = possible_orders(type_form(type), first, second);
        return truths(orders & expr->comparison, orders & ~(unsigned)expr->comparison,
                      first.may_be_null || second.may_be_null);
    }
    case EXPR_IN:
        return range_of_in(expr->set, first);
    case EXPR_IN_LIST: {
        /* The range of a list is that of its elements. */
        unsigned orders = possible_orders(type_form(element_type_of(type)), first,
                                          expr_range(expr->args[1], context));
        return truths(orders & COMPARE_EQUAL, true, true);
    }
    case EXPR_LIKE:
        return range_of_like(expr->pattern, first);
    case EXPR_KEY_FILTER:
        return truths(key_filter_may_hit(expr->key_filter, type, first), true, first.may_be_null);
    case EXPR_IS_NULL:
        return truths(first.may_be_null, may_be_value(first), false);
    case EXPR_IS_TRUE:
        return truths(range_may_be_true(first), may_be_false(first) || first.may_be_null, false);
    case EXPR_NOT:
        return truths(may_be_false(first), range_may_be_true(first), first.may_be_null);
    case EXPR_SETTLED:
        return first;
    default:
        /* This is safe for any kind, and only keeps it from pruning. */
        return range_of_anything(expr->type);
    }
}
