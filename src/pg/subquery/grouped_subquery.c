#include "pg/subquery/grouped_subquery.h"

#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"

#include "pg/aggregate/aggregate_catalog.h"
#include "pg/expr/infallible.h"
#include "pg/subquery/planned_subquery.h"

typedef struct Rewrite {
    const SubPlan *plan;
    PlannedSubquery subquery;
    int index;
    List *columns;       /* of the grouped query: its keys, and then its aggregates */
    List *group_clauses; /* for each key */
    bool is_for_empty_input;
} Rewrite;

static Node *column_for(Rewrite *rewrite, Expr *value) {
    int position = 0;
    rewrite->columns = list_append_unique(rewrite->columns, value);
    while (!equal(list_nth(rewrite->columns, position), value))
        position++;
    return (Node *)makeVar(rewrite->index, (AttrNumber)(position + 1), exprType((Node *)value),
                           exprTypmod((Node *)value), exprCollation((Node *)value), 0);
}

static Node *value_without_rows(const Aggref *call) {
    return aggregate_kind_of(call) == AGGREGATE_COUNT
               ? (Node *)makeConst(call->aggtype, -1, InvalidOid, sizeof(int64), 0, false, true)
               : (Node *)makeNullConst(call->aggtype, -1, call->aggcollid);
}

/* Returns an expression in terms of the outer query and the groups. */
static Node *seen_from_outside(Node *node, void *context) {
    Rewrite *rewrite = context;
    ListCell *parameter, *argument;
    if (!node)
        return NULL;
    if (node == (Node *)rewrite->plan)
        return seen_from_outside((Node *)rewrite->subquery.value, context);
    if (IsA(node, Aggref))
        return rewrite->is_for_empty_input ? value_without_rows((Aggref *)node)
                                           : column_for(rewrite, (Expr *)node);
    if (IsA(node, Param) && ((Param *)node)->paramkind == PARAM_EXEC)
        forboth (parameter, rewrite->plan->parParam, argument, rewrite->plan->args)
            if (((Param *)node)->paramid == lfirst_int(parameter))
                return copyObject(lfirst(argument));
    return expression_tree_mutator(node, seen_from_outside, context);
}

/* Returns the clause that groups one operand of an equality as that equality does, or NULL. */
static SortGroupClause *grouping_for(const OpExpr *equality, int side, Index reference) {
    const Node *key = list_nth(equality->args, side);
    SortGroupClause *clause = makeNode(SortGroupClause);
    Oid of_sides[2];
    if (!op_strict(equality->opno) ||
        !op_hashjoinable(equality->opno, exprType(linitial(equality->args))) ||
        !get_compatible_hash_operators(equality->opno, &of_sides[0], &of_sides[1]) ||
        equality->inputcollid != exprCollation(key))
        return NULL;
    clause->tleSortGroupRef = reference;
    clause->eqop = of_sides[side];
    clause->sortop = get_ordering_op_for_equality_op(clause->eqop, true);
    clause->hashable = true;
    return clause;
}

/* If a qual equates a value of the subquery with one from outside, returns it as a join's qual. */
static Expr *as_join_qual(Rewrite *rewrite, const OpExpr *equality) {
    if (!IsA(equality, OpExpr) || list_length(equality->args) != 2)
        return NULL;
    int side = contain_var_clause(linitial(equality->args)) ? 0 : 1;
    Expr *key = list_nth(equality->args, side);
    Node *outer = list_nth(equality->args, !side);
    SortGroupClause *clause = grouping_for(equality, side, list_length(rewrite->columns) + 1);
    if (!clause || contain_var_clause(outer) || !contain_var_clause((Node *)key) ||
        !is_infallible((Node *)key))
        return NULL;
    if (!list_member(rewrite->columns, key))
        rewrite->group_clauses = lappend(rewrite->group_clauses, clause);
    OpExpr *qual = copyObject((OpExpr *)equality);
    lfirst(list_nth_cell(qual->args, side)) = column_for(rewrite, key);
    lfirst(list_nth_cell(qual->args, !side)) = seen_from_outside(outer, rewrite);
    return (Expr *)qual;
}

static bool are_infallible_aggregates(List *calls) {
    ListCell *cell;
    foreach (cell, calls) {
        const Aggref *call = lfirst(cell);
        if (!aggregate_is_exact(call) || call->aggorder ||
            !is_infallible((Node *)list_make2(aggregate_argument(call), call->aggfilter)))
            return false;
    }
    return true;
}

static bool fails_for_empty_input(PlannerInfo *root, Rewrite rewrite, Node *qual) {
    rewrite.is_for_empty_input = true;
    const Const *result = (Const *)eval_const_expressions(root, seen_from_outside(qual, &rewrite));
    return IsA(result, Const) && (result->constisnull || !DatumGetBool(result->constvalue));
}

GroupedSubquery grouped_subquery_for(PlannerInfo *root, Node *qual, const SubPlan *plan,
                                     int index) {
    Rewrite rewrite = {plan, planned_subquery_of(root, plan), index};
    List *own_quals = NIL, *outer_quals = NIL;
    ListCell *cell;
    if (!rewrite.subquery.query || !rewrite.subquery.query->hasAggs)
        return (GroupedSubquery){0};
    foreach (cell, rewrite.subquery.quals) {
        Expr *join_qual = is_infallible(lfirst(cell)) ? NULL : as_join_qual(&rewrite, lfirst(cell));
        if (join_qual)
            outer_quals = lappend(outer_quals, join_qual);
        else
            own_quals = lappend(own_quals, lfirst(cell));
    }
    int key_count = list_length(rewrite.columns);
    outer_quals = lappend(outer_quals, seen_from_outside(qual, &rewrite));
    if (key_count == 0 || !is_infallible((Node *)list_make2(own_quals, outer_quals)) ||
        !are_infallible_aggregates(list_copy_tail(rewrite.columns, key_count)) ||
        !fails_for_empty_input(root, rewrite, qual))
        return (GroupedSubquery){0};

    Query *groups = planned_subquery_with(&rewrite.subquery, own_quals, rewrite.columns);
    groups->groupClause = rewrite.group_clauses;
    for (int key = 0; key < key_count; key++)
        list_nth_node(TargetEntry, groups->targetList, key)->ressortgroupref = key + 1;
    return (GroupedSubquery){groups, outer_quals};
}
