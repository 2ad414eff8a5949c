#include "pg/pushdown/fragile_paths.h"

#include "optimizer/pathnode.h"

#include "pg/plan/parquet_rels.h"

/* The planner takes costs within this factor for equal. */
#define FUZZ_FACTOR 1.01

/*
 * The fdw_private of a join, which no wrapper uses if a Parquet table is in it. These are copies,
 * since the planner frees a path that another has beaten.
 */
typedef struct SturdyJoins {
    CustomPath serial, partial; /* the cheapest so far; all zeros if there is none */
} SturdyJoins;

static bool ties_with(const Path *path, const Path *ours) {
    return disabled_nodes_of(path) >= disabled_nodes_of(ours) &&
           path->total_cost * FUZZ_FACTOR >= ours->total_cost &&
           (!path->parent->consider_startup ||
            path->startup_cost * FUZZ_FACTOR >= ours->startup_cost);
}

static bool is_fragile_loop(PlannerInfo *root, const JoinPath *loop) {
    const RelOptInfo *outer = loop->outerjoinpath->parent, *inner = loop->innerjoinpath->parent;
    if (!bms_overlap(PATH_REQ_OUTER(loop->innerjoinpath), outer->relids))
        return true;
    bool is_uncertain =
        IS_JOIN_REL(outer) || outer->rtekind == RTE_CTE || outer->rtekind == RTE_SUBQUERY;
    return is_uncertain && first_parquet_table(root, inner);
}

static bool is_fragile_join(PlannerInfo *root, const Path *path, const Path *ours) {
    if (path->param_info || (path->parallel_safe && !ours->parallel_safe))
        return false;
    if (IsA(path, NestPath))
        return is_fragile_loop(root, (const JoinPath *)path);
    return (IsA(path, HashPath) || IsA(path, MergePath)) && ties_with(path, ours);
}

static void add_copy(RelOptInfo *join, const CustomPath *path) {
    (path->path.parallel_aware ? add_partial_path
                               : add_path)(join, memcpy(palloc(sizeof *path), path, sizeof *path));
}

static void remove_from(PlannerInfo *root, RelOptInfo *join, List **paths, const CustomPath *ours) {
    int before = list_length(*paths);
    ListCell *cell;
    if (!ours->methods)
        return;
    foreach (cell, *paths)
        if (is_fragile_join(root, lfirst(cell), &ours->path))
            *paths = foreach_delete_current(*paths, cell);
    if (list_length(*paths) < before)
        add_copy(join, ours);
}

void sturdy_join_add(RelOptInfo *join, Path *path) {
    if (!join->fdw_private)
        join->fdw_private = palloc0(sizeof(SturdyJoins));
    SturdyJoins *sturdy = join->fdw_private;
    CustomPath *best = path->parallel_aware ? &sturdy->partial : &sturdy->serial;
    if (!best->methods || compare_path_costs(path, &best->path, TOTAL_COST) < 0)
        *best = *(CustomPath *)path;
    (path->parallel_aware ? add_partial_path : add_path)(join, path);
}

void fragile_joins_remove(PlannerInfo *root, RelOptInfo *join) {
    const SturdyJoins *sturdy = join->fdw_private;
    if (!sturdy)
        return;
    remove_from(root, join, &join->pathlist, &sturdy->serial);
    remove_from(root, join, &join->partial_pathlist, &sturdy->partial);
}

static bool is_postgresql_grouping(const Path *path) {
    return path->pathtype == T_Agg || path->pathtype == T_Group || path->pathtype == T_Unique;
}

void sturdy_grouping_add(RelOptInfo *rel, Path *ours) {
    ListCell *cell;
    foreach (cell, rel->pathlist) {
        const Path *path = lfirst(cell);
        bool starts_sooner = rel->consider_startup && path->startup_cost < ours->startup_cost / 2;
        if (is_postgresql_grouping(path) && !starts_sooner && !path->parallel_safe &&
            disabled_nodes_of(path) >= disabled_nodes_of(ours))
            rel->pathlist = foreach_delete_current(rel->pathlist, cell);
    }
    add_path(rel, ours);
}
