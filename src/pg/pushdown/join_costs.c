#include "pg/pushdown/join_costs.h"

#include <math.h>

#include "executor/nodeHash.h"
#include "miscadmin.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"

#include "engine/join/join_table.h"
#include "pg/pushdown/child_paths.h"

/* These costs are in units of cpu_operator_cost. */
#define COST_OF_INSERTING_ROW 0.6
#define COST_OF_STORING_BYTE 0.04
#define COST_OF_LOOKING_UP_KEY 0.1
#define COST_OF_CACHE_MISS 0.3
#define COST_OF_PAIR 0.1
#define COST_OF_SPILLING_BYTE 0.06
/* Translating expressions and setting up memory. It keeps a join of a few rows with PostgreSQL. */
#define COST_OF_STARTING 200

/* A table of this size stays in the processor's cache. */
#define CACHED_BYTES (1 << 20)
/* A large run-time filter is built only if it will keep less than this share of the rows. */
#define FEW_MATCHES 0.5

/* Each value takes 8 bytes, and a string also its length and its own bytes. */
static double stored_row_bytes(const RelOptInfo *rel) {
    return Max(8 * list_length(rel->reltarget->exprs), rel->reltarget->width);
}

/* Returns how many pairs of rows have equal keys, whatever the type of the join. */
static double count_pairs(PlannerInfo *root, const JoinChoice *choice, const RelOptInfo *result,
                          const RelOptInfo *probe, const RelOptInfo *build) {
    if (choice->type == JOIN_INNER && !choice->conditions)
        return result->rows;
    SpecialJoinInfo inner = {T_SpecialJoinInfo,
                             .min_lefthand = probe->relids,
                             .min_righthand = build->relids,
                             .syn_lefthand = probe->relids,
                             .syn_righthand = build->relids,
                             .jointype = JOIN_INNER};
    double pairs = probe->rows * build->rows *
                   clauselist_selectivity(root, choice->keys, 0, JOIN_INNER, &inner);
    return choice->type == JOIN_INNER ? Max(pairs, result->rows) : pairs;
}

static Cost cost_of_clauses(PlannerInfo *root, List *clauses) {
    QualCost cost;
    cost_qual_eval(&cost, clauses, root);
    return 2 * KERNEL_COST_SHARE * cost.per_tuple;
}

JoinCosts join_costs_of(PlannerInfo *root, const JoinChoice *choice, const RelOptInfo *result,
                        const RelOptInfo *probe, const RelOptInfo *build, int processes) {
    double pairs = count_pairs(root, choice, result, probe, build);
    double matched = Min(pairs, probe->rows),
           table_bytes = build->rows * (stored_row_bytes(build) + TABLE_BYTES_PER_ROW);
    double miss = COST_OF_CACHE_MISS * table_bytes / (table_bytes + CACHED_BYTES);
    /* A semi or anti join is done with a row at its first match. */
    if ((choice->type == JOIN_SEMI || choice->type == JOIN_ANTI) && choice->keys)
        pairs = Min(pairs, (choice->conditions ? 2 : 1) * Max(probe->rows, build->rows));

    double building =
        COST_OF_STARTING + build->rows * (COST_OF_INSERTING_ROW + miss +
                                          COST_OF_STORING_BYTE * stored_row_bytes(build));
    double probing = probe->rows * COST_OF_LOOKING_UP_KEY * Max(list_length(choice->keys), 1) +
                     (matched + 0.2 * probe->rows) * miss + pairs * COST_OF_PAIR;
    /* The key filters keep most rows without a partner out of the files. */
    if (table_bytes > (double)get_hash_memory_limit() * processes)
        building += COST_OF_SPILLING_BYTE * (table_bytes + matched * stored_row_bytes(probe));
    return (JoinCosts){cpu_operator_cost * building,
                       cpu_operator_cost * probing +
                           pairs * cost_of_clauses(root, choice->conditions) +
                           result->rows * cost_of_clauses(root, choice->filters),
                       matched < FEW_MATCHES * probe->rows};
}
