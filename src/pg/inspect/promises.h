/*
 * Lists what a foreign table's definition promises of each row: NOT NULL, CHECK constraints and
 * partition bounds. The planner relies on these, and nothing checks them as rows are read.
 */
#ifndef FDW_PROMISES_H
#define FDW_PROMISES_H

#include "pg/host/compat.h"

#include "nodes/execnodes.h"

typedef struct Promise {
    const char *name;  /* completes "breaks ..." */
    ExprState *check;  /* for ExecCheck(), over the scan tuple; NULL for one that is checked in C */
    int64 broken_rows; /* in the current file */
    int64 first_row;   /* the number of the first of those */
} Promise;

Promise *promise_named(const char *name);

/* Returns a list of Promise. Constraints that are NOT VALID or NOT ENFORCED promise nothing. */
List *promises_of(Oid relation, EState *estate);

#endif
