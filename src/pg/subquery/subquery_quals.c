#include "pg/subquery/subquery_quals.h"

#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"

#include "pg/host/settings.h"
#include "pg/subquery/grouped_subquery.h"
#include "pg/subquery/membership.h"
#include "pg/subquery/subplan_costs.h"
#include "pg/subquery/subquery_entry.h"

static bool has_table(const Node *tree, int index) {
    ListCell *cell;
    check_stack_depth();
    if (IsA(tree, RangeTblRef))
        return ((const RangeTblRef *)tree)->rtindex == index;
    if (IsA(tree, JoinExpr))
        return has_table(((const JoinExpr *)tree)->larg, index) ||
               has_table(((const JoinExpr *)tree)->rarg, index);
    foreach (cell, ((const FromExpr *)tree)->fromlist)
        if (has_table(lfirst(cell), index))
            return true;
    return false;
}

static bool uses_only_tables_of(const FromExpr *from, Node *qual) {
    ListCell *cell;
    foreach (cell, pull_var_clause(qual, PVC_INCLUDE_PLACEHOLDERS))
        if (!IsA(lfirst(cell), Var) ||
            !has_table((const Node *)from, (int)lfirst_node(Var, cell)->varno))
            return false;
    return true;
}

static bool collect_plans(Node *node, void *plans) {
    if (node && IsA(node, SubPlan))
        *(List **)plans = lappend(*(List **)plans, node);
    return node && expression_tree_walker(node, collect_plans, plans);
}

static int next_index(const PlannerInfo *root) {
    return list_length(root->parse->rtable) + 1;
}

/*
 * The planner is in the middle of the FROM list that this will be in. It goes on with that list as
 * it was, and so does not make this relation again.
 */
static RangeTblRef *add_relation(PlannerInfo *root, Query *query) {
    int index = next_index(root);
    RangeTblEntry *entry = subquery_entry_for(query, "subquery");
    root->parse->rtable = lappend(root->parse->rtable, entry);
    expand_planner_arrays(root, 1);
    root->simple_rte_array[index] = entry;
    build_simple_rel(root, index, NULL);
    return reference_to_entry(index);
}

static void add_anti_join(PlannerInfo *root, FromExpr *from, Absence absence) {
    JoinExpr *join = makeNode(JoinExpr);
    join->jointype = JOIN_ANTI;
    join->larg = (Node *)makeFromExpr(from->fromlist, NULL);
    join->rarg = (Node *)add_relation(root, absence.members);
    join->quals = (Node *)list_make1(absence.may_match);
    from->fromlist = list_make1(join);
}

/* Returns the quals that take the place of one. */
static List *replacement_for(PlannerInfo *root, FromExpr *from, Node *qual) {
    List *plans = NIL;
    collect_plans(qual, &plans);
    if (!plans)
        return list_make1(qual);
    const SubPlan *plan = linitial(plans);
    bool may_join = list_length(plans) == 1 && uses_only_tables_of(from, qual);
    if (may_join && plan->subLinkType == EXPR_SUBLINK) {
        GroupedSubquery grouped = grouped_subquery_for(root, qual, plan, next_index(root));
        if (!grouped.groups)
            return list_make1(qual);
        from->fromlist = lappend(list_copy(from->fromlist), add_relation(root, grouped.groups));
        return grouped.quals;
    }
    /* Only our join is quick at this, and it takes no LATERAL references. */
    if (may_join && enable_hashjoin && !root->hasLateralRTEs && is_notclause(qual) &&
        get_notclausearg(qual) == (const Expr *)plan) {
        Absence absence = membership_as_absence(root, plan, next_index(root));
        if (absence.members) {
            add_anti_join(root, from, absence);
            return NIL;
        }
    }
    return list_make1(memberships_as_look_ups(root, qual));
}

/*
 * Only the lists that lead to the table are sure to be those that the planner is in the middle of.
 */
static void replace_on_way_to(PlannerInfo *root, Node *tree, int index) {
    List *quals = NIL;
    ListCell *cell;
    if (IsA(tree, RangeTblRef) || !has_table(tree, index))
        return;
    if (IsA(tree, JoinExpr)) {
        replace_on_way_to(root, ((JoinExpr *)tree)->larg, index);
        replace_on_way_to(root, ((JoinExpr *)tree)->rarg, index);
        return;
    }
    FromExpr *from = (FromExpr *)tree;
    foreach (cell, from->fromlist)
        replace_on_way_to(root, lfirst(cell), index);
    foreach (cell, (List *)from->quals)
        quals = list_concat(quals, replacement_for(root, from, lfirst(cell)));
    from->quals = (Node *)quals;
}

void subquery_quals_replace(PlannerInfo *root, int index) {
    const Query *query = root->parse;
    if (!query->hasSubLinks || !root->glob->subplans)
        return;
    if (settings.enable_join_pushdown && !query->rowMarks &&
        (query->commandType == CMD_SELECT || query->commandType == CMD_INSERT))
        replace_on_way_to(root, (Node *)query->jointree, index);
    subplan_costs_correct(root, (Node *)list_make2(query->jointree, root->processed_tlist));
}
