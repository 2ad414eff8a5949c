/*
 * What a join takes from each of its children: it translates the plan's keys and columns for the
 * engine, and passes run-time filters down to the children.
 */
#ifndef FDW_JOIN_SIDES_H
#define FDW_JOIN_SIDES_H

#include "engine/join/join_setup.h"
#include "pg/child/child_plan.h"

typedef struct JoinSides {
    const JoinOperator *plan;
    JoinRules rules;
    ChildPlan *children[2];
    /* For each side, an element for each of the join's columns: the child's column, or NULL. */
    List *origins[2];
    JoinColumn *columns; /* for each column of the join's batches */
} JoinSides;

JoinSides join_sides_of(const JoinOperator *plan, List *children);

/* Returns the index in its child's batches of one of the join's columns. */
int join_sides_child_column(const JoinSides *sides, int column);

/* Returns what JoinSetup.set_columns has for a key. */
int join_sides_set_column(const JoinSides *sides, int key);

/* Starts a pass over one child. */
JoinInput join_sides_open(JoinSides *sides, JoinSide side);

/* Offers one child a filter whose key is about the join's columns, if it has all that it needs. */
void join_sides_offer_to(JoinSides *sides, JoinSide side, RunTimeFilter filter);

/* Passes on a filter of a join further up, to each child where that cannot change the result. */
void join_sides_pass_on(JoinSides *sides, RunTimeFilter filter);

#endif
