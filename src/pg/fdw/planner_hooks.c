#include "pg/fdw/planner_hooks.h"

#include "pg/pushdown/child_aggregate_plan.h"

#include "optimizer/paths.h"
#include "optimizer/plancat.h"
#include "optimizer/planner.h"

#include "pg/host/settings.h"
#include "pg/plan/field_placeholders.h"
#include "pg/plan/group_keys.h"
#include "pg/plan/join_estimates.h"
#include "pg/plan/parquet_rels.h"
#include "pg/plan/profiled_tables.h"
#include "pg/pushdown/partition_order.h"
#include "pg/pushdown/partitioned_paths.h"
#include "pg/pushdown/top_in_group_plan.h"
#include "pg/subquery/cte_inlining.h"
#include "pg/subquery/remembered_results.h"
#include "pg/subquery/subquery_quals.h"

static get_relation_info_hook_type earlier_table_hook;
static set_rel_pathlist_hook_type earlier_relation_hook;
static create_upper_paths_hook_type earlier_upper_hook;

static void after_table_info(PlannerInfo *root, Oid relation, bool is_parent, RelOptInfo *rel) {
    if (earlier_table_hook)
        earlier_table_hook(root, relation, is_parent, rel);
    if (rel->reloptkind == RELOPT_BASEREL && settings.enable_subquery_rewrite)
        subquery_quals_replace(root, (int)rel->relid);
    if (rel->reloptkind == RELOPT_BASEREL)
        field_placeholders_add(root, rel, relation, is_parent);
}

/* Paths are made once all tables have their sizes, and before any join is estimated. */
static void after_relation_paths(PlannerInfo *root, RelOptInfo *rel, Index index,
                                 RangeTblEntry *entry) {
    if (earlier_relation_hook)
        earlier_relation_hook(root, rel, index, entry);
    partitioned_paths_keep(root, rel);
    if (entry->rtekind == RTE_CTE && settings.enable_subquery_rewrite)
        cte_inline_if_cheaper(root, rel, entry);
    if (rel->subroot && rel->subroot->parse->hasWindowFuncs && first_parquet_table(root, rel))
        top_in_group_for_window(rel);
    if (rel->reloptkind == RELOPT_BASEREL && entry->inh ? first_parquet_table(root, rel) != NULL
                                                        : profile_of_rel(rel) != NULL)
        group_keys_announce(root, rel);
    if (profile_of_rel(rel))
        join_estimates_prepare(root, rel);
}

static void after_upper_paths(PlannerInfo *root, UpperRelationKind stage, RelOptInfo *input,
                              RelOptInfo *output, void *extra) {
    if (earlier_upper_hook)
        earlier_upper_hook(root, stage, input, output, extra);
    if ((stage == UPPERREL_ORDERED || stage == UPPERREL_GROUP_AGG) && IS_SIMPLE_REL(input))
        partitions_put_best_first(input);
    if (stage == UPPERREL_FINAL) {
        child_aggregate_thin_set_input(root, output);
        remember_results(root, output);
    } else if (stage != UPPERREL_DISTINCT || !root->parse->hasDistinctOn) {
        child_aggregate_add_paths(root, stage, input, output, extra);
    } else if (first_parquet_table_in_query(root)) {
        top_in_group_for_distinct(root, output);
    }
}

void planner_hooks_install(void) {
    earlier_table_hook = get_relation_info_hook;
    get_relation_info_hook = after_table_info;
    earlier_relation_hook = set_rel_pathlist_hook;
    set_rel_pathlist_hook = after_relation_paths;
    earlier_upper_hook = create_upper_paths_hook;
    create_upper_paths_hook = after_upper_paths;
}
