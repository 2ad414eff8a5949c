#include "pg/plan/field_placeholders.h"

#include "catalog/pg_class.h"
#include "catalog/pg_inherits.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "optimizer/placeholder.h"
#include "optimizer/tlist.h"
#include "rewrite/rewriteManip.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "pg/plan/parquet_rels.h"
#include "pg/syntax/field_tests.h"

typedef struct Wrapper {
    PlannerInfo *root;
    int table;
    List *placeholders; /* one for each distinct expression */
    bool is_above_grouping;
    List *group_keys; /* as they were before any was wrapped */
} Wrapper;

static bool is_field_of(const Node *node, int table, const Var **column) {
    return is_field_expression((const Expr *)node, column) && (int)(*column)->varno == table;
}

static Node *placeholder_for(Wrapper *wrapper, Node *field, const Var *column) {
    Expr *below_joins = (Expr *)without_nulling_joins(field, column);
    PlaceHolderVar *placeholder = NULL;
    ListCell *cell;
    foreach (cell, wrapper->placeholders)
        if (equal(lfirst_node(PlaceHolderVar, cell)->phexpr, below_joins))
            placeholder = lfirst(cell);
    if (!placeholder) {
        placeholder =
            make_placeholder_expr(wrapper->root, below_joins, bms_make_singleton(wrapper->table));
        wrapper->placeholders = lappend(wrapper->placeholders, placeholder);
    }
    placeholder = copyObject(placeholder);
    take_nulling_joins(placeholder, column);
    return (Node *)placeholder;
}

static Node *wrap(Node *node, void *context);

static Node *wrap_below_grouping(Wrapper *wrapper, Node *node) {
    bool was_above = wrapper->is_above_grouping;
    wrapper->is_above_grouping = false;
    node = wrap(node, wrapper);
    wrapper->is_above_grouping = was_above;
    return node;
}

/*
 * Above a grouping, a column has values only as a key or within an aggregate. The planner already
 * holds pointers to the calls of aggregates and window functions, so those are changed in place.
 */
static Node *wrap(Node *node, void *context) {
    Wrapper *wrapper = context;
    const Var *column;
    if (!node || IsA(node, PlaceHolderVar))
        return node;
    if (IsA(node, Aggref)) {
        Aggref *call = (Aggref *)node;
        call->args = (List *)wrap_below_grouping(wrapper, (Node *)call->args);
        call->aggfilter = (Expr *)wrap_below_grouping(wrapper, (Node *)call->aggfilter);
        return node;
    }
    if (IsA(node, WindowFunc)) {
        WindowFunc *call = (WindowFunc *)node;
        /*
         * A condition at which the window stops may hold a copy of a count, which must stay equal.
         */
        if (call->winfnoid != F_COUNT_ANY && call->winfnoid != F_COUNT_) {
            call->args = (List *)wrap((Node *)call->args, wrapper);
            call->aggfilter = (Expr *)wrap((Node *)call->aggfilter, wrapper);
        }
        return node;
    }
    if (wrapper->is_above_grouping && list_member(wrapper->group_keys, node))
        return wrap_below_grouping(wrapper, node);
    if (!wrapper->is_above_grouping && is_field_of(node, wrapper->table, &column))
        return placeholder_for(wrapper, node, column);
    return expression_tree_mutator(node, wrap, context);
}

/* A qual about one table is its scan's already, and may yet match an index or a partition key. */
static void wrap_join_quals(Wrapper *wrapper, Node *tree) {
    ListCell *cell;
    check_stack_depth();
    if (IsA(tree, RangeTblRef))
        return;
    bool is_join = IsA(tree, JoinExpr);
    foreach (cell, is_join ? list_make2(((JoinExpr *)tree)->larg, ((JoinExpr *)tree)->rarg)
                           : ((FromExpr *)tree)->fromlist)
        wrap_join_quals(wrapper, lfirst(cell));
    foreach (cell, (List *)(is_join ? ((JoinExpr *)tree)->quals : ((FromExpr *)tree)->quals))
        if (bms_membership(pull_varnos(wrapper->root, lfirst(cell))) == BMS_MULTIPLE)
            lfirst(cell) = wrap(lfirst(cell), wrapper);
}

static bool has_field_of(Node *node, void *table) {
    const Var *column;
    return node && (is_field_of(node, *(int *)table, &column) ||
                    expression_tree_walker(node, has_field_of, table));
}

static bool has_parquet_descendant(Oid parent) {
    ListCell *cell;
    foreach (cell, find_all_inheritors(parent, NoLock, NULL))
        if (get_rel_relkind(lfirst_oid(cell)) == RELKIND_FOREIGN_TABLE &&
            is_our_routine(GetFdwRoutineByRelId(lfirst_oid(cell))))
            return true;
    return false;
}

static List *functions_in_from(const Query *query) {
    List *functions = NIL;
    ListCell *cell;
    foreach (cell, query->rtable)
        functions = list_concat(functions, lfirst_node(RangeTblEntry, cell)->functions);
    return functions;
}

/*
 * Some queries are left alone. With row locks, the scan gives whole rows anyway. The plans for min
 * and max by an index have been made, and are found again by their arguments. And how grouping sets
 * make a key NULL differs between versions.
 */
static bool may_rewrite(const PlannerInfo *root) {
    const Query *query = root->parse;
    return (query->commandType == CMD_SELECT || query->commandType == CMD_INSERT) &&
           !root->rowMarks && !root->minmax_aggs && !query->groupingSets;
}

void field_placeholders_add(PlannerInfo *root, const RelOptInfo *rel, Oid relation,
                            bool is_parent) {
    Query *query = root->parse;
    Wrapper wrapper = {root, (int)rel->relid};
    if ((!is_parent && !is_our_foreign_rel(rel)) || !may_rewrite(root))
        return;
    List *functions = functions_in_from(query);
    ListCell *cell;
    if (!has_field_of((Node *)list_make4(root->processed_tlist, query->havingQual, query->jointree,
                                         functions),
                      &wrapper.table) ||
        (is_parent && !has_parquet_descendant(relation)))
        return;

    wrap_join_quals(&wrapper, (Node *)query->jointree);
    foreach (cell, functions)
        lfirst_node(RangeTblFunction, cell)->funcexpr =
            wrap(lfirst_node(RangeTblFunction, cell)->funcexpr, &wrapper);
    wrapper.is_above_grouping = query->hasAggs || query->groupClause || root->hasHavingQual;
    wrapper.group_keys = get_sortgrouplist_exprs(query->groupClause, root->processed_tlist);
    foreach (cell, root->processed_tlist)
        lfirst_node(TargetEntry, cell)->expr =
            (Expr *)wrap((Node *)lfirst_node(TargetEntry, cell)->expr, &wrapper);
    query->havingQual = wrap(query->havingQual, &wrapper);
}
