/* The library's entry points: _PG_init(), and the handler that gives PostgreSQL our callbacks. */
#include "pg/fdw/foreign_node.h"

#include "pg/commands/analyze.h"
#include "pg/commands/import.h"
#include "pg/fdw/append_lookahead.h"
#include "pg/fdw/custom_node.h"
#include "pg/fdw/planner_hooks.h"
#include "pg/host/host.h"
#include "pg/host/settings.h"
#include "pg/plan/scan_plan.h"
#include "pg/plan/statistics_hooks.h"
#include "pg/pushdown/aggregate_plan.h"
#include "pg/pushdown/join_paths.h"
#include "pg/transfer/copy_hook.h"
#include "pg/transfer/modify.h"

PG_MODULE_MAGIC;

extern PGDLLEXPORT void _PG_init(void);

void _PG_init(void) {
    settings_define();
    custom_node_register();
    join_paths_install();
    planner_hooks_install();
    append_lookahead_install();
    host_prepare_allocator();
    statistics_hooks_install();
    copy_hook_install();
}

static ForeignScan *make_plan(PlannerInfo *root, RelOptInfo *rel, Oid relation, ForeignPath *path,
                              List *target_list, List *quals, Plan *outer) {
    return IS_UPPER_REL(rel) ? aggregate_plan_create(root, path, target_list)
                             : scan_plan_create(root, rel, path, target_list, quals);
}

SQL_FUNCTION(parquet_fdw_handler);
Datum parquet_fdw_handler(PG_FUNCTION_ARGS) {
    FdwRoutine *routine = makeNode(FdwRoutine);
    routine->GetForeignRelSize = scan_plan_estimate;
    routine->GetForeignPaths = scan_plan_add_paths;
    routine->GetForeignUpperPaths = aggregate_plan_add_paths;
    routine->GetForeignPlan = make_plan;
    routine->IsForeignScanParallelSafe = scan_plan_is_parallel_safe;
    foreign_node_set_callbacks(routine);
    modify_set_callbacks(routine);
    routine->AnalyzeForeignTable = analyze_table;
    routine->ImportForeignSchema = import_schema;
    PG_RETURN_POINTER(routine);
}
