/*
 * Top-N: skipping what cannot reach an ORDER BY ... LIMIT, or a min or max. This file decides where
 * it applies. Each function returns an operator without its input, or NULL.
 *
 * The rest of top-N, in the order in which a query meets it:
 *
 *   - top_rows_operator.c steers a scan. It gives the scan a cutoff (scan_cutoff.c), and has the
 *     files read from the most promising one on (file_ranking.c). The partitions of a table hand
 *     their best keys on to each other.
 *   - The engine's cutoff.c keeps the best keys seen so far, and drops rows by them. Its pruning.c
 *     skips row groups and pages by them. Its top_rows.c notes where the best rows are, so that
 *     their other columns are read afterwards, and only for those.
 *   - top_groups_operator.c holds back the groups of an aggregation that cannot qualify.
 *   - top_joined_operator.c does the same for the rows of a join.
 *
 * None of them sorts, and all keep ties. PostgreSQL's Sort and Limit above the node still decide.
 */
#ifndef FDW_TOP_N_PLAN_H
#define FDW_TOP_N_PLAN_H

#include "pg/operator/operator.h"

#include "nodes/execnodes.h"
#include "nodes/pathnodes.h"

/* Plans top-N for a table whose rows go straight to the query's sort. */
TopNOperator *top_n_for_rows(PlannerInfo *root, RelOptInfo *rel);

/* Plans top-N for a join whose rows go straight to the query's sort. */
TopNOperator *top_n_for_join(PlannerInfo *root, const RelOptInfo *join);

/*
 * Plans top-N for an aggregation whose groups go straight to the query's sort. `target_list` is
 * that of the query's grouping.
 */
TopNOperator *top_n_for_groups(PlannerInfo *root, const AggregateOperator *aggregate,
                               List *target_list);

/* Plans top-N for the input of an aggregation that has one group, and nothing but min and max. */
TopNOperator *top_n_for_extremes(List *aggregates);

/*
 * Returns how many of the best rows this pass needs: LIMIT plus OFFSET, or 1 for min and max.
 * Returns 0 when there is no usable limit, or it is too large to keep that many.
 */
size_t top_n_limit(const TopNOperator *plan, ExprContext *evaluation);

#endif
