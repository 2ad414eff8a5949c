#include "pg/transfer/copy_from.h"

#include "access/sysattr.h"
#include "access/table.h"
#include "access/xact.h"
#include "commands/copy.h"
#include "executor/executor.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "optimizer/optimizer.h"
#include "parser/parse_coerce.h"
#include "parser/parse_collate.h"
#include "parser/parse_expr.h"
#include "parser/parse_relation.h"
#include "utils/memutils.h"
#include "utils/rel.h"
#include "utils/rls.h"

#include "pg/catalog/privileges.h"
#include "pg/transfer/client_stream.h"
#include "pg/transfer/file_rows.h"
#include "pg/write/portable_text.h"

typedef struct Lines {
    RowOutput *rows;
    FmgrInfo *outputs;
    MemoryContext context, row_context;
    StringInfoData line; /* its cursor is at what COPY has not taken */
    bool has_ended;
} Lines;

/* COPY passes no argument to its callback. A trigger may run another COPY, so this is restored. */
static Lines *current_lines;

static void append_escaped(StringInfo line, const char *text) {
    for (;;) {
        size_t size = strcspn(text, "\\\t\n\r");
        appendBinaryStringInfo(line, text, (int)size);
        if (!text[size])
            return;
        appendStringInfo(line, "\\%03o", text[size]);
        text += size + 1;
    }
}

static void make_line(Lines *lines) {
    MemoryContext caller = MemoryContextSwitchTo(lines->context);
    const TupleTableSlot *row = row_output_next(lines->rows);
    int count = row ? row->tts_tupleDescriptor->natts : 0;
    lines->has_ended = !row;
    resetStringInfo(&lines->line);
    MemoryContextReset(lines->row_context);
    MemoryContextSwitchTo(lines->row_context);
    for (int i = 0; i < count; i++) {
        if (row->tts_isnull[i])
            appendStringInfoString(&lines->line, "\\N");
        else
            append_escaped(&lines->line, portable_text(&lines->outputs[i], row->tts_values[i]));
        appendStringInfoChar(&lines->line, i + 1 < count ? '\t' : '\n');
    }
    MemoryContextSwitchTo(caller);
}

/* It gives at most one line, so an error about a value comes when COPY has reached its row. */
static int give_bytes(void *to, int fewest, int most) {
    StringInfo line = &current_lines->line;
    if (line->cursor == line->len && !current_lines->has_ended)
        make_line(current_lines);
    int size = Min(most, line->len - line->cursor);
    memcpy(to, line->data + line->cursor, size);
    line->cursor += size;
    return size;
}

static Node *condition_of(ParseState *state, ParseNamespaceItem *table, Node *clause) {
    if (!clause)
        return NULL;
    addNSItemToQuery(state, table, false, true, true);
    Node *condition =
        coerce_to_boolean(state, transformExpr(state, clause, EXPR_KIND_COPY_WHERE), "WHERE");
    assign_expr_collations(state, condition);
    Bitmapset *used = NULL;
    pull_varattnos(condition, 1, &used);
    TupleDesc descriptor = RelationGetDescr(state->p_target_relation);
    for (int i = -1; (i = bms_next_member(used, i)) >= 0;) {
        int attribute = i + FirstLowInvalidHeapAttributeNumber;
        if (attribute <= 0 || TupleDescAttr(descriptor, attribute - 1)->attgenerated)
            ereport(ERROR, errcode(ERRCODE_INVALID_COLUMN_REFERENCE),
                    errmsg("the WHERE clause of COPY can use only ordinary columns"));
    }
    return (Node *)make_ands_implicit((Expr *)eval_const_expressions(NULL, condition));
}

static void check_access(ParseState *state, ParseNamespaceItem *table, List *attributes) {
    RequiredPrivileges *required = PRIVILEGES_OF_ITEM(table);
    ListCell *cell;
    required->requiredPerms = ACL_INSERT;
    foreach (cell, attributes)
        required->insertedCols = bms_add_member(
            required->insertedCols, lfirst_int(cell) - FirstLowInvalidHeapAttributeNumber);
    check_table_privileges(state);
    if (check_enable_rls(table->p_rte->relid, InvalidOid, false) == RLS_ENABLED)
        ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
                errmsg("COPY FROM not supported with row-level security"),
                errhint("Use INSERT statements instead."));
    if (!state->p_target_relation->rd_islocaltemp)
        PreventCommandIfReadOnly("COPY FROM");
    PreventCommandIfParallelMode("COPY FROM");
}

static Lines open_lines(Relation relation, List *attributes, const char *path, bool is_literal,
                        const CommandOptions *options) {
    TupleDesc descriptor = CreateTemplateTupleDesc(list_length(attributes));
    Lines lines = {.outputs = palloc(descriptor->natts * sizeof(FmgrInfo)),
                   .context = CurrentMemoryContext,
                   .row_context = AllocSetContextCreate(CurrentMemoryContext, "parquet_fdw row",
                                                        ALLOCSET_DEFAULT_SIZES)};
    for (int i = 0; i < descriptor->natts; i++) {
        TupleDescCopyEntry(descriptor, (AttrNumber)(i + 1), RelationGetDescr(relation),
                           (AttrNumber)list_nth_int(attributes, i));
        lines.outputs[i] = output_function_of(TupleDescAttr(descriptor, i)->atttypid);
    }
    initStringInfo(&lines.line);
    lines.rows = file_rows_open(path, is_literal,
                                options->server ? require_server(options->server) : InvalidOid,
                                descriptor, options->match_by);
    return lines;
}

static uint64 run_copy(ParseState *state, const CopyStmt *statement, Node *condition,
                       Lines *lines) {
    List *options = list_make1(
        makeDefElem("encoding", (Node *)makeString(pstrdup(GetDatabaseEncodingName())), -1));
    CopyFromState copy = BeginCopyFrom(state, state->p_target_relation, condition, NULL, false,
                                       give_bytes, statement->attlist, options);
    Lines *outer = current_lines;
    volatile uint64 count = 0;
    current_lines = lines;
    PG_TRY();
    { count = CopyFrom(copy); }
    PG_FINALLY();
    { current_lines = outer; }
    PG_END_TRY();
    EndCopyFrom(copy);
    return count;
}

uint64 copy_from_parquet(ParseState *state, const CopyStmt *statement, List *definitions) {
    CommandOptions options = command_options_from(COMMAND_COPY_FROM, definitions);
    if (statement->filename)
        require_filename_privilege(statement->filename, "COPY from a file");
    Relation relation = state->p_target_relation =
        table_openrv(statement->relation, RowExclusiveLock);
    ParseNamespaceItem *table =
        addRangeTableEntryForRelation(state, relation, RowExclusiveLock, NULL, false, false);
    Node *condition = condition_of(state, table, statement->whereClause);
    List *attributes = CopyGetAttnums(RelationGetDescr(relation), relation, statement->attlist);
    check_access(state, table, attributes);

    MemoryContext context = AllocSetContextCreate(CurrentMemoryContext, "parquet_fdw COPY",
                                                  ALLOCSET_DEFAULT_SIZES),
                  caller = MemoryContextSwitchTo(context);
    File received = statement->filename ? 0 : receive_from_client();
    Lines lines =
        open_lines(relation, attributes, received ? FilePathName(received) : statement->filename,
                   received != 0, &options);
    uint64 count = run_copy(state, statement, condition, &lines);
    MemoryContextSwitchTo(caller);
    MemoryContextDelete(context);
    if (received)
        FileClose(received);
    table_close(relation, NoLock);
    return count;
}
