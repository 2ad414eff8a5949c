#include "pg/aggregate_catalog.h"

#include "access/transam.h"
#include "catalog/pg_aggregate.h"
#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "pg/collation.h"
#include "pg/constants.h"
#include "pg/translate_call.h"

Expr *aggregate_argument(const Aggref *call) {
    return call->args ? linitial_node(TargetEntry, call->args)->expr : NULL;
}

bool can_group_by(Expr *key, Oid equality) {
    Oid base = getBaseType(exprType((Node *)key)), collation = exprCollation((Node *)key);
    if (!is_repeatable(key) || expression_returns_set((Node *)key) ||
        (OidIsValid(collation) && !collation_equates_bytes(collation)))
        return false;
    if (type_is_enum(base))
        return equality < FirstGenbkiObjectId;
    return comparison_of_operator(equality) == COMPARE_EQUAL &&
           (base == BPCHAROID || value_type_of((SqlType){base, -1}).id != TYPE_OPAQUE);
}

/* A built-in aggregate's OID fixes its name, which says what it does for any argument type. */
static AggregateKind kind_by_name(Oid function) {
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
                 {"variance", AGGREGATE_SPREAD},
                 {"var_samp", AGGREGATE_SPREAD},
                 {"var_pop", AGGREGATE_SPREAD},
                 {"stddev", AGGREGATE_SPREAD},
                 {"stddev_samp", AGGREGATE_SPREAD},
                 {"stddev_pop", AGGREGATE_SPREAD}};
    const char *name = function < FirstGenbkiObjectId ? get_func_name(function) : "";
    for (int i = 0; i < COUNT_OF(kinds); i++)
        if (strcmp(kinds[i].name, name) == 0)
            return kinds[i].kind;
    return AGGREGATE_UNSUPPORTED;
}

bool aggregate_is_distinct(const Aggref *call) {
    return call->aggdistinct && kind_by_name(call->aggfnoid) < AGGREGATE_MIN;
}

AggregateKind aggregate_kind_of(const Aggref *call) {
    AggregateKind kind = kind_by_name(call->aggfnoid);
    Expr *argument = aggregate_argument(call);
    if (call->aggorder || list_length(call->args) > 1 || !is_repeatable(argument) ||
        !is_repeatable(call->aggfilter))
        return AGGREGATE_UNSUPPORTED;
    if (!argument)
        return kind;

    ValueType type = value_type_of(sql_type_base((SqlType){exprType((Node *)argument), -1}));
    if (aggregate_is_distinct(call)) {
        /* Of equal floats or numerics, which one is summed would matter. */
        bool is_supported =
            kind == AGGREGATE_COUNT || (kind != AGGREGATE_SPREAD && type_is_integer(type));
        if (!is_supported ||
            !can_group_by(argument, linitial_node(SortGroupClause, call->aggdistinct)->eqop))
            return AGGREGATE_UNSUPPORTED;
    }
    if (kind == AGGREGATE_COUNT)
        return kind;
    if (kind >= AGGREGATE_MIN)
        return type.id != TYPE_OPAQUE && (type.id != TYPE_TEXT || OidIsValid(call->inputcollid))
                   ? kind
                   : AGGREGATE_UNSUPPORTED;

    bool needs_private_state =
        type_is_exact(type) && (kind == AGGREGATE_SPREAD || DO_AGGSPLIT_SERIALIZE(call->aggsplit));
    return type_is_float(type) ||
                   (type_is_exact(type) && (KNOWS_AGGREGATE_STATES || !needs_private_state))
               ? kind
               : AGGREGATE_UNSUPPORTED;
}

Oid aggregate_sort_operator(const Aggref *call) {
    return GetSysCacheOid1(AGGFNOID, Anum_pg_aggregate_aggsortop, ObjectIdGetDatum(call->aggfnoid));
}
