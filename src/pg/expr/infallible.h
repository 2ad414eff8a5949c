/*
 * Tells which expressions raise no error for any row. Such an expression may be evaluated for rows
 * that the query as written would never have brought to it.
 */
#ifndef FDW_INFALLIBLE_H
#define FDW_INFALLIBLE_H

#include "pg/host/compat.h"

#include "nodes/primnodes.h"

/* The expression may be a list. It must also be free of subqueries, and of their parameters. */
bool is_infallible(Node *expr);

#endif
