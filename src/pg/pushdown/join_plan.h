/* Makes the plan node of a join, once the planner has chosen a path from join_paths.c. */
#ifndef FDW_JOIN_PLAN_H
#define FDW_JOIN_PLAN_H

#include "pg/operator/operator.h"

#include "nodes/pathnodes.h"
#include "nodes/plannodes.h"

/* What a path of ours for a join keeps. Its children are the probe side and then the build side. */
typedef struct JoinChoice {
    JoinType type;
    bool keeps_build_side, null_matches_all;
    List *keys, *conditions, *filters; /* of RestrictInfo */
    TopNOperator *top_joined;          /* NULL unless the rows go straight to a limited sort */
    bool expects_few_matches, build_is_whole;
} JoinChoice;

Plan *join_plan_create(PlannerInfo *root, RelOptInfo *rel, CustomPath *path, List *target_list,
                       List *quals, List *children);

#endif
