#include "pg/pushdown/child_aggregate_plan.h"

#include "pg/pushdown/child_paths.h"

#include "miscadmin.h"
#include "optimizer/pathnode.h"
#include "optimizer/tlist.h"

#include "pg/host/settings.h"
#include "pg/operator/operator_codec.h"
#include "pg/plan/costs.h"
#include "pg/plan/parquet_rels.h"
#include "pg/pushdown/fragile_paths.h"
#include "pg/pushdown/pushed_aggregation.h"

static Plan *create_plan_node(PlannerInfo *root, RelOptInfo *rel, CustomPath *path,
                              List *target_list, List *quals, List *children) {
    Operator child = {OPERATOR_CHILD};
    return operators_to_custom_plan(aggregation_over(linitial(path->custom_private), &child),
                                    target_list, path, children);
}

static PushedAggregation *aggregation_of(ChildPath child) {
    PushedAggregation *pushed = palloc(sizeof *pushed);
    *pushed = (PushedAggregation){child.path, types_of_columns(child.path->pathtarget->exprs)};
    return pushed;
}

static AggregationEstimate estimate_over(PlannerInfo *root, const PushedAggregation *pushed) {
    return aggregation_estimate(pushed, root, pushed->child->parent->rows,
                                pushed->child->parent->rows);
}

static void add_path_over(PlannerInfo *root, UpperRelationKind stage, RelOptInfo *output,
                          PushedAggregation *pushed, ChildPath child, bool is_parallel) {
    static const CustomPathMethods methods = {AGGREGATE_NODE_NAME, create_plan_node};
    int workers = is_parallel ? child.path->parallel_workers : 0;
    double sharers = is_parallel ? parallel_divisor(workers) : 1;
    AggregationEstimate estimate = estimate_over(root, pushed);
    Cost cost = child.cost + estimate.cost / sharers;
    Path *path = new_custom_path(&methods, output, pushed->target, list_make1(child.path), pushed,
                                 workers, estimate.rows / sharers, cost, cost);
    if (is_parallel)
        aggregation_add_parallel_path(root, stage, output, path, estimate.rows);
    else
        sturdy_grouping_add(output, path);
}

void child_aggregate_add_paths(PlannerInfo *root, UpperRelationKind stage, RelOptInfo *input,
                               RelOptInfo *output, void *extra) {
    if (!settings.enable_aggregate_pushdown ||
        (stage != UPPERREL_GROUP_AGG && stage != UPPERREL_DISTINCT) || IS_UPPER_REL(input) ||
        (IS_JOIN_REL(input) && !settings.enable_join_pushdown) || planning_of(input) ||
        IS_DUMMY_REL(input))
        return;
    TablePlanning *table = first_parquet_table(root, input);
    if (!table)
        return;
    for (ChildKind kind = SERIAL_CHILD; kind <= PARTIAL_CHILD; kind++) {
        ChildPath child = cheapest_child(input, kind);
        if (!child.path || (kind == PARTIAL_CHILD && !output->consider_parallel))
            continue;
        PushedAggregation *pushed = aggregation_of(child);
        const char *refusal = aggregation_choose(pushed, root, stage, output, extra);
        if (refusal)
            note_refusal(table, refusal);
        else
            add_path_over(root, stage, output, pushed, child, kind == PARTIAL_CHILD);
    }
}

static bool counts_duplicates(const Node *node) {
    const SetOperationStmt *step = (const SetOperationStmt *)node;
    check_stack_depth();
    return IsA(node, SetOperationStmt) &&
           ((step->all && step->op != SETOP_UNION) || counts_duplicates(step->larg) ||
            counts_duplicates(step->rarg));
}

/* Any other subquery of a set operation, such as a CTE, is planned before it has relations. */
static bool may_lose_duplicates(const PlannerInfo *root) {
    const PlannerInfo *parent = root->parent_root;
    const SetOperationStmt *top = parent ? (SetOperationStmt *)parent->parse->setOperations : NULL;
    return top && parent->simple_rel_array && !parent->hasRecursion && !top->all &&
           !counts_duplicates((const Node *)top) &&
           tlist_same_datatypes(root->processed_tlist, top->colTypes, false);
}

void child_aggregate_thin_set_input(PlannerInfo *root, RelOptInfo *final) {
    if (!settings.enable_aggregate_pushdown || !may_lose_duplicates(root) ||
        !first_parquet_table_in_query(root))
        return;
    PathTarget *target = ((Path *)linitial(final->pathlist))->pathtarget;
    ChildPath children[] = {cheapest_child(final, SERIAL_CHILD),
                            cheapest_child(final, PARTIAL_CHILD)};
    for (ChildKind kind = SERIAL_CHILD; kind <= PARTIAL_CHILD && children[kind].path; kind++) {
        PushedAggregation *pushed = aggregation_of(children[kind]);
        const RelOptInfo *input = pushed->child->parent;
        if (IS_UPPER_REL(input) || !aggregation_choose_distinct(pushed, target) ||
            estimate_over(root, pushed).rows > input->rows / 2)
            return;
        /* The step above would choose by the cost of this query alone, so it gets no choice. */
        if (kind == SERIAL_CHILD)
            final->pathlist = final->partial_pathlist = NIL;
        add_path_over(root, UPPERREL_DISTINCT, final, pushed, children[kind],
                      kind == PARTIAL_CHILD);
    }
}
