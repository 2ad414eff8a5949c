#include "pg/fdw/planner_hooks.h"

#include "pg/plan/child_aggregate_plan.h"

#include "optimizer/paths.h"
#include "optimizer/planner.h"

#include "pg/plan/group_keys.h"
#include "pg/plan/join_estimates.h"
#include "pg/plan/parquet_rels.h"
#include "pg/plan/partitioned_paths.h"
#include "pg/plan/profiled_tables.h"
#include "pg/plan/top_in_group_plan.h"

static set_rel_pathlist_hook_type earlier_relation_hook;
static create_upper_paths_hook_type earlier_upper_hook;

/* Paths are made once all tables have their sizes, and before any join is estimated. */
static void after_relation_paths(PlannerInfo *root, RelOptInfo *rel, Index index,
                                 RangeTblEntry *entry) {
    if (earlier_relation_hook)
        earlier_relation_hook(root, rel, index, entry);
    partitioned_paths_keep(root, rel);
    if (rel->subroot && rel->subroot->parse->hasWindowFuncs && first_parquet_table(root, rel))
        top_in_group_for_window(rel);
    if (profile_of_rel(rel)) {
        group_keys_announce(root, rel);
        join_estimates_prepare(root, rel);
    }
}

static void after_upper_paths(PlannerInfo *root, UpperRelationKind stage, RelOptInfo *input,
                              RelOptInfo *output, void *extra) {
    if (earlier_upper_hook)
        earlier_upper_hook(root, stage, input, output, extra);
    if (stage != UPPERREL_DISTINCT || !root->parse->hasDistinctOn)
        child_aggregate_add_paths(root, stage, input, output, extra);
    else if (first_parquet_table_in_query(root))
        top_in_group_for_distinct(root, output);
}

void planner_hooks_install(void) {
    earlier_relation_hook = set_rel_pathlist_hook;
    set_rel_pathlist_hook = after_relation_paths;
    earlier_upper_hook = create_upper_paths_hook;
    create_upper_paths_hook = after_upper_paths;
}
