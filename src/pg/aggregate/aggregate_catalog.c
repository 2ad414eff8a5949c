#include "pg/aggregate/aggregate_catalog.h"

#include "access/transam.h"
#include "catalog/pg_operator.h"
#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "pg/expr/constant_folding.h"
#include "pg/expr/translate_call.h"
#include "pg/values/collation.h"
#include "pg/values/numeric.h"
#include "pg/values/types.h"

Expr *aggregate_argument(const Aggref *call) {
    return call->args ? linitial_node(TargetEntry, call->args)->expr : NULL;
}

/* A column may have a narrower type in the engine than its SQL type suggests. */
static ValueType engine_type_of(Expr *expr, const ValueType *column_types) {
    return IsA(expr, Var) ? column_types[((Var *)expr)->varattno - 1]
                          : value_type_of(sql_type_base((SqlType){exprType((Node *)expr), -1}));
}

Oid default_equality_of(const Expr *value) {
    return lookup_type_cache(exprType((const Node *)value), TYPECACHE_EQ_OPR)->eq_opr;
}

bool can_group_by(Expr *key, Oid equality, const ValueType *column_types) {
    Oid base = getBaseType(exprType((Node *)key)), collation = exprCollation((Node *)key);
    if (!OidIsValid(equality) || !is_repeatable(key) || expression_returns_set((Node *)key) ||
        (OidIsValid(collation) && !collation_equates_bytes(collation)))
        return false;
    if (type_is_enum(base))
        return equality < FirstGenbkiObjectId;
    return comparison_of_operator(equality) == COMPARE_EQUAL &&
           (base == BPCHAROID || engine_type_of(key, column_types).id != TYPE_OPAQUE);
}

/* A built-in aggregate is recognised by its name, which is the same for every argument type. */
AggregateKind aggregate_kind_of(const Aggref *call) {
    static const struct {
        const char *name;
        AggregateKind kind;
    } kinds[] = {{"count", AGGREGATE_COUNT},
                 {"sum", AGGREGATE_SUM},
                 {"avg", AGGREGATE_AVERAGE},
                 {"min", AGGREGATE_MIN},
                 {"max", AGGREGATE_MAX},
                 {"bool_and", AGGREGATE_MIN},
                 {"every", AGGREGATE_MIN},
                 {"bool_or", AGGREGATE_MAX},
                 {"variance", AGGREGATE_VARIANCE},
                 {"var_samp", AGGREGATE_VARIANCE},
                 {"var_pop", AGGREGATE_VARIANCE},
                 {"stddev", AGGREGATE_VARIANCE},
                 {"stddev_samp", AGGREGATE_VARIANCE},
                 {"stddev_pop", AGGREGATE_VARIANCE},
                 {"percentile_cont", AGGREGATE_PERCENTILE_CONT},
                 {"percentile_disc", AGGREGATE_PERCENTILE_DISC},
                 {"mode", AGGREGATE_MODE},
                 {"string_agg", AGGREGATE_STRING},
                 {"array_agg", AGGREGATE_ARRAY}};
    const char *name = call->aggfnoid < FirstGenbkiObjectId ? get_func_name(call->aggfnoid) : "";
    for (int i = 0; i < COUNT_OF(kinds); i++)
        if (strcmp(kinds[i].name, name) == 0)
            return kinds[i].kind;
    return AGGREGATE_UNSUPPORTED;
}

bool aggregate_is_exact(const Aggref *call) {
    AggregateKind kind = aggregate_kind_of(call);
    if (kind == AGGREGATE_UNSUPPORTED || aggregate_holds_values(kind))
        return false;
    if (kind == AGGREGATE_COUNT)
        return true;
    ValueType type = value_type_of((SqlType){linitial_oid(call->aggargtypes), -1});
    return kind >= AGGREGATE_MIN ? type.id != TYPE_OPAQUE : type_is_exact(type);
}

bool aggregate_is_distinct(const Aggref *call) {
    AggregateKind kind = aggregate_kind_of(call);
    return kind == AGGREGATE_MODE || (call->aggdistinct && kind < AGGREGATE_MIN);
}

List *aggregate_distinct_fields(const Aggref *call) {
    const Expr *argument = aggregate_argument(call);
    return call->aggdistinct && IsA(argument, RowExpr) && aggregate_kind_of(call) == AGGREGATE_COUNT
               ? ((const RowExpr *)argument)->args
               : NIL;
}

List *aggregate_inputs(const AggregateOperator *aggregate) {
    List *inputs = list_copy(aggregate->keys);
    ListCell *cell;
    foreach (cell, aggregate->aggregates) {
        const Aggref *call = lfirst(cell);
        List *fields = aggregate_distinct_fields(call);
        if (call->args)
            inputs = list_concat(inputs, fields ? fields : list_make1(aggregate_argument(call)));
        if (call->aggfilter)
            inputs = lappend(inputs, call->aggfilter);
    }
    return inputs;
}

const SortGroupClause *aggregate_order(const Aggref *call) {
    return get_sortgroupref_clause(linitial_node(TargetEntry, call->args)->ressortgroupref,
                                   call->aggdistinct ? call->aggdistinct : call->aggorder);
}

bool aggregate_is_descending(const Aggref *call) {
    return comparison_of_operator(aggregate_order(call)->sortop) == COMPARE_GREATER;
}

/* Rows are equal if their fields are, each by its type's default equality. */
static bool can_group_by_fields(const Aggref *call, const ValueType *column_types) {
    ListCell *cell;
    foreach (cell, aggregate_distinct_fields(call))
        if (!can_group_by(lfirst(cell), default_equality_of(lfirst(cell)), column_types))
            return false;
    return linitial_node(SortGroupClause, call->aggdistinct)->eqop == RECORD_EQ_OP;
}

/* Returns true if the engine can hold each value as it is, and equal ones print alike. */
static bool can_hold(Expr *value, ValueType type) {
    Oid base = getBaseType(exprType((Node *)value));
    if (type.id == TYPE_DECIMAL)
        return !type.is_loose && IsA(value, Var);
    return type.id != TYPE_OPAQUE || type_is_enum(base);
}

static bool is_same_for_all_rows(Node *expr) {
    return !contain_var_clause(expr) && is_repeatable((Expr *)expr);
}

static bool can_hold_values(const Aggref *call, AggregateKind kind, const ValueType *column_types) {
    Expr *argument = aggregate_argument(call);
    ValueType type = engine_type_of(argument, column_types);
    bool is_list = kind == AGGREGATE_STRING || kind == AGGREGATE_ARRAY;
    if ((is_list && !call->aggdistinct) || !can_hold(argument, type) ||
        !is_same_for_all_rows((Node *)call->aggdirectargs))
        return false;
    const SortGroupClause *order = aggregate_order(call);
    if (kind == AGGREGATE_STRING && !IsA(lsecond_node(TargetEntry, call->args)->expr, Const))
        return false;
    if (is_list)
        return OidIsValid(order->sortop) && can_group_by(argument, order->eqop, column_types);

    Comparison direction = comparison_of_operator(order->sortop);
    if ((direction != COMPARE_LESS && direction != COMPARE_GREATER) || type.id == TYPE_OPAQUE ||
        type.id == TYPE_DURATION)
        return false;
    if (kind == AGGREGATE_MODE)
        return can_group_by(argument, order->eqop, column_types) &&
               (type.id != TYPE_TEXT || OidIsValid(call->inputcollid));
    return form_width(type_form(type)) == sizeof(int64_t);
}

static bool is_long_number(Datum number) {
    NumericParts parts = numeric_parts(number);
    return parts.weight > WIDE_DIGITS || parts.shown_scale > WIDE_DIGITS;
}

/*
 * Returns true if a value may have so many digits that its square overflows a numeric. PostgreSQL's
 * variance keeps its squares in a wider form, which we cannot compute in.
 */
static bool may_be_huge(Expr *expr, const ValueType *column_types) {
    SqlType base = sql_type_base((SqlType){exprType((Node *)expr), exprTypmod((Node *)expr)});
    if (base.id != NUMERICOID)
        return !type_is_integer(value_type_of(base));
    if (base.typmod >= 0)
        return false;
    if (IsA(expr, Var))
        return type_is_any_numeric(column_types[((Var *)expr)->varattno - 1]);
    if (IsA(expr, Const))
        return !((Const *)expr)->constisnull && is_long_number(((Const *)expr)->constvalue);

    Oid function = IsA(expr, OpExpr)     ? get_opcode(((OpExpr *)expr)->opno)
                   : IsA(expr, FuncExpr) ? ((FuncExpr *)expr)->funcid
                                         : InvalidOid;
    if (function == F_NUMERIC_INT2 || function == F_NUMERIC_INT4 || function == F_NUMERIC_INT8)
        return false;
    if (!IsA(expr, OpExpr) || (function != F_NUMERIC_ADD && function != F_NUMERIC_SUB &&
                               function != F_NUMERIC_MUL && function != F_NUMERIC_DIV))
        return true;
    return may_be_huge(linitial(((OpExpr *)expr)->args), column_types) ||
           may_be_huge(lsecond(((OpExpr *)expr)->args), column_types);
}

bool can_aggregate(const Aggref *call, const ValueType *column_types) {
    AggregateKind kind = aggregate_kind_of(call);
    Expr *argument = aggregate_argument(call);
    if (kind == AGGREGATE_UNSUPPORTED || !is_repeatable(argument) ||
        !is_repeatable(call->aggfilter))
        return false;
    if (aggregate_holds_values(kind))
        return can_hold_values(call, kind, column_types);
    if (call->aggorder || !argument)
        return !call->aggorder;
    if (aggregate_distinct_fields(call))
        return can_group_by_fields(call, column_types);

    ValueType type = engine_type_of(argument, column_types);
    if (aggregate_is_distinct(call)) {
        /* Equal floats or numerics can differ (1.0 and 1.00), so it matters which is summed. */
        bool is_supported =
            kind == AGGREGATE_COUNT || (kind != AGGREGATE_VARIANCE && type_is_integer(type));
        if (!is_supported ||
            !can_group_by(argument, linitial_node(SortGroupClause, call->aggdistinct)->eqop,
                          column_types))
            return false;
    }
    if (kind == AGGREGATE_COUNT)
        return true;
    if (kind >= AGGREGATE_MIN)
        return type.id != TYPE_OPAQUE && (type.id != TYPE_TEXT || OidIsValid(call->inputcollid));
    /* We give no partial state for intervals, since its form differs between server versions. */
    if (type.id == TYPE_DURATION)
        return !DO_AGGSPLIT_SKIPFINAL(call->aggsplit);

    if (kind == AGGREGATE_VARIANCE && type_is_exact(type) && may_be_huge(argument, column_types))
        return false;

    /* These need a state in PostgreSQL's private format, which aggregate_state.c must know. */
    bool needs_private_state = type_is_exact(type) && (kind == AGGREGATE_VARIANCE ||
                                                       DO_AGGSPLIT_SERIALIZE(call->aggsplit));
    return type_is_float(type) ||
           (type_is_exact(type) && (KNOWS_AGGREGATE_STATES || !needs_private_state));
}
