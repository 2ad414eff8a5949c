/* Runs a query as COPY does, with workers if the planner wants them, and hands over each row. */
#ifndef FDW_QUERY_RUNNER_H
#define FDW_QUERY_RUNNER_H

#include "pg/host/compat.h"

#include "executor/tuptable.h"
#include "nodes/parsenodes.h"

typedef struct RowConsumer {
    void (*start)(struct RowConsumer *consumer, TupleDesc descriptor); /* may be NULL */
    void (*take)(struct RowConsumer *consumer, TupleTableSlot *row);
} RowConsumer;

typedef struct Statement {
    RawStmt *parsed;
    const char *text;
} Statement;

/* Fails unless the text is exactly one statement. */
Statement statement_of_text(const char *text);

/* The query sees the active snapshot. Returns the number of rows. */
uint64 run_query(Statement statement, RowConsumer *consumer);

#endif
