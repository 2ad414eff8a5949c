#include "pg/pushdown/partitioned_paths.h"

#include "pg/plan/parquet_rels.h"

/* A partitioned table has no wrapper, so nobody else has a use for its fdw_private. */
const AppendsOfColumns *appends_of_columns(const RelOptInfo *rel) {
    return rel->reloptkind == RELOPT_BASEREL && rel->part_scheme ? rel->fdw_private : NULL;
}

/* The planner frees a path that another has beaten. */
static List *copies_of_appends(List *paths) {
    List *copies = NIL;
    ListCell *cell;
    foreach (cell, paths)
        if (IsA(lfirst(cell), AppendPath))
            copies = lappend(copies,
                             memcpy(palloc(sizeof(AppendPath)), lfirst(cell), sizeof(AppendPath)));
    return copies;
}

void partitioned_paths_keep(PlannerInfo *root, RelOptInfo *rel) {
    if (rel->reloptkind != RELOPT_BASEREL || !rel->part_scheme || !first_parquet_table(root, rel))
        return;
    AppendsOfColumns appends = {copies_of_appends(rel->pathlist),
                                copies_of_appends(rel->partial_pathlist)};
    if (appends.whole)
        rel->fdw_private = memcpy(palloc(sizeof appends), &appends, sizeof appends);
}
