#include "pg/top_n/key_cutoff.h"

#include "mb/pg_wchar.h"
#include "nodes/nodeFuncs.h"

#include "pg/expr/translate_call.h"
#include "pg/values/collation.h"

bool can_rank(ValueType type, Oid collation, Oid sort_operator) {
    Comparison order = comparison_of_operator(sort_operator);
    return (order == COMPARE_LESS || order == COMPARE_GREATER) && type.id != TYPE_OPAQUE &&
           (type.id != TYPE_TEXT ||
            (collation_orders_bytes(collation) && GetDatabaseEncoding() == PG_UTF8));
}

bool cutoff_for_key(Cutoff *cutoff, Pass *pass, Expr *key, Oid sort_operator, NullPlacement nulls,
                    size_t limit) {
    if (!is_repeatable(key))
        return false;
    BatchExpr *expr = pass_translate(pass, key, NO_PARAMETERS, REACH_UNCERTAIN, NULL);
    if (expr->has_unknown || expr->sole_column == NO_COLUMN ||
        !can_rank(expr->type, exprCollation((Node *)key), sort_operator))
        return false;
    ByteBuffer *best = SCRATCH_ARRAY(&pass->memory, ByteBuffer, 1);
    *best = buffer_in(pass->memory.arena);
    *cutoff = (Cutoff){expr,  comparison_of_operator(sort_operator) == COMPARE_GREATER,
                       nulls, limit,
                       best,  nulls == NULLS_ARE_IGNORED};
    return true;
}
