#include "pg/pushdown/join_paths.h"

#include "pg/pushdown/join_costs.h"

#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/restrictinfo.h"
#include "utils/lsyscache.h"

#include "engine/join/join_setup.h"
#include "pg/expr/constant_folding.h"
#include "pg/host/settings.h"
#include "pg/plan/costs.h"
#include "pg/plan/join_keys.h"
#include "pg/plan/parquet_rels.h"
#include "pg/pushdown/child_paths.h"
#include "pg/pushdown/fragile_paths.h"
#include "pg/pushdown/unnest_paths.h"
#include "pg/syntax/column_positions.h"
#include "pg/top_n/top_n_plan.h"

static set_join_pathlist_hook_type earlier_hook;

/* Returns whether we can evaluate an expression at any time, from nothing but `columns`. */
static bool can_evaluate(Expr *expr, List *columns) {
    Expr *by_position = with_column_positions(expr, columns);
    return by_position && is_repeatable(by_position);
}

/* After a concurrent update, the executor must run the join again for that one row. */
static bool may_recheck_rows(const PlannerInfo *root) {
    return root->rowMarks || root->parse->rowMarks ||
           (root->parse->commandType != CMD_SELECT && root->parse->commandType != CMD_INSERT);
}

/* Returns why we cannot compute the join, or NULL. */
static const char *find_refusal(PlannerInfo *root, const RelOptInfo *result,
                                const RelOptInfo *outer, const RelOptInfo *inner, List *clauses) {
    if (may_recheck_rows(root))
        return "a join, since the query locks or changes rows";
    if (!bms_is_empty(result->lateral_relids) || !bms_is_empty(outer->lateral_relids) ||
        !bms_is_empty(inner->lateral_relids))
        return "a join, since it has a LATERAL reference";

    List *columns = list_concat_copy(outer->reltarget->exprs, inner->reltarget->exprs);
    ListCell *cell;
    foreach (cell, result->reltarget->exprs)
        if ((!IsA(lfirst(cell), Var) && !position_of_column(columns, lfirst(cell))) ||
            exprType(lfirst(cell)) == RECORDOID)
            return "a join, since it must compute a column or pass on an anonymous record";
    foreach (cell, clauses) {
        const RestrictInfo *clause = lfirst(cell);
        if (clause->pseudoconstant)
            return "a join, since a condition of it uses no column";
        if (!is_repeatable(clause->clause) && !can_evaluate(clause->clause, columns))
            return "a join, since a condition of it is volatile or has a subquery";
    }
    return NULL;
}

static void sort_clauses(JoinChoice *choice, const RelOptInfo *result, const RelOptInfo *outer,
                         const RelOptInfo *inner, List *clauses) {
    ListCell *cell;
    foreach (cell, clauses) {
        RestrictInfo *clause = lfirst(cell);
        if (IS_OUTER_JOIN(choice->type) && RINFO_IS_PUSHED_DOWN(clause, result->relids))
            choice->filters = lappend(choice->filters, clause);
        else if (list_length(choice->keys) < MOST_JOIN_KEYS &&
                 can_be_join_key(clause, outer, inner))
            choice->keys = lappend(choice->keys, clause);
        else
            choice->conditions = lappend(choice->conditions, clause);
    }
}

/*
 * An anti join on nothing but "(a = b) IS NOT FALSE" is NOT IN, and has that equality as its key.
 */
static void take_as_not_in(PlannerInfo *root, JoinChoice *choice, const RelOptInfo *outer,
                           const RelOptInfo *inner) {
    if (choice->type != JOIN_ANTI || choice->keys || list_length(choice->conditions) != 1)
        return;
    const BooleanTest *test =
        (BooleanTest *)linitial_node(RestrictInfo, choice->conditions)->clause;
    if (!IsA(test, BooleanTest) || test->booltesttype != IS_NOT_FALSE)
        return;
    RestrictInfo *key = make_simple_restrictinfo(root, test->arg);
    const OpExpr *equality = (OpExpr *)test->arg;
    if (!key->can_join || !op_hashjoinable(equality->opno, exprType(linitial(equality->args))))
        return;
    key->hashjoinoperator = equality->opno;
    if (can_be_join_key(key, outer, inner))
        *choice = (JoinChoice){JOIN_ANTI, .null_matches_all = true, .keys = list_make1(key),
                               .filters = choice->filters, .top_joined = choice->top_joined};
}

static void add_path_over(PlannerInfo *root, RelOptInfo *result, JoinChoice choice, ChildPath probe,
                          ChildPath build, bool is_parallel) {
    static const CustomPathMethods methods = {JOIN_NODE_NAME, join_plan_create};
    if (!probe.path || !build.path)
        return;
    int workers = is_parallel ? Max(probe.path->parallel_workers, build.path->parallel_workers) : 0;
    double sharers = is_parallel ? parallel_divisor(workers) : 1;
    JoinCosts costs =
        join_costs_of(root, &choice, result, probe.path->parent, build.path->parent, workers + 1);
    choice.expects_few_matches = costs.expects_few_matches;

    Cost built = build.cost + costs.of_building / (choice.build_is_whole ? 1 : sharers);
    Cost total = built + probe.cost + costs.of_probing / sharers;
    /* An anti join that keeps its build side knows no row of its result before the end. */
    Cost startup = choice.keeps_build_side && choice.type == JOIN_ANTI
                       ? total
                       : built + probe.path->startup_cost;
    Path *path =
        new_custom_path(&methods, result, result->reltarget, list_make2(probe.path, build.path),
                        memcpy(palloc(sizeof choice), &choice, sizeof choice), workers,
                        result->rows / sharers, startup, total);
    if (choice.keys)
        sturdy_join_add(result, path);
    else
        (is_parallel ? add_partial_path : add_path)(result, path);
}

static void add_paths(PlannerInfo *root, RelOptInfo *result, JoinChoice choice, RelOptInfo *probe,
                      RelOptInfo *build) {
    add_path_over(root, result, choice, cheapest_child(probe, SERIAL_CHILD),
                  cheapest_child(build, SERIAL_CHILD), false);
    if (!result->consider_parallel)
        return;
    ChildPath partial_probe = cheapest_child(probe, PARTIAL_CHILD);
    add_path_over(root, result, choice, partial_probe, cheapest_child(build, PARTIAL_CHILD), true);
    choice.build_is_whole = true;
    add_path_over(root, result, choice, partial_probe, cheapest_child(build, WHOLE_CHILD), true);
}

/*
 * The planner asks once for each order of the two sides. But for a semi or anti join it asks for
 * the reverse order only in some versions, so we answer for both at once and ignore the other
 * types.
 */
static bool is_wanted(JoinType type) {
    return type == JOIN_INNER || type == JOIN_LEFT || type == JOIN_RIGHT || type == JOIN_FULL ||
           type == JOIN_SEMI || type == JOIN_ANTI;
}

static void offer_join(PlannerInfo *root, RelOptInfo *result, RelOptInfo *outer, RelOptInfo *inner,
                       JoinType type, const JoinPathExtraData *extra, TablePlanning *table) {
    const char *refusal = find_refusal(root, result, outer, inner, extra->restrictlist);
    note_refusal(table, refusal ? refusal : "");
    if (refusal)
        return;

    JoinChoice choice = {type, .top_joined = top_n_for_join(root, result)};
    sort_clauses(&choice, result, outer, inner, extra->restrictlist);
    take_as_not_in(root, &choice, outer, inner);
    /* Without keys every pair is tried, which PostgreSQL would not do for a full join. */
    if (!choice.keys && (!enable_nestloop || type == JOIN_FULL))
        return;
    if (choice.top_joined &&
        !can_evaluate(linitial(choice.top_joined->keys), result->reltarget->exprs))
        choice.top_joined = NULL;
    add_paths(root, result, choice, outer, inner);
    choice.keeps_build_side = true;
    if ((type == JOIN_SEMI || type == JOIN_ANTI) && !choice.null_matches_all)
        add_paths(root, result, choice, inner, outer);
}

static void add_join_paths(PlannerInfo *root, RelOptInfo *result, RelOptInfo *outer,
                           RelOptInfo *inner, JoinType type, JoinPathExtraData *extra) {
    if (earlier_hook)
        earlier_hook(root, result, outer, inner, type, extra);
    TablePlanning *table =
        settings.enable_join_pushdown && enable_hashjoin ? first_parquet_table(root, result) : NULL;
    if (!table)
        return;
    bool is_unnest = !may_recheck_rows(root) &&
                     unnest_add_paths(root, result, outer, inner, type, extra->restrictlist);
    if (is_wanted(type) && !is_unnest)
        offer_join(root, result, outer, inner, type, extra, table);
    fragile_joins_remove(root, result);
}

void join_paths_install(void) {
    earlier_hook = set_join_pathlist_hook;
    set_join_pathlist_hook = add_join_paths;
}
