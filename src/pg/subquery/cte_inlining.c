#include "pg/subquery/cte_inlining.h"

#include "access/sysattr.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/planner.h"
#include "parser/parse_relation.h"
#include "parser/parsetree.h"
#include "rewrite/rewriteManip.h"

#include "pg/aggregate/aggregate_catalog.h"
#include "pg/expr/infallible.h"
#include "pg/plan/parquet_rels.h"
#include "pg/pushdown/child_paths.h"
#include "pg/subquery/subquery_entry.h"

/* The alias of the CTE's query inside the query that applies the quals to it. */
#define INLINED_NAME "*CTE*"

/* Returns true if the rows depend on the order in which others come, or on chance. */
static bool may_vary(Node *node, void *unused) {
    if (!node)
        return false;
    if (IsA(node, RangeTblEntry))
        return ((RangeTblEntry *)node)->tablesample || ((RangeTblEntry *)node)->functions;
    if (IsA(node, Aggref) && !aggregate_is_exact((Aggref *)node))
        return true;
    if (!IsA(node, Query))
        return (IsA(node, SubLink) && ((SubLink *)node)->subLinkType == ARRAY_SUBLINK) ||
               expression_tree_walker(node, may_vary, NULL);
    Query *query = (Query *)node;
    return query->commandType != CMD_SELECT || query->limitCount || query->limitOffset ||
           query->hasDistinctOn || query->hasWindowFuncs || query->hasRecursive ||
           query->rowMarks || query_tree_walker(query, may_vary, NULL, QTW_EXAMINE_RTES_BEFORE);
}

static bool column_is_infallible(const Query *query, AttrNumber position);

static bool value_is_infallible(const Query *query, Node *value) {
    ListCell *cell;
    check_stack_depth();
    /* A qual on an aggregate runs after the grouping. */
    if (IsA(value, Aggref))
        return true;
    if (!is_infallible(value))
        return false;
    foreach (cell, pull_vars_of_level(value, 0)) {
        const Var *column = lfirst(cell);
        const RangeTblEntry *entry = rt_fetch(column->varno, query->rtable);
        Node *source = entry->rtekind == RTE_JOIN
                           ? list_nth(entry->joinaliasvars, column->varattno - 1)
                           : GROUP_KEY_OF(entry, column->varattno);
        if (source ? !value_is_infallible(query, source)
            : entry->rtekind == RTE_SUBQUERY
                ? !column_is_infallible(entry->subquery, column->varattno)
                : entry->rtekind != RTE_RELATION)
            return false;
    }
    return true;
}

static bool column_is_infallible(const Query *query, AttrNumber position) {
    ListCell *cell;
    if (!query->setOperations)
        return value_is_infallible(query,
                                   (Node *)get_tle_by_resno(query->targetList, position)->expr);
    foreach (cell, query->rtable) {
        const RangeTblEntry *leaf = lfirst(cell);
        if (leaf->rtekind == RTE_SUBQUERY && !column_is_infallible(leaf->subquery, position))
            return false;
    }
    return true;
}

/* Returns those of the relation's RestrictInfos that may go into the CTE's query. */
static List *movable_quals(const RelOptInfo *rel, const Query *query) {
    List *movable = NIL;
    ListCell *cell, *column;
    foreach (cell, rel->baserestrictinfo) {
        RestrictInfo *qual = lfirst(cell);
        bool may_move = !qual->pseudoconstant && is_infallible((Node *)qual->clause);
        foreach (column, may_move ? pull_var_clause((Node *)qual->clause, 0) : NIL)
            may_move &= column_is_infallible(query, lfirst_node(Var, column)->varattno);
        if (may_move)
            movable = lappend(movable, qual);
    }
    return movable;
}

static Bitmapset *columns_in_use(const RelOptInfo *rel, List *quals) {
    Bitmapset *used = NULL;
    ListCell *cell;
    pull_varattnos((Node *)rel->reltarget->exprs, rel->relid, &used);
    foreach (cell, quals)
        pull_varattnos((Node *)lfirst_node(RestrictInfo, cell)->clause, rel->relid, &used);
    return used;
}

/* Returns "SELECT ... FROM (the CTE's query) WHERE quals", with NULL for each column not in use. */
static Query *query_for_use(const RelOptInfo *rel, const RangeTblEntry *entry, const Query *cte,
                            List *quals, const Bitmapset *used) {
    Query *inner = copyObject((Query *)cte), *outer = makeNode(Query);
    List *clauses = NIL;
    ListCell *cell;
    /* The other CTEs that it names are now further up. */
    IncrementVarSublevelsUp((Node *)inner, (int)entry->ctelevelsup + 1, 1);
    foreach (cell, quals)
        clauses = lappend(clauses, copyObject(lfirst_node(RestrictInfo, cell)->clause));
    ChangeVarNodes((Node *)clauses, (int)rel->relid, 1, 0);
    outer->commandType = CMD_SELECT;
    outer->rtable = list_make1(subquery_entry_for(inner, INLINED_NAME));
    outer->jointree = makeFromExpr(list_make1(reference_to_entry(1)),
                                   clauses ? (Node *)make_ands_explicit(clauses) : NULL);
    AttrNumber column_count = (AttrNumber)list_length(entry->coltypes);
    for (AttrNumber position = 1; position <= column_count; position++) {
        Var *column = makeVarFromTargetEntry(1, get_tle_by_resno(inner->targetList, position));
        Expr *value =
            bms_is_member(position - FirstLowInvalidHeapAttributeNumber, used)
                ? (Expr *)column
                : (Expr *)makeNullConst(column->vartype, column->vartypmod, column->varcollid);
        outer->targetList =
            lappend(outer->targetList, makeTargetEntry(value, position, NULL, false));
    }
    return outer;
}

static bool is_inlined_query(const Query *query) {
    return query->rtable &&
           strcmp(linitial_node(RangeTblEntry, query->rtable)->eref->aliasname, INLINED_NAME) == 0;
}

/*
 * Returns the CTE, or NULL if this use is not to be inlined because of where it is. In a correlated
 * subquery it would be computed for each outer row. And in a CTE that is being inlined itself, it
 * could double the planning with each level.
 */
static const CommonTableExpr *inlinable_cte(const PlannerInfo *root, const RangeTblEntry *entry) {
    for (Index level = 0; level < entry->ctelevelsup; level++, root = root->parent_root)
        if (root->parent_root->plan_params || root->hasRecursion || is_inlined_query(root->parse))
            return NULL;
    List *ctes = root->parse->cteList;
    for (; root; root = root->parent_root)
        if (root->hasRecursion || is_inlined_query(root->parse))
            return NULL;
    ListCell *cell;
    foreach (cell, ctes) {
        const CommonTableExpr *cte = lfirst(cell);
        if (strcmp(cte->ctename, entry->ctename) == 0)
            return cte->ctematerialized == CTEMaterializeAlways || cte->cterecursive ? NULL : cte;
    }
    return NULL;
}

static void become_subquery(PlannerInfo *root, RelOptInfo *rel, RangeTblEntry *entry,
                            PlannerInfo *subroot) {
    const RelOptInfo *final = fetch_upper_rel(subroot, UPPERREL_FINAL, NULL);
    ListCell *cell;
    rel->rtekind = entry->rtekind = RTE_SUBQUERY;
    rel->subroot = subroot;
    entry->subquery = subroot->parse;
    entry->ctename = NULL;
    entry->ctelevelsup = 0;
    entry->coltypes = entry->coltypmods = entry->colcollations = NIL;
    rel->consider_parallel = final->consider_parallel &&
                             is_parallel_safe(root, (Node *)rel->baserestrictinfo) &&
                             is_parallel_safe(root, (Node *)rel->reltarget->exprs);
    set_subquery_size_estimates(root, rel);
    rel->pathlist = NIL;
    foreach (cell, final->pathlist)
        add_path(rel, &new_subquery_path(root, rel, lfirst(cell))->path);
    foreach (cell, rel->consider_parallel ? final->partial_pathlist : NIL)
        add_partial_path(rel, &new_subquery_path(root, rel, lfirst(cell))->path);
}

static Cost cost_of_query(PlannerInfo *root) {
    return cheapest_child(fetch_upper_rel(root, UPPERREL_FINAL, NULL), SERIAL_CHILD).cost;
}

static bool uses_outer_columns(Node *query, int levels_above) {
    for (int level = 1; level <= levels_above; level++)
        if (contain_vars_of_level(query, level))
            return true;
    return false;
}

void cte_inline_if_cheaper(PlannerInfo *root, RelOptInfo *rel, RangeTblEntry *entry) {
    PlannerInfo *stored = subroot_of_cte(root, entry);
    const CommonTableExpr *cte = stored ? inlinable_cte(root, entry) : NULL;
    if (!cte || !first_parquet_table_in_query(stored) || rel->lateral_relids || root->rowMarks ||
        root->parse->commandType != CMD_SELECT || contain_volatile_functions(cte->ctequery) ||
        may_vary(cte->ctequery, NULL) ||
        uses_outer_columns(cte->ctequery, (int)stored->query_level))
        return;
    Cost in_full = fetch_upper_rel(stored, UPPERREL_FINAL, NULL)->cheapest_total_path->total_cost;
    Cost of_stored = in_full / cte->cterefcount + cheapest_child(rel, SERIAL_CHILD).cost;
    List *moved = movable_quals(rel, (Query *)cte->ctequery),
         *left = list_difference_ptr(rel->baserestrictinfo, moved);
    const Bitmapset *used = columns_in_use(rel, left);
    if ((!moved && cost_of_query(stored) >= of_stored) ||
        bms_is_member(InvalidAttrNumber - FirstLowInvalidHeapAttributeNumber, used))
        return;

    PlannerInfo *subroot =
        plan_subquery(query_for_use(rel, entry, (Query *)cte->ctequery, moved, used), root);
    if (cost_of_query(subroot) >= of_stored)
        return;
    rel->baserestrictinfo = left;
    become_subquery(root, rel, entry, subroot);
}
