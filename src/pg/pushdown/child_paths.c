#include "pg/pushdown/child_paths.h"

#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "optimizer/restrictinfo.h"

#include "pg/plan/parquet_rels.h"
#include "pg/pushdown/partitioned_paths.h"
#include "pg/values/types.h"

/* These costs are in units of cpu_operator_cost. */
#define COST_OF_GATHERING_ROW 0.5
#define COST_OF_GATHERING_VALUE 0.5

/* What an Append charges for each tuple, as a share of cpu_tuple_cost. */
#define APPEND_COST_SHARE 0.5

/* What a path's cost is as a source of batches. */
typedef struct BatchCost {
    bool gives_batches; /* if not, its tuples must be gathered */
    Cost change;        /* from the cost of its tuples */
} BatchCost;

static BatchCost batch_cost_of(const Path *path);

static BatchCost cost_of_gathering(const Path *path) {
    return (BatchCost){false, path->rows * cpu_operator_cost *
                                  (COST_OF_GATHERING_ROW +
                                   COST_OF_GATHERING_VALUE * list_length(path->pathtarget->exprs))};
}

/* `evaluation` is what PostgreSQL would pay for the expressions that become kernels. */
static BatchCost cost_without_tuples(const Path *path, Cost evaluation) {
    return (BatchCost){true, -path->rows * cpu_tuple_cost - (1 - KERNEL_COST_SHARE) * evaluation};
}

static BatchCost batch_cost_of_scan(const ForeignPath *scan) {
    const Path *path = &scan->path;
    const TablePlanning *planning = planning_of(path->parent);
    if (IS_UPPER_REL(path->parent) && is_our_foreign_rel(path->parent))
        return cost_without_tuples(path, 0);
    if (!planning || !planning->gives_batches || linitial_int(scan->fdw_private) != OPERATOR_SCAN)
        return cost_of_gathering(path);
    BatchCost cost = cost_without_tuples(path, path->rows * path->pathtarget->cost.per_tuple);
    /* The quals are not checked again. */
    if (planning->survey.has_full_kernels)
        cost.change -= path->rows * path->parent->baserestrictcost.per_tuple;
    return cost;
}

static BatchCost batch_cost_of_append(const AppendPath *append) {
    BatchCost sum = {false, -append->path.rows * cpu_tuple_cost * APPEND_COST_SHARE};
    ListCell *cell;
    foreach (cell, append->subpaths) {
        BatchCost branch = batch_cost_of(lfirst(cell));
        sum = (BatchCost){sum.gives_batches || branch.gives_batches, sum.change + branch.change};
    }
    return sum.gives_batches ? sum : cost_of_gathering(&append->path);
}

/* All that such a path adds to the cost of `below` is for tuples and expressions. */
static BatchCost batch_cost_above(const Path *path, const Path *below, List *quals) {
    BatchCost cost = batch_cost_of(below);
    if (!cost.gives_batches || contain_subplans((Node *)list_make2(quals, path->pathtarget->exprs)))
        return cost_of_gathering(path);
    cost.change -= (1 - KERNEL_COST_SHARE) * Max(path->total_cost - below->total_cost, 0);
    return cost;
}

static BatchCost batch_cost_of(const Path *path) {
    check_stack_depth();
    switch (nodeTag(path)) {
    case T_ForeignPath:
        return batch_cost_of_scan((const ForeignPath *)path);
    case T_CustomPath:
        return is_our_custom_path(path) ? cost_without_tuples(path, 0) : cost_of_gathering(path);
    case T_AppendPath:
        return batch_cost_of_append((const AppendPath *)path);
    case T_SubqueryScanPath:
        return batch_cost_above(path, ((const SubqueryScanPath *)path)->subpath,
                                extract_actual_clauses(path->parent->baserestrictinfo, false));
    case T_ProjectionPath:
        return batch_cost_above(path, ((const ProjectionPath *)path)->subpath, NIL);
    default:
        return cost_of_gathering(path);
    }
}

bool is_our_custom_path(const Path *path) {
    return IsA(path, CustomPath) && strncmp(((const CustomPath *)path)->methods->CustomName,
                                            NODE_NAME_PREFIX, strlen(NODE_NAME_PREFIX)) == 0;
}

static bool is_cheaper(ChildPath a, ChildPath b) {
    int more_disabled = disabled_nodes_of(a.path) - disabled_nodes_of(b.path);
    return more_disabled != 0 ? more_disabled < 0 : a.cost < b.cost;
}

ChildPath child_path_of(Path *path) {
    BatchCost cost = batch_cost_of(path);
    return (ChildPath){path, Max(path->total_cost + cost.change, 0)};
}

static List *paths_of(const RelOptInfo *rel, ChildKind kind) {
    const AppendsOfColumns *appends = appends_of_columns(rel);
    if (appends)
        return kind == PARTIAL_CHILD ? appends->partial : appends->whole;
    return kind == PARTIAL_CHILD ? rel->partial_pathlist : rel->pathlist;
}

ChildPath cheapest_child(const RelOptInfo *rel, ChildKind kind) {
    ChildPath cheapest = {NULL};
    ListCell *cell;
    foreach (cell, paths_of(rel, kind)) {
        Path *path = lfirst(cell);
        if (path->param_info || (kind == WHOLE_CHILD && !path->parallel_safe))
            continue;
        while (IsA(path, ProjectionPath))
            path = ((ProjectionPath *)path)->subpath;
        ChildPath child = child_path_of(path);
        if (!cheapest.path || is_cheaper(child, cheapest))
            cheapest = child;
    }
    return cheapest;
}

ValueType *types_of_columns(List *columns) {
    ValueType *types = palloc(list_length(columns) * sizeof *types);
    for (int i = 0; i < list_length(columns); i++) {
        const Node *column = list_nth(columns, i);
        types[i] = value_type_of(sql_type_base((SqlType){exprType(column), exprTypmod(column)}));
    }
    return types;
}

Path *new_custom_path(const CustomPathMethods *methods, RelOptInfo *rel, PathTarget *target,
                      List *children, void *choice, int workers, double rows, Cost startup,
                      Cost total) {
    CustomPath *custom = makeNode(CustomPath);
    Path *path = &custom->path;
    ListCell *cell;
    custom->flags = CUSTOMPATH_SUPPORT_PROJECTION;
    custom->custom_paths = children;
    custom->custom_private = list_make1(choice);
    custom->methods = methods;
    path->pathtype = T_CustomScan;
    path->parent = rel;
    path->pathtarget = target;
    path->parallel_safe = path->parallel_aware = workers > 0;
    path->parallel_workers = workers;
    path->rows = clamp_row_est(rows);
    path->startup_cost = startup + target->cost.startup;
    path->total_cost =
        total + target->cost.startup + path->rows * (cpu_tuple_cost + target->cost.per_tuple);
    foreach (cell, children)
        inherit_disabled_nodes(path, (Path *)lfirst(cell));
    return path;
}
