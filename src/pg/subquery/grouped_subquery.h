/*
 * Turns a qual with a correlated aggregate into a join with the aggregate's groups. From
 *
 *     WHERE price > (SELECT 2 * avg(s.price) FROM sales s WHERE s.shop = t.shop)
 *
 * it makes
 *
 *     , (SELECT shop, avg(price) FROM sales GROUP BY shop) g
 *     WHERE g.shop = t.shop AND price > 2 * g.avg
 *
 * That computes groups that no outer row asks for, so nothing in it may be able to raise an error.
 * And an outer row without a group is lost, so the qual must be false for an empty input.
 */
#ifndef FDW_GROUPED_SUBQUERY_H
#define FDW_GROUPED_SUBQUERY_H

#include "pg/host/compat.h"

#include "nodes/pathnodes.h"

typedef struct GroupedSubquery {
    Query *groups; /* NULL if the qual cannot be turned */
    List *quals;   /* take the place of the original */
} GroupedSubquery;

/* The new quals refer to the groups as the range table entry at `index`. */
GroupedSubquery grouped_subquery_for(PlannerInfo *root, Node *qual, const SubPlan *plan, int index);

#endif
