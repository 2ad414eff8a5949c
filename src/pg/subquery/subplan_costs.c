#include "pg/subquery/subplan_costs.h"

#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"

#include "pg/plan/parquet_rels.h"

/* In units of cpu_operator_cost. */
#define COST_OF_LOOK_UP 1000
/* The passes before an index is built, and building it, cost about this many scans. */
#define SCANS_BEFORE_INDEX 4

static bool reads_parquet(const PlannerInfo *root, const SubPlan *plan) {
    return first_parquet_table_in_query(list_nth(root->glob->subroots, plan->plan_id - 1));
}

static bool correct(Node *node, void *root) {
    if (!node)
        return false;
    if (IsA(node, AlternativeSubPlan)) {
        /* The planner charges for the first, and chooses between the two only at the very end. */
        List **plans = &((AlternativeSubPlan *)node)->subplans;
        SubPlan *hashed = llast(*plans);
        if (hashed->useHashTable && reads_parquet(root, hashed))
            *plans = list_make2(hashed, linitial(*plans));
        return false;
    }
    SubPlan *plan = (SubPlan *)node;
    Cost of_look_up = COST_OF_LOOK_UP * cpu_operator_cost;
    if (IsA(node, SubPlan) && plan->parParam && plan->per_call_cost > of_look_up &&
        reads_parquet(root, plan)) {
        plan->startup_cost += SCANS_BEFORE_INDEX * plan->per_call_cost;
        plan->per_call_cost = of_look_up;
    }
    return expression_tree_walker(node, correct, root);
}

void subplan_costs_correct(PlannerInfo *root, Node *expr) {
    correct(expr, root);
}
