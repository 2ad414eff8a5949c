#include "pg/transfer/query_runner.h"

#include "executor/executor.h"
#include "tcop/tcopprot.h"
#include "utils/snapmgr.h"

typedef struct Receiver {
    DestReceiver base;
    RowConsumer *consumer;
    uint64 count;
} Receiver;

Statement statement_of_text(const char *text) {
    List *statements = pg_parse_query(text);
    if (list_length(statements) != 1)
        ereport(ERROR, errcode(ERRCODE_SYNTAX_ERROR), errmsg("the query must be one statement"));
    return (Statement){linitial(statements), text};
}

static bool receive(TupleTableSlot *row, DestReceiver *base) {
    Receiver *receiver = (Receiver *)base;
    receiver->consumer->take(receiver->consumer, row);
    receiver->count++;
    return true;
}

static void ignore_start(DestReceiver *receiver, int operation, TupleDesc descriptor) {
}

static void ignore_end(DestReceiver *receiver) {
}

static Query *analyze(Statement statement) {
    List *queries = analyze_and_rewrite(statement.parsed, statement.text);
    Query *query = list_length(queries) == 1 ? linitial(queries) : NULL;
    if (!query || query->querySource != QSRC_ORIGINAL)
        ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
                errmsg("cannot export a statement that a rule rewrites"));
    if (query->utilityStmt || (query->commandType != CMD_SELECT && !query->returningList))
        ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
                errmsg("the query must be a SELECT, or have a RETURNING clause"));
    return query;
}

uint64 run_query(Statement statement, RowConsumer *consumer) {
    PlannedStmt *plan =
        pg_plan_query(analyze(statement), statement.text, CURSOR_OPT_PARALLEL_OK, NULL);
    Receiver receiver = {{receive, ignore_start, ignore_end, ignore_end, DestCopyOut}, consumer};
    PushCopiedSnapshot(GetActiveSnapshot());
    UpdateActiveSnapshotCommandId();
    QueryDesc *query = CreateQueryDesc(plan, statement.text, GetActiveSnapshot(), InvalidSnapshot,
                                       &receiver.base, NULL, NULL, 0);
    ExecutorStart(query, 0);
    if (consumer->start)
        consumer->start(consumer, query->tupDesc);
    run_to_the_end(query);
    ExecutorFinish(query);
    ExecutorEnd(query);
    FreeQueryDesc(query);
    PopActiveSnapshot();
    return receiver.count;
}
