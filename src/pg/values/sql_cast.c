#include "pg/values/sql_cast.h"

#include "access/transam.h"
#include "catalog/pg_type.h"
#include "common/shortest_dec.h"
#include "executor/executor.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "parser/parse_coerce.h"
#include "parser/parse_collate.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

static bool is_user_function(Oid function, void *unused) {
    return function >= FirstGenbkiObjectId;
}

static bool runs_user_code(Node *node, void *unused) {
    return node && (check_functions_in_node(node, is_user_function, NULL) ||
                    expression_tree_walker(node, runs_user_code, NULL));
}

/*
 * Builds the cast's expression. Even an explicit cast may be used to reach the base type. The
 * modifier is then applied as in an assignment, so that text that is too long is an error, and is
 * not cut.
 */
static void plan_cast(SqlCast *cast) {
    CaseTestExpr *input = makeNode(CaseTestExpr);
    input->typeId = cast->from.id;
    input->typeMod = cast->from.typmod;
    input->collation = get_typcollation(cast->from.id);

    Oid base = getBaseType(cast->to.id);
    Node *node = (Node *)input;
    if (base != cast->from.id)
        node = coerce_to_target_type(NULL, node, cast->from.id, base, -1, COERCION_EXPLICIT,
                                     COERCE_IMPLICIT_CAST, -1);
    if (node)
        node = coerce_to_target_type(NULL, node, base, cast->to.id, cast->to.typmod,
                                     COERCION_ASSIGNMENT, COERCE_IMPLICIT_CAST, -1);

    cast->exists = node != NULL;
    cast->keeps_nulls =
        base == cast->from.id ||
        (cast->from.id != JSONBOID && (base < FirstGenbkiObjectId || type_is_enum(base)));
    if (node && node != (Node *)input)
        cast->expression = (Expr *)node;
    /* The built-in input functions of arrays and rows call those of their parts. */
    cast->cache->runs_user_code |= cast->to.id >= FirstGenbkiObjectId || runs_user_code(node, NULL);
}

SqlCast *sql_cast_find(CastCache *cache, SqlType from, SqlType to) {
    ListCell *cell;
    foreach (cell, cache->casts) {
        SqlCast *cast = lfirst(cell);
        if (cast->from.id == from.id && cast->from.typmod == from.typmod && cast->to.id == to.id &&
            cast->to.typmod == to.typmod)
            return cast;
    }
    MemoryContext caller = MemoryContextSwitchTo(cache->context);
    SqlCast *cast = palloc(sizeof *cast);
    *cast = (SqlCast){from, to, .cache = cache};
    plan_cast(cast);
    cache->casts = lappend(cache->casts, cast);
    MemoryContextSwitchTo(caller);
    return cast;
}

Datum sql_cast_apply(SqlCast *cast, Datum value, bool *is_null) {
    CastCache *cache = cast->cache;
    if (!cast->expression)
        return value;
    if (!cast->state) {
        MemoryContext caller = MemoryContextSwitchTo(cache->context);
        if (!cache->evaluation)
            cache->evaluation = CreateStandaloneExprContext();
        assign_expr_collations(NULL, (Node *)cast->expression);
        cast->state = ExecInitExpr(expression_planner(cast->expression), NULL);
        MemoryContextSwitchTo(caller);
    }
    cache->evaluation->caseValue_datum = value;
    cache->evaluation->caseValue_isNull = *is_null;
    return ExecEvalExpr(cast->state, cache->evaluation, is_null);
}

static char *text_of(Oid type, Datum value) {
    Oid output;
    bool is_varlena;
    getTypeOutputInfo(type, &output, &is_varlena);
    return OidOutputFunctionCall(output, value);
}

/*
 * Converts a value to numeric without loss. A float goes through its shortest exact text, because a
 * cast to numeric would keep at most fifteen digits.
 */
static Datum as_exact_number(Oid type, Datum value) {
    char digits[DOUBLE_SHORTEST_DECIMAL_LEN];
    if (type == FLOAT4OID)
        float_to_shortest_decimal_buf(DatumGetFloat4(value), digits);
    else if (type == FLOAT8OID)
        double_to_shortest_decimal_buf(DatumGetFloat8(value), digits);
    const char *text = type == FLOAT4OID || type == FLOAT8OID ? digits
                       : type == BOOLOID                      ? (DatumGetBool(value) ? "1" : "0")
                                                              : text_of(type, value);
    return DirectFunctionCall3(numeric_in, CStringGetDatum(text), ObjectIdGetDatum(InvalidOid),
                               Int32GetDatum(-1));
}

static Datum as_timestamp(CastCache *cache, SqlType type, Datum value) {
    return sql_cast_apply(sql_cast_find(cache, type, (SqlType){TIMESTAMPOID, -1}), value,
                          &(bool){false});
}

void sql_cast_require_unrounded(const SqlCast *cast, Datum input, Datum result) {
    if (cast->to.id == DATEOID
            ? as_timestamp(cast->cache, cast->from, input) ==
                  as_timestamp(cast->cache, cast->to, result)
            : DatumGetBool(DirectFunctionCall2(numeric_eq, as_exact_number(cast->from.id, input),
                                               as_exact_number(cast->to.id, result))))
        return;
    ereport(ERROR, errcode(ERRCODE_DATA_EXCEPTION),
            errmsg("the inferred type %s would round a value of type %s", sql_type_name(cast->to),
                   sql_type_name(cast->from)),
            errhint("Alter the column to a type that holds the value. To allow rounding, drop the "
                    "column option inferred_as."));
}

bool type_has_constraints(Oid type) {
    return type >= FirstGenbkiObjectId && get_typtype(type) == TYPTYPE_DOMAIN &&
           DomainHasConstraints(type);
}
