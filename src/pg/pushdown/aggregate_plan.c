#include "pg/pushdown/aggregate_plan.h"

#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/restrictinfo.h"

#include "pg/aggregate/aggregate_catalog.h"
#include "pg/host/settings.h"
#include "pg/operator/operator_codec.h"
#include "pg/plan/costs.h"
#include "pg/plan/parquet_rels.h"
#include "pg/plan/qual_order.h"
#include "pg/plan/row_index_plan.h"
#include "pg/pushdown/fragile_paths.h"
#include "pg/pushdown/pushed_aggregation.h"
#include "pg/scan/scan_operator.h"
#include "pg/table/table_fields.h"
#include "pg/top_n/top_n_plan.h"

/*
 * Reading costs this share of what it does in a plain scan, because no Datums are made. The
 * discount also keeps a tiny table's plan from being decided by a tie.
 */
#define READING_COST_SHARE 0.9

/* The fdw_private of an upper relation. */
typedef struct Pushdown {
    RelOptInfo *table;
    List *quals; /* of RestrictInfo, in the order in which they run */
    PushedAggregation aggregation;
    TopNOperator *extremes; /* below the aggregate; may be NULL */
} Pushdown;

/* Estimates how much min and max must read, by surveying how their arguments are spread. */
static Reading reading_of_extremes(PlannerInfo *root, const Pushdown *pushdown, Reading all) {
    TablePlanning *planning = pushdown->table->fdw_private;
    List *keys = survey_keys_of(pushdown->extremes, 1);
    ListCell *cell;
    planning->survey.ticket =
        survey_table(root, pushdown->table, planning->relation, planning->attributes,
                     planning->quals, planning->outputs, keys, planning->survey.ticket)
            .ticket;
    double share = 0;
    foreach (cell, keys)
        share += ((SurveyKey *)lfirst(cell))->has_kernel
                     ? ((SurveyKey *)lfirst(cell))->share_for_limit
                     : 1;
    return (Reading){all.share * Min(share, 1), all.wanted_rows * Min(share, 1)};
}

static Cost cost_of_scanning(const Pushdown *pushdown, Reading reading) {
    const Survey *survey = &planning_of(pushdown->table)->survey;
    Cost of_quals = survey->has_full_kernels ? 0
                                             : pushdown->table->baserestrictcost.per_tuple *
                                                   survey->kept_rows * reading.share;
    return READING_COST_SHARE *
           (cost_of_pruning(survey) + cost_of_reading(survey, reading) + of_quals);
}

static Path *new_path(PlannerInfo *root, RelOptInfo *output, const Pushdown *pushdown, double rows,
                      Cost startup, int workers) {
    PathTarget *target = pushdown->aggregation.target;
    rows = clamp_row_est(workers > 0 ? rows / parallel_divisor(workers) : rows);
    Path *path = &new_upper_path(root, output, target, rows, startup,
                                 startup + rows * (cpu_tuple_cost + target->cost.per_tuple), NIL)
                      ->path;
    path->parallel_safe = path->parallel_aware = workers > 0;
    path->parallel_workers = workers;
    return path;
}

static void add_paths(PlannerInfo *root, UpperRelationKind stage, RelOptInfo *output,
                      const Pushdown *pushdown) {
    const Survey *survey = &planning_of(pushdown->table)->survey;
    Reading reading = reading_of_all(survey);
    if (pushdown->extremes)
        reading = reading_of_extremes(root, pushdown, reading);
    AggregationEstimate estimate = aggregation_estimate(&pushdown->aggregation, root,
                                                        pushdown->table->rows, reading.wanted_rows);

    Cost cost = cost_of_scanning(pushdown, reading) + estimate.cost;
    int workers = output->consider_parallel ? workers_for(pushdown->table, survey, reading) : 0;
    sturdy_grouping_add(output, new_path(root, output, pushdown, estimate.rows, cost, 0));
    if (workers > 0)
        aggregation_add_parallel_path(root, stage, output,
                                      new_path(root, output, pushdown, estimate.rows,
                                               cost / parallel_speedup(survey, reading, workers),
                                               workers),
                                      estimate.rows);
}

static bool is_our_stage(const PlannerInfo *root, UpperRelationKind stage, const RelOptInfo *input,
                         const GroupPathExtraData *extra) {
    /* Other partitions hold more rows of the same groups, so PostgreSQL must combine states. */
    if (stage == UPPERREL_PARTIAL_GROUP_AGG)
        return extra->patype == PARTITIONWISE_AGGREGATE_PARTIAL && IS_OTHER_REL(input);
    return (stage == UPPERREL_DISTINCT && !root->parse->hasDistinctOn) ||
           stage == UPPERREL_GROUP_AGG;
}

void aggregate_plan_add_paths(PlannerInfo *root, UpperRelationKind stage, RelOptInfo *input,
                              RelOptInfo *output, void *extra) {
    TablePlanning *planning = planning_of(input);
    if (!settings.enable_aggregate_pushdown || !planning || IS_DUMMY_REL(input) ||
        !is_our_stage(root, stage, input, extra))
        return;

    Pushdown *pushdown = palloc(sizeof *pushdown);
    *pushdown = (Pushdown){input,
                           quals_in_order(root, input->baserestrictinfo),
                           {.column_types = planning->survey.column_types}};
    /* Nothing above the scan sees its rows, so each qual must be ours to evaluate. */
    const char *refusal =
        can_settle_quals(planning->relation, planning->attributes,
                         get_actual_clauses(planning->quals)) &&
                is_repeatable((Expr *)extract_actual_clauses(pushdown->quals, true))
            ? aggregation_choose(&pushdown->aggregation, root, stage, output, extra)
            : "the grouping, since a qual is volatile or has a subquery, or a column has a domain";
    if (refusal) {
        note_refusal(planning, refusal);
        return;
    }
    if (!pushdown->aggregation.aggregate.keys)
        pushdown->extremes = top_n_for_extremes(pushdown->aggregation.aggregate.aggregates);
    output->fdw_private = pushdown;
    add_paths(root, stage, output, pushdown);
}

ForeignScan *aggregate_plan_create(PlannerInfo *root, ForeignPath *path, List *target_list) {
    Pushdown *pushdown = path->path.parent->fdw_private;
    ScanOperator *scan = scan_operator_for(pushdown->table, pushdown->quals);
    Operator *top = &scan->base;
    scan->outputs = expressions_on_fields(aggregate_inputs(&pushdown->aggregation.aggregate),
                                          pushdown->table->relid);
    if (pushdown->extremes)
        top = operator_over(top, &pushdown->extremes->base);
    top = with_row_index(root, pushdown->table, &path->path, scan, top);
    return operators_to_plan(aggregation_over(&pushdown->aggregation, top), target_list, 0);
}
