/* Estimates what our hash join costs, beside reading its children. */
#ifndef FDW_JOIN_COSTS_H
#define FDW_JOIN_COSTS_H

#include "pg/pushdown/join_plan.h"

/* These cover all processes together. */
typedef struct JoinCosts {
    Cost of_building, of_probing;
    bool expects_few_matches;
} JoinCosts;

/* `processes` is how many share the join, and so bring their memory to it. */
JoinCosts join_costs_of(PlannerInfo *root, const JoinChoice *choice, const RelOptInfo *result,
                        const RelOptInfo *probe, const RelOptInfo *build, int processes);

#endif
