#include "pg/aggregate/group_columns.h"

#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "parser/parse_coerce.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "pg/aggregate/host_numbers.h"
#include "pg/aggregate/number_keys.h"
#include "pg/aggregate/shifted_sums.h"
#include "pg/expr/host_expr.h"
#include "pg/values/collation.h"
#include "pg/values/numeric.h"
#include "pg/values/types.h"

static Expr *call_of(Oid function, Oid result, List *args) {
    return (Expr *)makeFuncExpr(function, result, args, InvalidOid, InvalidOid,
                                COERCE_EXPLICIT_CALL);
}

static Oid base_type_of(Expr *expr) {
    return getBaseType(exprType((Node *)expr));
}

/*
 * Translates an expression so that PostgreSQL settles whatever kernels defer. `is_guarded` means
 * that it is an argument under a FILTER, of which no part may be computed for rows that fail.
 */
static BatchExpr *settled(Pass *pass, Expr *expr, bool is_guarded) {
    BatchExpr *translated = pass_translate(pass, expr, ALL_PARAMETERS, REACH_UNCERTAIN, NULL);
    return (is_guarded ? host_expr_over : host_expr_over_parts)(pass, translated);
}

/*
 * Returns an expression whose values have equal bytes exactly when those of `expr` are equal. So
 * char(n) loses its trailing spaces, and a numeric that may not fit a scaled integer becomes bytes.
 * Sets `is_identical` if the result can also serve as the key's output value.
 */
static BatchExpr *settled_key(Pass *pass, Expr *expr, bool is_guarded, bool *is_identical) {
    *is_identical = false;
    if (base_type_of(expr) == BPCHAROID)
        return settled(pass, call_of(F_TEXT_BPCHAR, TEXTOID, list_make1(expr)), is_guarded);

    BatchExpr *key = settled(pass, expr, is_guarded);
    bool may_not_fit = key->type.is_loose ||
                       (key->type.precision == WIDE_DIGITS && key->args[0]->kind != EXPR_COLUMN);
    if (may_not_fit)
        return number_key_of(pass, key);
    *is_identical = !type_is_float(key->type);
    return key;
}

BatchExpr *group_key_of(Pass *pass, Expr *key) {
    bool is_identical;
    return settled_key(pass, key, false, &is_identical);
}

static int add_accumulator(GroupColumns *columns, Accumulator accumulator, List *source) {
    accumulator.host = &HOST_NUMBERS;
    accumulator.host_context = columns->pass;
    columns->sources = lappend(columns->sources, source);
    columns->setup.accumulators[columns->setup.accumulator_count] = accumulator;
    return columns->setup.accumulator_count++;
}

static GroupColumn add_key(GroupColumns *columns, Expr *expr) {
    bool is_identical;
    BatchExpr *key = columns->setup.keys[columns->setup.key_count++] =
        settled_key(columns->pass, expr, false, &is_identical);
    GroupColumn column = {.accumulator = ABSENT,
                          .is_by_value = get_typbyval(exprType((Node *)expr))};
    if (!is_identical)
        column.accumulator = add_accumulator(
            columns,
            (Accumulator){ACCUMULATE_FIRST,
                          type_is_float(key->type) ? key : host_expr_image(columns->pass, expr)},
            NIL);
    return column;
}

/*
 * Finds or adds an accumulator, and returns its index. Calls such as sum(x) and avg(x) share one.
 */
static int accumulator_for(GroupColumns *columns, AccumulatorKind kind, const Aggref *call,
                           Expr *argument) {
    Pass *pass = columns->pass;
    Accumulator wanted = {kind, .is_distinct = aggregate_is_distinct(call)};
    List *source = list_make2(argument, call->aggfilter), *fields = aggregate_distinct_fields(call);
    if (kind == ACCUMULATE_MODE)
        wanted.is_descending = aggregate_is_descending(call);
    if (kind >= ACCUMULATE_MIN && OidIsValid(call->inputcollid) &&
        !collation_orders_bytes(call->inputcollid))
        wanted.collation = call->inputcollid;
    for (int i = 0; i < columns->setup.accumulator_count; i++) {
        const Accumulator *known = &columns->setup.accumulators[i];
        if (known->kind == kind && known->is_distinct == wanted.is_distinct &&
            known->is_descending == wanted.is_descending && known->collation == wanted.collation &&
            equal(list_nth(columns->sources, i), source))
            return i;
    }

    bool is_identical, is_guarded = call->aggfilter != NULL;
    if (call->aggfilter)
        wanted.filter = host_expr_over_parts(
            pass, expr_as_condition(pass_translate(pass, call->aggfilter, ALL_PARAMETERS,
                                                   REACH_UNCERTAIN, NULL)));
    if (fields)
        wanted.fields = palloc(list_length(fields) * sizeof *wanted.fields);
    for (; wanted.field_count < list_length(fields); wanted.field_count++)
        wanted.fields[wanted.field_count] =
            settled_key(pass, list_nth(fields, wanted.field_count), is_guarded, &is_identical);
    if (argument && !fields)
        wanted.argument = wanted.is_distinct
                              ? settled_key(pass, argument, is_guarded, &is_identical)
                              : settled(pass, argument, is_guarded);
    return add_accumulator(columns, wanted, source);
}

static AccumulatorKind accumulator_kind(AggregateKind kind, Oid type) {
    if (kind == AGGREGATE_COUNT)
        return ACCUMULATE_COUNT;
    if (kind == AGGREGATE_MODE)
        return ACCUMULATE_MODE;
    if (aggregate_holds_values(kind))
        return kind < AGGREGATE_MODE ? ACCUMULATE_RANKED : ACCUMULATE_LIST;
    if (kind >= AGGREGATE_MIN)
        return kind == AGGREGATE_MIN ? ACCUMULATE_MIN : ACCUMULATE_MAX;
    if (type == FLOAT4OID || type == FLOAT8OID)
        return kind == AGGREGATE_SUM       ? ACCUMULATE_FLOAT_SUM
               : kind == AGGREGATE_AVERAGE ? ACCUMULATE_FLOAT_MEAN
                                           : ACCUMULATE_MOMENTS;
    return (type == INT2OID || type == INT4OID) && kind != AGGREGATE_VARIANCE
               ? ACCUMULATE_SMALL_SUM
               : ACCUMULATE_EXACT_SUM;
}

static GroupColumn add_aggregate(GroupColumns *columns, const Aggref *call, ShiftedSum shifted) {
    Expr *argument = shifted.base ? shifted.base : aggregate_argument(call);
    Oid type = argument ? base_type_of(argument) : InvalidOid;
    GroupColumn column = {call, aggregate_kind_of(call), .shift = shifted.shift,
                          .functions = state_functions_of(call->aggfnoid)};
    AccumulatorKind kind = accumulator_kind(column.kind, type);
    column.accumulator = accumulator_for(columns, kind, call, argument);
    if (column.kind == AGGREGATE_VARIANCE && kind == ACCUMULATE_EXACT_SUM) {
        Node *number =
            coerce_to_target_type(NULL, (Node *)argument, exprType((Node *)argument), NUMERICOID,
                                  -1, COERCION_IMPLICIT, COERCE_IMPLICIT_CAST, -1);
        column.squares = accumulator_for(
            columns, kind, call, call_of(F_NUMERIC_MUL, NUMERICOID, list_make2(number, number)));
    }
    return column;
}

int64_t special_key(const BatchExpr *key, uint32_t row) {
    bool is_null;
    NumericClass class = numeric_parts(host_expr_datum(key, row, &is_null)).class;
    /* A function may return a number that its declared type modifier does not allow. */
    if (class == NUMERIC_FINITE)
        ereport(ERROR, errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
                errmsg("a group key does not fit its type numeric(%d,%d)", key->type.precision,
                       key->type.scale));
    return class;
}

GroupColumns *group_columns_for(Pass *pass, List *keys, List *aggregates) {
    MemoryContext caller = MemoryContextSwitchTo(pass->context);
    int count = list_length(keys) + list_length(aggregates), next = 0;
    GroupColumns *columns = palloc(sizeof *columns);
    ListCell *cell;
    /* A column needs at most two accumulators, which an exact variance does. */
    *columns = (GroupColumns){pass,
                              {.keys = palloc(list_length(keys) * sizeof(BatchExpr *)),
                               .accumulators = palloc(2 * count * sizeof(Accumulator)),
                               .special_key = special_key},
                              palloc(count * sizeof(GroupColumn))};
    foreach (cell, keys)
        columns->columns[next++] = add_key(columns, lfirst(cell));
    const ShiftedSum *shifted = shifted_sums_among(aggregates);
    foreach (cell, aggregates)
        columns->columns[next++] =
            add_aggregate(columns, lfirst(cell), shifted[foreach_current_index(cell)]);
    MemoryContextSwitchTo(caller);
    return columns;
}
