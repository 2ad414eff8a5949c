#include "pg/transfer/copy_hook.h"

#include "pg/transfer/export.h"

#include "access/table.h"
#include "access/xact.h"
#include "commands/copy.h"
#include "commands/defrem.h"
#include "nodes/makefuncs.h"
#include "tcop/utility.h"
#include "utils/rel.h"

#include "pg/catalog/ddl.h"
#include "pg/transfer/client_stream.h"
#include "pg/transfer/copy_from.h"

static ProcessUtility_hook_type earlier_hook;

static bool asks_for_parquet(const Node *statement) {
    ListCell *cell;
    foreach (cell, IsA(statement, CopyStmt) ? ((const CopyStmt *)statement)->options : NIL) {
        DefElem *option = lfirst(cell);
        if (strcmp(option->defname, "format") == 0 && option->arg &&
            strcmp(defGetString(option), "parquet") == 0)
            return true;
    }
    return false;
}

/* An option without a value is true, and one may be a list of columns in parentheses. */
static char *text_of_option(DefElem *option) {
    List *names = NIL;
    ListCell *cell;
    if (!option->arg || !IsA(option->arg, List))
        return option->arg ? defGetString(option) : "true";
    foreach (cell, (List *)option->arg)
        names = lappend(names, strVal(lfirst(cell)));
    return quoted_names(names);
}

static List *definitions_of(ParseState *state, const CopyStmt *statement) {
    List *definitions = NIL, *names = NIL;
    ListCell *cell;
    foreach (cell, statement->options) {
        DefElem *option = lfirst(cell);
        if (list_member(names, makeString(option->defname)))
            ereport(ERROR, errcode(ERRCODE_SYNTAX_ERROR),
                    errmsg("conflicting or redundant options"),
                    parser_errposition(state, option->location));
        names = lappend(names, makeString(option->defname));
        if (strcmp(option->defname, "format") != 0)
            definitions =
                lappend(definitions, makeDefElem(option->defname,
                                                 (Node *)makeString(text_of_option(option)), -1));
    }
    return definitions;
}

/*
 * A SELECT brings the checks of privileges and of row security. As in any COPY, the tables that
 * inherit from this one are left out, but its partitions are not.
 */
static Statement select_from(const CopyStmt *statement, Oid *relation_id) {
    Relation relation = table_openrv(statement->relation, AccessShareLock);
    TupleDesc descriptor = RelationGetDescr(relation);
    List *columns = NIL;
    ListCell *cell;
    foreach (cell, CopyGetAttnums(descriptor, relation, statement->attlist))
        columns =
            lappend(columns, NameStr(TupleDescAttr(descriptor, lfirst_int(cell) - 1)->attname));
    *relation_id = RelationGetRelid(relation);
    char *text = psprintf("SELECT %s FROM %s%s", quoted_names(columns),
                          relation->rd_rel->relkind == RELKIND_PARTITIONED_TABLE ? "" : "ONLY ",
                          quoted_relation_name(*relation_id));
    table_close(relation, NoLock);
    return statement_of_text(text);
}

static uint64 copy_to_parquet(const PlannedStmt *planned, const CopyStmt *statement,
                              const char *text, List *definitions) {
    Export export = {.options = command_options_from(COMMAND_EXPORT, definitions)};
    RawStmt query = {T_RawStmt, statement->query, planned->stmt_location, planned->stmt_len};
    export.query =
        statement->relation ? select_from(statement, &export.relation) : (Statement){&query, text};
    if (statement->filename) {
        draft_set_release(export_to_path(&export, statement->filename));
    } else {
        Sink client = client_sink();
        export_to_stream(&export, &client);
        client_sink_finish();
    }
    return export.row_count;
}

static void process_utility(PlannedStmt *planned, const char *text, bool is_read_only,
                            ProcessUtilityContext context, ParamListInfo parameters,
                            QueryEnvironment *environment, DestReceiver *receiver,
                            QueryCompletion *completion) {
    if (!asks_for_parquet(planned->utilityStmt)) {
        (earlier_hook ? earlier_hook : standard_ProcessUtility)(
            planned, text, is_read_only, context, parameters, environment, receiver, completion);
        return;
    }
    const CopyStmt *statement = copyObject((CopyStmt *)planned->utilityStmt);
    if (statement->is_program)
        ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
                errmsg("COPY with a PROGRAM does not support the format parquet"));
    ParseState *state = make_parsestate(NULL);
    state->p_sourcetext = text;
    state->p_queryEnv = environment;
    List *definitions = definitions_of(state, statement);
    uint64 count = statement->is_from ? copy_from_parquet(state, statement, definitions)
                                      : copy_to_parquet(planned, statement, text, definitions);
    if (completion)
        SetQueryCompletion(completion, CMDTAG_COPY, count);
    CommandCounterIncrement();
}

void copy_hook_install(void) {
    earlier_hook = ProcessUtility_hook;
    ProcessUtility_hook = process_utility;
}
