#include "pg/pushdown/join_plan.h"

#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "optimizer/restrictinfo.h"

#include "engine/join/join_setup.h"
#include "pg/operator/operator_codec.h"
#include "pg/plan/join_keys.h"
#include "pg/plan/qual_order.h"
#include "pg/syntax/column_positions.h"

static const Path *child_of(const CustomPath *path, JoinSide side) {
    return list_nth(path->custom_paths, side);
}

/* Adds the columns that the expressions use, and that the join does not have yet. */
static void add_columns(JoinOperator *join, const CustomPath *path, List *expressions) {
    ListCell *cell;
    foreach (cell, pull_var_clause((Node *)expressions, PVC_INCLUDE_PLACEHOLDERS)) {
        Expr *column = lfirst(cell);
        if (position_of_column(join->columns, column))
            continue;
        JoinSide side = position_of_column(child_of(path, PROBE_SIDE)->pathtarget->exprs, column)
                            ? PROBE_SIDE
                            : BUILD_SIDE;
        int position = position_of_column(child_of(path, side)->pathtarget->exprs, column);
        if (!position)
            elog(ERROR, "neither side of a join gives one of its columns");
        join->columns = lappend(join->columns, column);
        join->sides = lappend_int(join->sides, side);
        join->positions = lappend_int(join->positions, position);
    }
}

/*
 * A run-time filter tests rows before row security or a security barrier has, and EXPLAIN ANALYZE
 * counts those that it drops. So where there may be such a barrier, the equality must be leakproof.
 */
static bool may_filter_by(PlannerInfo *root, const RelOptInfo *rel, Expr *equality) {
    bool may_have_barrier = root->qual_security_level > 0;
    for (int i = -1; (i = bms_next_member(rel->relids, i)) >= 0;)
        may_have_barrier |= root->simple_rte_array[i]->rtekind == RTE_SUBQUERY;
    return !may_have_barrier || !contain_leaked_vars((Node *)equality);
}

static void add_keys(JoinOperator *join, PlannerInfo *root, const CustomPath *path, List *clauses) {
    ListCell *cell;
    foreach (cell, clauses) {
        const RestrictInfo *clause = lfirst(cell);
        JoinKey key = join_key_of((OpExpr *)clause->clause);
        bool is_probe_on_left =
            bms_is_subset(clause->left_relids, child_of(path, PROBE_SIDE)->parent->relids);
        join->keys[PROBE_SIDE] = lappend(join->keys[PROBE_SIDE], key.operands[!is_probe_on_left]);
        join->keys[BUILD_SIDE] = lappend(join->keys[BUILD_SIDE], key.operands[is_probe_on_left]);
        join->equalities = lappend(join->equalities, clause->clause);
        join->may_filter =
            lappend_int(join->may_filter, may_filter_by(root, path->path.parent, clause->clause));
        /* Several keys share one word, which is a hash of theirs. */
        if (key.needs_recheck || list_length(clauses) > 1)
            join->rechecks = lappend(join->rechecks, clause->clause);
    }
}

static void refer_by_position(List **expressions, List *columns) {
    *expressions = (List *)with_column_positions((Expr *)*expressions, columns);
}

Plan *join_plan_create(PlannerInfo *root, RelOptInfo *rel, CustomPath *path, List *target_list,
                       List *quals, List *children) {
    const JoinChoice *choice = linitial(path->custom_private);
    JoinOperator join = {{OPERATOR_JOIN},
                         choice->type,
                         choice->keeps_build_side,
                         choice->null_matches_all,
                         .conditions = get_actual_clauses(quals_in_order(root, choice->conditions)),
                         .filters = get_actual_clauses(quals_in_order(root, choice->filters)),
                         .expects_few_matches = choice->expects_few_matches,
                         .build_is_whole = choice->build_is_whole};
    add_keys(&join, root, path, choice->keys);

    add_columns(&join, path, path->path.pathtarget->exprs);
    join.output_count = list_length(join.columns);
    add_columns(&join, path, list_make3(join.rechecks, join.conditions, join.filters));
    join.batch_count = list_length(join.columns);
    add_columns(&join, path, join.equalities);

    List **expressions[] = {&join.equalities, &join.keys[PROBE_SIDE], &join.keys[BUILD_SIDE],
                            &join.rechecks,   &join.conditions,       &join.filters};
    for (int i = 0; i < COUNT_OF(expressions); i++)
        refer_by_position(expressions[i], join.columns);
    if (!choice->top_joined)
        return operators_to_custom_plan(&join.base, target_list, path, children);
    TopNOperator top = *choice->top_joined;
    refer_by_position(&top.keys, join.columns);
    return operators_to_custom_plan(operator_over(&join.base, &top.base), target_list, path,
                                    children);
}
