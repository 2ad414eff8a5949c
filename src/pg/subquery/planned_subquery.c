#include "pg/subquery/planned_subquery.h"

#include "nodes/makefuncs.h"
#include "parser/parsetree.h"

#include "pg/expr/infallible.h"
#include "pg/plan/parquet_rels.h"

/* The planner has turned each AND of quals into a list. */
static bool restore_quals(Node **quals) {
    if (*quals)
        *quals = (Node *)make_ands_explicit((List *)*quals);
    return is_infallible(*quals);
}

/* Returns false unless a part of the FROM clause has only inner joins of tables and CTEs. */
static bool restore_joins(const PlannerInfo *planned, Node *node) {
    ListCell *cell;
    if (IsA(node, RangeTblRef)) {
        int index = ((RangeTblRef *)node)->rtindex;
        const RangeTblEntry *entry = rt_fetch(index, planned->parse->rtable);
        /* A table without a relation has been merged with another. */
        return planned->simple_rel_array[index] && !entry->securityQuals && !entry->tablesample &&
               (entry->rtekind == RTE_RELATION ||
                (entry->rtekind == RTE_CTE && !entry->self_reference));
    }
    if (IsA(node, JoinExpr)) {
        JoinExpr *join = (JoinExpr *)node;
        return join->jointype == JOIN_INNER && restore_joins(planned, join->larg) &&
               restore_joins(planned, join->rarg) && restore_quals(&join->quals);
    }
    foreach (cell, ((FromExpr *)node)->fromlist)
        if (!restore_joins(planned, lfirst(cell)))
            return false;
    return restore_quals(&((FromExpr *)node)->quals);
}

static bool has_only_where(const Query *query) {
    return !query->groupClause && !query->groupingSets && !query->havingQual &&
           !query->hasWindowFuncs && !query->hasTargetSRFs && !query->hasSubLinks &&
           !query->distinctClause && !query->sortClause && !query->limitCount &&
           !query->limitOffset && !query->setOperations && !query->cteList && !query->rowMarks &&
           list_length(query->targetList) == 1;
}

PlannedSubquery planned_subquery_of(PlannerInfo *root, const SubPlan *plan) {
    const PlannerInfo *planned = list_nth(root->glob->subroots, plan->plan_id - 1);
    if (!has_only_where(planned->parse) || planned->hasHavingQual ||
        !first_parquet_table_in_query(planned))
        return (PlannedSubquery){0};
    Query *query = copyObject(planned->parse);
    PlannedSubquery subquery = {query, (List *)query->jointree->quals,
                                linitial_node(TargetEntry, query->targetList)->expr};
    query->jointree->quals = NULL;
    query->targetList = NIL;
    return restore_joins(planned, (Node *)query->jointree) ? subquery : (PlannedSubquery){0};
}

Query *planned_subquery_with(const PlannedSubquery *subquery, List *quals, List *values) {
    Query *query = copyObject(subquery->query);
    query->jointree->quals = quals ? (Node *)make_ands_explicit(copyObject(quals)) : NULL;
    for (int i = 0; i < list_length(values); i++)
        query->targetList =
            lappend(query->targetList, makeTargetEntry(copyObject(list_nth(values, i)),
                                                       (AttrNumber)(i + 1), NULL, false));
    return query;
}
