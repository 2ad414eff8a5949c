#include "pg/plan/child_aggregate_plan.h"

#include "pg/plan/child_paths.h"

#include "optimizer/pathnode.h"

#include "pg/host/settings.h"
#include "pg/operator/operator_codec.h"
#include "pg/plan/costs.h"
#include "pg/plan/fragile_paths.h"
#include "pg/plan/parquet_rels.h"
#include "pg/plan/pushed_aggregation.h"

static Plan *create_plan_node(PlannerInfo *root, RelOptInfo *rel, CustomPath *path,
                              List *target_list, List *quals, List *children) {
    Operator child = {OPERATOR_CHILD};
    return operators_to_custom_plan(aggregation_over(linitial(path->custom_private), &child),
                                    target_list, path, children);
}

/* Returns NULL, or the reason why there can be no path. */
static const char *add_path_over(PlannerInfo *root, UpperRelationKind stage, RelOptInfo *output,
                                 const GroupPathExtraData *extra, ChildPath child,
                                 bool is_parallel) {
    static const CustomPathMethods methods = {AGGREGATE_NODE_NAME, create_plan_node};
    if (!child.path)
        return NULL;
    PushedAggregation *pushed = palloc(sizeof *pushed);
    *pushed = (PushedAggregation){child.path, types_of_columns(child.path->pathtarget->exprs)};
    const char *refusal = aggregation_choose(pushed, root, stage, output, extra);
    if (refusal)
        return refusal;

    int workers = is_parallel ? child.path->parallel_workers : 0;
    double sharers = is_parallel ? parallel_divisor(workers) : 1,
           input_rows = child.path->parent->rows;
    AggregationEstimate estimate = aggregation_estimate(pushed, root, input_rows, input_rows);
    Cost cost = child.cost + estimate.cost / sharers;
    Path *path = new_custom_path(&methods, output, pushed->target, list_make1(child.path), pushed,
                                 workers, estimate.rows / sharers, cost, cost);
    if (is_parallel)
        aggregation_add_parallel_path(root, stage, output, path, estimate.rows);
    else
        sturdy_path_add(output, path);
    return NULL;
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
    const char *refusal =
        add_path_over(root, stage, output, extra, cheapest_child(input, SERIAL_CHILD), false);
    if (refusal)
        note_refusal(table, refusal);
    else if (output->consider_parallel)
        add_path_over(root, stage, output, extra, cheapest_child(input, PARTIAL_CHILD), true);
}
