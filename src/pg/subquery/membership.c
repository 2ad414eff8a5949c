#include "pg/subquery/membership.h"

#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "optimizer/subselect.h"
#include "rewrite/rewriteManip.h"
#include "utils/lsyscache.h"

#include "pg/expr/infallible.h"
#include "pg/subquery/planned_subquery.h"

typedef struct Membership {
    PlannedSubquery subquery; /* its query is NULL if the SubPlan is anything else */
    const OpExpr *equality;   /* its right operand has a parameter in place of s */
} Membership;

static Node *with_member(Node *node, void *member) {
    if (node && IsA(node, Param) && ((Param *)node)->paramkind == PARAM_EXEC)
        return copyObject(member);
    return expression_tree_mutator(node, with_member, member);
}

static Expr *equality_of(const Membership *membership, Expr *outer, Expr *member) {
    OpExpr *equality = copyObject((OpExpr *)membership->equality);
    equality->args = list_make2(outer, with_member(lsecond(equality->args), member));
    return (Expr *)equality;
}

static bool is_parameter_of(const SubPlan *plan, Node *operand) {
    while (IsA(operand, RelabelType) ||
           (IsA(operand, FuncExpr) && list_length(((FuncExpr *)operand)->args) == 1 &&
            func_strict(((FuncExpr *)operand)->funcid)))
        operand = IsA(operand, FuncExpr) ? linitial(((FuncExpr *)operand)->args)
                                         : (Node *)((RelabelType *)operand)->arg;
    return IsA(operand, Param) && ((Param *)operand)->paramkind == PARAM_EXEC &&
           list_member_int(plan->paramIds, ((Param *)operand)->paramid);
}

/* The new forms evaluate things more often or for other rows, so all must be infallible. */
static Membership membership_of(PlannerInfo *root, const SubPlan *plan) {
    const OpExpr *equality = (OpExpr *)plan->testexpr;
    if (plan->subLinkType != ANY_SUBLINK || plan->parParam || !IsA(equality, OpExpr) ||
        list_length(equality->args) != 2 || !is_parameter_of(plan, lsecond(equality->args)) ||
        !op_strict(equality->opno) ||
        !op_hashjoinable(equality->opno, exprType(linitial(equality->args))))
        return (Membership){0};
    Membership membership = {planned_subquery_of(root, plan), equality};
    const PlannedSubquery *subquery = &membership.subquery;
    Expr *outer = linitial(equality->args);
    if (!subquery->query || subquery->query->hasAggs || !contain_var_clause((Node *)outer) ||
        !is_infallible(
            (Node *)list_make2(subquery->quals, equality_of(&membership, outer, subquery->value))))
        return (Membership){0};
    return membership;
}

Absence membership_as_absence(PlannerInfo *root, const SubPlan *plan, int index) {
    Membership membership = membership_of(root, plan);
    const PlannedSubquery *subquery = &membership.subquery;
    if (!subquery->query)
        return (Absence){0};
    Query *members = planned_subquery_with(subquery, subquery->quals, list_make1(subquery->value));
    BooleanTest *may_match = makeNode(BooleanTest);
    may_match->booltesttype = IS_NOT_FALSE;
    may_match->location = -1;
    may_match->arg =
        equality_of(&membership, linitial(membership.equality->args),
                    (Expr *)makeVarFromTargetEntry(index, linitial(members->targetList)));
    return (Absence){members, (Expr *)may_match};
}

static Expr *is_null(Expr *value) {
    NullTest *test = makeNode(NullTest);
    test->arg = value;
    test->nulltesttype = IS_NULL;
    test->location = -1;
    return (Expr *)test;
}

/* `qual` may be NULL. */
static Expr *some_member(const PlannedSubquery *subquery, Expr *qual) {
    SubLink *exists = makeNode(SubLink);
    exists->subLinkType = EXISTS_SUBLINK;
    exists->subselect = (Node *)planned_subquery_with(
        subquery, qual ? lappend(list_copy(subquery->quals), qual) : subquery->quals, NIL);
    exists->location = -1;
    return (Expr *)exists;
}

static Node *as_look_up(PlannerInfo *root, const Membership *membership) {
    const PlannedSubquery *subquery = &membership->subquery;
    Expr *outer = linitial(membership->equality->args), *from_inside = copyObject(outer);
    IncrementVarSublevelsUp((Node *)from_inside, 1, 0);
    Expr *has_equal = some_member(subquery, equality_of(membership, from_inside, subquery->value));
    Expr *meets_null = make_orclause(list_make2(
        some_member(subquery, is_null(subquery->value)),
        make_andclause(list_make2(is_null(copyObject(outer)), some_member(subquery, NULL)))));
    Expr *unknown = make_andclause(list_make2(meets_null, makeBoolConst(false, true)));
    return SS_process_sublinks(root, (Node *)make_orclause(list_make2(has_equal, unknown)), false);
}

/* The planner has flattened each AND and OR, and relies on that. */
static Node *flattened(BoolExpr *expr) {
    List *args = NIL;
    ListCell *cell;
    foreach (cell, expr->args) {
        const BoolExpr *arg = lfirst(cell);
        args = IsA(arg, BoolExpr) && arg->boolop == expr->boolop && arg->boolop != NOT_EXPR
                   ? list_concat(args, arg->args)
                   : lappend(args, lfirst(cell));
    }
    return (Node *)makeBoolExpr(expr->boolop, args, expr->location);
}

Node *memberships_as_look_ups(PlannerInfo *root, Node *qual) {
    if (IsA(qual, SubPlan) && !((SubPlan *)qual)->useHashTable) {
        Membership membership = membership_of(root, (SubPlan *)qual);
        return membership.subquery.query ? as_look_up(root, &membership) : qual;
    }
    if (!IsA(qual, BoolExpr))
        return qual;
    BoolExpr replaced = *(BoolExpr *)qual;
    ListCell *cell;
    replaced.args = NIL;
    foreach (cell, ((BoolExpr *)qual)->args)
        replaced.args = lappend(replaced.args, memberships_as_look_ups(root, lfirst(cell)));
    return flattened(&replaced);
}
