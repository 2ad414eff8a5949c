/* Makes the range table entry of a subquery that we add to a query. */
#ifndef FDW_SUBQUERY_ENTRY_H
#define FDW_SUBQUERY_ENTRY_H

#include "pg/host/compat.h"

#include "nodes/parsenodes.h"

/* Its columns get the names that they have in the query's target list, where they have one. */
RangeTblEntry *subquery_entry_for(Query *query, const char *alias);

RangeTblRef *reference_to_entry(int index);

#endif
