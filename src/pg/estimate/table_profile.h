/*
 * Gives one table of one query the profiles of its columns. Each is made when it is first asked
 * for, unless the cache has it, so a query pays only for the columns that its estimates turn on.
 *
 * Pages are sampled only in local files without encryption, and only for a query that may see all
 * the table's rows. Elsewhere a profile rests on the footers alone.
 */
#ifndef FDW_TABLE_PROFILE_H
#define FDW_TABLE_PROFILE_H

#include "pg/host/compat.h"

#include "nodes/pathnodes.h"

#include "pg/estimate/column_profile.h"

typedef struct TableProfile {
    PlannerInfo *root;
    RelOptInfo *rel;
    Oid relation;
    List *attributes; /* those that the query uses, and whose privileges have been checked */
    const SurveyedFiles *files;
    List *numeric_fits; /* see table_fit_numerics() */
    int *ticket;        /* of the survey's store, which is borrowed and handed over again */

    /* table_profile_start() sets the rest. */
    double rows;
    bool sees_all_rows; /* row security hides none */
    bool may_sample;
    bool is_analyzed; /* ANALYZE has counted about as many rows as there are now */
    const ColumnProfile **columns;
    double *
        values_in_use; /* for each attribute, a count that this query's joins are to assume; or 0 */
} TableProfile;

/* Call this while the relation's `tuples` is still ANALYZE's count. It reads nothing. */
void table_profile_start(TableProfile *table);

/* Never returns NULL. The profile is blank if nothing could be learned. */
const ColumnProfile *table_profile_column(TableProfile *table, AttrNumber attribute);

#endif
