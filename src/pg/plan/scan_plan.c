#include "pg/plan/scan_plan.h"

#include "access/sysattr.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/paramassign.h"
#include "optimizer/pathnode.h"
#include "optimizer/restrictinfo.h"

#include "pg/operator/operator_codec.h"
#include "pg/plan/costs.h"
#include "pg/plan/lookup_paths.h"
#include "pg/plan/partition_prefetch.h"
#include "pg/plan/query_privileges.h"
#include "pg/plan/row_index_plan.h"
#include "pg/plan/sorted_plan.h"
#include "pg/plan/table_size.h"
#include "pg/scan/scan_operator.h"
#include "pg/syntax/field_tests.h"
#include "pg/table/parallel_safety.h"
#include "pg/table/table_fields.h"
#include "pg/top_n/top_n_plan.h"

/* Returns the numbers of the attributes that the query uses. A whole-row reference uses all. */
static List *used_attributes(RelOptInfo *rel, Oid relation) {
    Bitmapset *used = NULL;
    List *attributes = NIL;
    ListCell *cell;
    pull_varattnos((Node *)rel->reltarget->exprs, rel->relid, &used);
    foreach (cell, rel->baserestrictinfo)
        pull_varattnos((Node *)lfirst_node(RestrictInfo, cell)->clause, rel->relid, &used);

    if (bms_is_member(InvalidAttrNumber - FirstLowInvalidHeapAttributeNumber, used))
        return attributes_of(relation);
    for (int member = -FirstLowInvalidHeapAttributeNumber;
         (member = bms_next_member(used, member)) >= 0;)
        attributes = lappend_int(attributes, member + FirstLowInvalidHeapAttributeNumber);
    return attributes;
}

/* Our node for such a call takes the elements from the scan, which must have a column for them. */
static List *unnest_calls_of(const PlannerInfo *root) {
    List *calls = NIL;
    ListCell *cell;
    foreach (cell, root->hasLateralRTEs ? root->parse->rtable : NIL) {
        List *functions = lfirst_node(RangeTblEntry, cell)->functions;
        Expr *call =
            functions ? (Expr *)linitial_node(RangeTblFunction, functions)->funcexpr : NULL;
        Expr *array = call ? unnested_array(call) : NULL;
        if (array && (IsA(array, Var) || is_field_placeholder((Node *)array)))
            calls = lappend(calls, call);
    }
    return calls;
}

bool scan_plan_is_parallel_safe(PlannerInfo *root, RelOptInfo *rel, RangeTblEntry *entry) {
    return keys_are_parallel_safe(root, entry->relid) &&
           columns_are_parallel_safe(entry->relid, used_attributes(rel, entry->relid));
}

/* A query has a top-N only if it reads one table, so all that have one are its partitions. */
static void join_partitions_top_n(PlannerInfo *root, const RelOptInfo *rel) {
    TablePlanning *planning = rel->fdw_private;
    PartitionsTopN *shared = NULL;
    for (int i = 1; !shared && i < root->simple_rel_array_size; i++) {
        const RelOptInfo *other = root->simple_rel_array[i];
        if (other && other->fdw_private && other->fdwroutine &&
            other->fdwroutine->GetForeignRelSize == scan_plan_estimate)
            shared = ((TablePlanning *)other->fdw_private)->partitions_top_n;
    }
    if (!shared) {
        shared = palloc(sizeof *shared);
        *shared = (PartitionsTopN){assign_special_exec_param(root), INT64_MAX};
    }
    shared->bound = Min(shared->bound, planning->top_key->bound);
    planning->partitions_top_n = shared;
    planning->top_rows->sharing = list_make1_int(shared->parameter);
}

static double limit_of(const PlannerInfo *root, const TopNOperator *top) {
    if (top->base.kind == OPERATOR_EXTREMES)
        return 1;
    /* A limit whose value the planner does not know is taken to be 100. */
    return root->limit_tuples > 0 ? root->limit_tuples : 100;
}

void scan_plan_estimate(PlannerInfo *root, RelOptInfo *rel, Oid relation) {
    ListCell *cell;
    require_query_privileges(root);
    if (!rel->fdw_private) {
        rel->fdw_private = palloc0(sizeof(TablePlanning));
        partitions_prefetch(root, rel);
    }
    TablePlanning *planning = rel->fdw_private;
    planning->relation = relation;
    planning->is_rescanned = query_is_rescanned(root);
    planning->attributes = used_attributes(rel, relation);
    planning->outputs = expressions_on_fields(
        list_concat(unnest_calls_of(root), rel->reltarget->exprs), rel->relid);
    foreach (cell, rel->baserestrictinfo)
        if (!lfirst_node(RestrictInfo, cell)->pseudoconstant)
            planning->quals = lappend(planning->quals, lfirst(cell));
    planning->top_rows = top_n_for_rows(root, rel);
    if (planning->top_rows)
        planning->top_key =
            linitial(survey_keys_of(planning->top_rows, limit_of(root, planning->top_rows)));
    if (planning->top_rows)
        planning->outputs = list_concat(
            planning->outputs, expressions_on_fields(planning->top_rows->keys, rel->relid));
    planning->join_keys = lookup_keys(root, rel, planning->attributes);

    List *looked_up = parameter_keys(root, rel, planning->attributes);
    List *keys = list_concat_copy(
        planning->top_key ? list_make1(planning->top_key) : planning->join_keys, looked_up);
    planning->survey = survey_table(root, rel, relation, planning->attributes, planning->quals,
                                    planning->outputs, keys, planning->early_ticket);
    if (planning->top_key && !planning->top_key->has_kernel)
        planning->top_rows = NULL;
    if (planning->top_rows && IS_OTHER_REL(rel))
        join_partitions_top_n(root, rel);
    table_size_estimate(root, rel, looked_up);
}

static void add_scan_path(PlannerInfo *root, RelOptInfo *rel, Reading reading, OperatorKind top,
                          List *pathkeys, Cost extra, int workers) {
    const Survey *survey = &((TablePlanning *)rel->fdw_private)->survey;
    double rows = clamp_row_est(reading.wanted_rows),
           checked_rows = survey->has_full_kernels ? rows : survey->kept_rows * reading.share;
    Cost startup = rel->baserestrictcost.startup + rel->reltarget->cost.startup + cpu_tuple_cost;
    Cost run = cost_of_pruning(survey) + cost_of_reading(survey, reading) + extra +
               checked_rows * rel->baserestrictcost.per_tuple +
               rows * (cpu_tuple_cost + rel->reltarget->cost.per_tuple);
    if (workers > 0) {
        rows = clamp_row_est(rows / parallel_divisor(workers));
        run /= parallel_speedup(survey, reading, workers);
    }
    run += cost_of_waiting(survey);

    Path *path = &new_scan_path(root, rel, rows, startup, startup + run, pathkeys,
                                rel->lateral_relids, path_topped_by(top))
                      ->path;
    /*
     * Only a parallel-aware scan may run in workers. A plain one, repeated in each of them, would
     * list the files again, and might see other versions.
     */
    path->parallel_safe = path->parallel_aware = workers > 0;
    path->parallel_workers = workers;
    if (workers > 0)
        add_partial_path(rel, path);
    else
        add_path(rel, path);
}

void scan_plan_add_paths(PlannerInfo *root, RelOptInfo *rel, Oid relation) {
    TablePlanning *planning = rel->fdw_private;
    const SurveyKey *key = planning->top_key;
    Reading all = reading_of_all(&planning->survey), reading = all;
    if (planning->top_rows)
        reading = (Reading){all.share * key->share_for_limit, Min(all.wanted_rows, key->limit)};
    /* A better partition will have been read first. */
    if (planning->partitions_top_n && key->best_rank > planning->partitions_top_n->bound)
        reading = (Reading){0, 0};

    planning->gives_batches = can_settle_quals(relation, planning->attributes,
                                               extract_actual_clauses(planning->quals, false)) &&
                              is_repeatable((Expr *)rel->reltarget->exprs);
    OperatorKind top = planning->top_rows ? OPERATOR_TOP_ROWS : OPERATOR_SCAN;
    int workers = workers_for(rel, &planning->survey, reading);
    add_scan_path(root, rel, reading, top, NIL, 0, 0);
    if (workers > 0)
        add_scan_path(root, rel, reading, top, NIL, 0, workers);

    SortedOrder order = sorted_order_of(root, rel);
    /* A merge has no index, so it would read the files once for each outer row. */
    if (order.pathkeys &&
        !(planning->is_rescanned && parameter_keys(root, rel, planning->attributes))) {
        planning->merge = palloc(sizeof *planning->merge);
        *planning->merge = (MergeOperator){{OPERATOR_MERGE}, order.attributes};
        add_scan_path(root, rel, all, OPERATOR_MERGE, order.pathkeys, order.cost, 0);
    }
    add_lookup_paths(root, rel);
}

static void *obstacle_of(const TablePlanning *planning, const RestrictInfo *qual) {
    for (int i = 0; i < list_length(planning->quals); i++)
        if (list_nth(planning->quals, i) == qual && list_nth(planning->survey.obstacles, i))
            return makeString(list_nth(planning->survey.obstacles, i));
    return makeString("");
}

ScanOperator *scan_operator_for(RelOptInfo *rel, List *quals) {
    const TablePlanning *planning = rel->fdw_private;
    ScanOperator *scan = palloc(sizeof *scan);
    ListCell *cell;
    *scan = (ScanOperator){{OPERATOR_SCAN},
                           planning->relation,
                           rel->userid,
                           planning->attributes,
                           planning->survey.numeric_fits,
                           .outputs = planning->outputs,
                           .prunable = prunable_flags(rel, quals),
                           .ticket = planning->survey.ticket,
                           .refusals = planning->refusals,
                           .planned = planning->survey.planned};
    foreach (cell, quals) {
        scan->quals = lappend(scan->quals, lfirst_node(RestrictInfo, cell)->clause);
        scan->obstacles = lappend(scan->obstacles, obstacle_of(planning, lfirst(cell)));
    }
    return scan;
}

ForeignScan *scan_plan_create(PlannerInfo *root, RelOptInfo *rel, ForeignPath *path,
                              List *target_list, List *all_quals) {
    const TablePlanning *planning = rel->fdw_private;
    List *quals = NIL;
    ListCell *cell;
    foreach (cell, all_quals)
        if (!lfirst_node(RestrictInfo, cell)->pseudoconstant)
            quals = lappend(quals, lfirst(cell));
    ScanOperator *scan = scan_operator_for(rel, quals);

    Operator *top = &scan->base;
    if (linitial_int(path->fdw_private) == OPERATOR_TOP_ROWS)
        top = operator_over(top, &planning->top_rows->base);
    if (linitial_int(path->fdw_private) == OPERATOR_MERGE) {
        scan->attributes =
            list_concat_unique_int(list_copy(scan->attributes), planning->merge->attributes);
        top = operator_over(top, &planning->merge->base);
    } else {
        top = with_row_index(root, rel, &path->path, scan, top);
    }
    return operators_to_plan(top, target_list, rel->relid);
}
