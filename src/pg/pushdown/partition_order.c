#include "pg/pushdown/partition_order.h"

#include "pg/plan/parquet_rels.h"
#include "pg/pushdown/partitioned_paths.h"

/* Returns NULL unless the branch is a partition that shares a top-N. */
static const TablePlanning *planning_of_branch(const ListCell *cell) {
    const TablePlanning *planning = planning_of(((const Path *)lfirst(cell))->parent);
    return planning && planning->partitions_top_n ? planning : NULL;
}

static int order_by_rank(const ListCell *a, const ListCell *b) {
    return THREE_WAY(planning_of_branch(a)->top_key->best_rank,
                     planning_of_branch(b)->top_key->best_rank);
}

/* Returns the first element, then the last, then the second, and so on. */
static List *from_both_ends(List *list) {
    List *taken = NIL;
    for (int i = 0; i < list_length(list); i++)
        taken = lappend(taken, list_nth(list, i % 2 ? list_length(list) - 1 - i / 2 : i / 2));
    return taken;
}

/* The leader starts at the end of a parallel Append, and the workers at its start. */
static List *to_both_ends(List *list) {
    List *front = NIL, *back = NIL;
    for (int i = 0; i < list_length(list); i++) {
        if (i % 2)
            front = lappend(front, list_nth(list, i));
        else
            back = lcons(list_nth(list, i), back);
    }
    return list_concat(front, back);
}

static void reorder(AppendPath *append) {
    List *ours = NIL, *others = NIL;
    ListCell *cell;
    foreach (cell, append->subpaths) {
        if (planning_of_branch(cell))
            ours = lappend(ours, lfirst(cell));
        else
            others = lappend(others, lfirst(cell));
    }
    bool is_mixed = append->first_partial_path > 0 &&
                    append->first_partial_path < list_length(append->subpaths);
    if (!ours || append->path.pathkeys || is_mixed)
        return;
    list_sort(ours, order_by_rank);
    /* A max often lies at the other end from a min. */
    if (list_length(planning_of_branch(list_head(ours))->top_rows->keys) > 1)
        ours = from_both_ends(ours);
    ours = list_concat(ours, others);
    append->subpaths = append->path.parallel_aware ? to_both_ends(ours) : ours;
}

static void reorder_in(List *paths) {
    ListCell *cell;
    foreach (cell, paths) {
        Path *path = lfirst(cell);
        while (IsA(path, ProjectionPath))
            path = ((ProjectionPath *)path)->subpath;
        if (IsA(path, AppendPath))
            reorder((AppendPath *)path);
    }
}

void partitions_put_best_first(const RelOptInfo *input) {
    const AppendsOfColumns *appends = appends_of_columns(input);
    reorder_in(input->pathlist);
    reorder_in(input->partial_pathlist);
    if (!appends)
        return;
    reorder_in(appends->whole);
    reorder_in(appends->partial);
}
