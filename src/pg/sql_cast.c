#include "pg/sql_cast.h"

#include "access/transam.h"
#include "catalog/pg_type.h"
#include "executor/executor.h"
#include "nodes/makefuncs.h"
#include "optimizer/optimizer.h"
#include "parser/parse_coerce.h"
#include "parser/parse_collate.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

/*
 * Any cast will do to reach the base type. The modifier then applies as in an assignment, so that
 * text that is too long is an error, and is not cut.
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

bool type_has_constraints(Oid type) {
    return type >= FirstGenbkiObjectId && get_typtype(type) == TYPTYPE_DOMAIN &&
           DomainHasConstraints(type);
}
