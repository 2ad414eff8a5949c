/*
 * The planner's hooks for relations and for the steps above them. They let us plan what a foreign
 * data wrapper is never asked about, such as a subquery or a partitioned table.
 *
 * The library is loaded when the planner first meets one of our tables. All these hooks are called
 * later than that, so they also serve a connection's first query.
 */
#ifndef FDW_PLANNER_HOOKS_H
#define FDW_PLANNER_HOOKS_H

void planner_hooks_install(void);

#endif
