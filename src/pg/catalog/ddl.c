#include "pg/catalog/ddl.h"

#include "commands/defrem.h"
#include "executor/spi.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

char *comma_separated(const char *prefix, List *items) {
    StringInfoData text;
    ListCell *cell;
    initStringInfo(&text);
    foreach (cell, items)
        appendStringInfo(&text, "%s%s%s", text.len ? ", " : "", prefix, (char *)lfirst(cell));
    return text.data;
}

char *quoted_names(List *names) {
    List *quoted = NIL;
    ListCell *cell;
    foreach (cell, names)
        quoted = lappend(quoted, (void *)quote_identifier(lfirst(cell)));
    return comma_separated("", quoted);
}

char *quoted_relation_name(Oid relation) {
    return quote_qualified_identifier(get_namespace_name(get_rel_namespace(relation)),
                                      get_rel_name(relation));
}

char *create_table_statement(const char *name, List *columns, const char *server, List *options) {
    List *settings = NIL;
    ListCell *cell;
    foreach (cell, options)
        settings = lappend(settings,
                           psprintf("%s %s", quote_identifier(lfirst_node(DefElem, cell)->defname),
                                    quote_literal_cstr(defGetString(lfirst(cell)))));
    return psprintf("CREATE FOREIGN TABLE %s (%s) SERVER %s OPTIONS (%s)", name,
                    comma_separated("", columns), quote_identifier(server),
                    comma_separated("", settings));
}

/*
 * Throws the current error again without its context. SPI quotes the statement there, and a URL in
 * the statement may hold a password.
 */
static _Noreturn void rethrow_without_statement(MemoryContext context) {
    MemoryContextSwitchTo(context);
    ErrorData *error = CopyErrorData();
    FlushErrorState();
    error->context = error->internalquery = NULL;
    error->internalpos = 0;
    ReThrowError(error);
}

void run_statement(const char *statement) {
    MemoryContext caller = CurrentMemoryContext;
    SPI_connect();
    PG_TRY();
    {
        if (SPI_execute(statement, false, 0) != SPI_OK_UTILITY)
            elog(ERROR, "could not run a statement that defines a table");
    }
    PG_CATCH();
    { rethrow_without_statement(caller); }
    PG_END_TRY();
    SPI_finish();
}
