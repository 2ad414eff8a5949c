#include "pg/subquery/subquery_entry.h"

#include "nodes/makefuncs.h"

RangeTblEntry *subquery_entry_for(Query *query, const char *alias) {
    RangeTblEntry *entry = makeNode(RangeTblEntry);
    List *names = NIL;
    ListCell *cell;
    foreach (cell, query->targetList) {
        const TargetEntry *column = lfirst(cell);
        if (!column->resjunk)
            names =
                lappend(names, makeString(pstrdup(column->resname ? column->resname : "value")));
    }
    entry->rtekind = RTE_SUBQUERY;
    entry->subquery = query;
    entry->eref = makeAlias(alias, names);
    entry->inFromCl = true;
    return entry;
}

RangeTblRef *reference_to_entry(int index) {
    RangeTblRef *reference = makeNode(RangeTblRef);
    reference->rtindex = index;
    return reference;
}
