#include "pg/subquery/remembered_results.h"

#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "utils/typcache.h"

#include "pg/host/settings.h"
#include "pg/plan/parquet_rels.h"

/* Memoize sizes its table by this many calls at first, and grows it as needed. */
#define LIKELY_CALLS 1000

static Param *parameter_for(const PlannerParamItem *item) {
    Param *parameter = makeNode(Param);
    parameter->paramkind = PARAM_EXEC;
    parameter->paramid = item->paramId;
    parameter->paramtype = exprType(item->item);
    parameter->paramtypmod = exprTypmod(item->item);
    parameter->paramcollid = exprCollation(item->item);
    parameter->location = -1;
    return parameter;
}

/* A function that another subquery in it calls would not be seen here. */
static bool gives_same_few_rows(Query *query) {
    return ((query->hasAggs && !query->groupClause) || query->limitCount) && !query->hasSubLinks &&
           !query->cteList && !query->rowMarks && !contain_volatile_functions((Node *)query);
}

void remember_results(PlannerInfo *root, RelOptInfo *final) {
    List *parameters = NIL, *equalities = NIL;
    ListCell *cell;
    if (!settings.enable_subquery_rewrite || !enable_memoize || !root->parent_root ||
        !root->parent_root->plan_params || !gives_same_few_rows(root->parse) ||
        !first_parquet_table_in_query(root))
        return;
    foreach (cell, root->parent_root->plan_params) {
        Param *parameter = parameter_for(lfirst(cell));
        const TypeCacheEntry *type =
            lookup_type_cache(parameter->paramtype, TYPECACHE_EQ_OPR | TYPECACHE_HASH_PROC);
        if (!OidIsValid(type->eq_opr) || !OidIsValid(type->hash_proc))
            return;
        parameters = lappend(parameters, parameter);
        equalities = lappend_oid(equalities, type->eq_opr);
    }
    /*
     * Values are told apart by their bytes, since the subquery may treat 1.0 and 1.00 differently.
     */
    foreach (cell, final->pathlist) {
        Path *path = lfirst(cell);
        MemoizePath *memoize = create_memoize_path(root, path->parent, path, parameters, equalities,
                                                   false, true, LIKELY_CALLS);
        memoize->path.pathtarget = path->pathtarget;
        lfirst(cell) = memoize;
    }
}
