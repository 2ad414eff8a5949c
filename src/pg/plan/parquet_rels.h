/*
 * Finds the Parquet tables in the planner's relations. Our hooks are called for every query of a
 * session, and must leave those alone that have no such table.
 */
#ifndef FDW_PARQUET_RELS_H
#define FDW_PARQUET_RELS_H

#include "pg/plan/table_planning.h"

#include "foreign/fdwapi.h"

bool is_our_routine(const FdwRoutine *routine);

/* Returns true if the relation is a table of ours, or a grouping of one. */
bool is_our_foreign_rel(const RelOptInfo *rel);

/* Returns NULL unless the relation is itself a table or a partition of ours. */
TablePlanning *planning_of(const RelOptInfo *rel);

/* Returns the first of our tables in a relation, its partitions, subqueries and CTEs, or NULL. */
TablePlanning *first_parquet_table(PlannerInfo *root, const RelOptInfo *rel);
TablePlanning *first_parquet_table_in_query(const PlannerInfo *root);

/*
 * Returns the planning of the CTE that the entry reads, or NULL if it reads none that is planned.
 */
PlannerInfo *subroot_of_cte(const PlannerInfo *root, const RangeTblEntry *entry);

/* Keeps a reason for EXPLAIN; see ScanOperator.refusals. */
void note_refusal(TablePlanning *planning, const char *reason);

#endif
