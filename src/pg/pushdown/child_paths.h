/*
 * Chooses the paths that a join or an aggregate of ours reads, and makes its own path. A path's
 * cost is that of giving tuples. To us, a node of ours costs less than that, since we take its
 * batches, and any other costs more, since we must gather its tuples.
 */
#ifndef FDW_CHILD_PATHS_H
#define FDW_CHILD_PATHS_H

#include "pg/host/compat.h"

#include "nodes/extensible.h"
#include "nodes/pathnodes.h"

#include "engine/kernels/type.h"

/* A kernel costs this share of what PostgreSQL's executor pays for the same SQL operator. */
#define KERNEL_COST_SHARE 0.1

typedef struct ChildPath {
    Path *path; /* NULL if there is none */
    Cost cost;  /* of all its rows as batches, in one process */
} ChildPath;

typedef enum ChildKind {
    SERIAL_CHILD,
    PARTIAL_CHILD, /* each process gets some of the rows */
    WHOLE_CHILD    /* a worker may run it, and gets all the rows */
} ChildKind;

bool is_our_custom_path(const Path *path);

ChildPath child_path_of(Path *path);

/* Returns the cheapest unparameterised path of a kind, without any projection on top. */
ChildPath cheapest_child(const RelOptInfo *rel, ChildKind kind);

/*
 * Returns the engine's type for each column of a child. One may prove to be narrower, but never one
 * that we can do less with.
 */
ValueType *types_of_columns(List *columns);

/*
 * Makes the path of a Custom Scan, which is parallel if `workers` is above 0. `rows` and the costs
 * are those of one process; the cost of making tuples is added here. `choice` is kept for the plan.
 */
Path *new_custom_path(const CustomPathMethods *methods, RelOptInfo *rel, PathTarget *target,
                      List *children, void *choice, int workers, double rows, Cost startup,
                      Cost total);

#endif
