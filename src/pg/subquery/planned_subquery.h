/*
 * Recovers the query of a SubPlan, in a form that can be changed and planned again.
 *
 * We may have been loaded only while that query was being planned, so we cannot count on having
 * seen it as it was parsed. The planner keeps a form that it has simplified, in which the outer
 * query's columns are parameters. That can be planned again if it only joins and filters tables.
 */
#ifndef FDW_PLANNED_SUBQUERY_H
#define FDW_PLANNED_SUBQUERY_H

#include "pg/host/compat.h"

#include "nodes/pathnodes.h"

typedef struct PlannedSubquery {
    Query *query; /* a copy without its WHERE; NULL if the subquery is not of that kind */
    List *quals;  /* of that WHERE */
    Expr *value;  /* its only column */
} PlannedSubquery;

/*
 * The query must read a Parquet table. It may have aggregates, but no clause after WHERE. Any quals
 * other than those of its own WHERE are infallible.
 */
PlannedSubquery planned_subquery_of(PlannerInfo *root, const SubPlan *plan);

/* Returns a copy of the query with these quals, and a column for each of `values`. */
Query *planned_subquery_with(const PlannedSubquery *subquery, List *quals, List *values);

#endif
