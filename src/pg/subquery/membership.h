/*
 * Gives other forms to "x IN (SELECT s ...)", where the subquery does not depend on the outer row.
 * That is true if some s equals x. Otherwise it is NULL if there is any s and either it or x is
 * NULL, and else false.
 */
#ifndef FDW_MEMBERSHIP_H
#define FDW_MEMBERSHIP_H

#include "pg/host/compat.h"

#include "nodes/pathnodes.h"

/* NOT IN as an anti join. */
typedef struct Absence {
    Query *members;  /* NULL if the subquery does not lend itself to this */
    Expr *may_match; /* "(x = s) IS NOT FALSE" */
} Absence;

/* The qual refers to the members as the range table entry at `index`. */
Absence membership_as_absence(PlannerInfo *root, const SubPlan *plan, int index);

/* Returns the qual with EXISTS in place of each IN that PostgreSQL would not hash. */
Node *memberships_as_look_ups(PlannerInfo *root, Node *qual);

#endif
