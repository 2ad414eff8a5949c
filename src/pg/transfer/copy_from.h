/*
 * Implements COPY FROM for Parquet. The rows are given to PostgreSQL's own COPY in its text format,
 * so defaults, triggers, constraints and partitions work as they always do.
 */
#ifndef FDW_COPY_FROM_H
#define FDW_COPY_FROM_H

#include "pg/host/compat.h"

#include "parser/parse_node.h"

/* `options` are the statement's, without its format. Returns the number of rows. */
uint64 copy_from_parquet(ParseState *state, const CopyStmt *statement, List *options);

#endif
