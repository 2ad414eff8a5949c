#include "pg/plan/sorted_plan.h"

#include <math.h>

#include "foreign/foreign.h"
#include "nodes/makefuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/paths.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "pg/catalog/options.h"
#include "pg/host/settings.h"
#include "pg/plan/table_planning.h"
#include "pg/scan/merge_operator.h"
#include "pg/table/row_order.h"

/*
 * Returns the pathkey for a column's ascending order, or NULL if the query does not mention it.
 */
static PathKey *pathkey_of(PlannerInfo *root, RelOptInfo *rel, Oid relation, AttrNumber attribute) {
    Oid type, collation;
    int32 typmod;
    get_atttypetypmodcoll(relation, attribute, &type, &typmod, &collation);
    Oid less = lookup_type_cache(type, TYPECACHE_LT_OPR)->lt_opr;
    List *found = existing_pathkey(
        root, (Expr *)makeVar((int)rel->relid, attribute, type, typmod, collation, 0), less,
        rel->relids);
    return found ? linitial(found) : NULL;
}

SortedOrder sorted_order_of(PlannerInfo *root, RelOptInfo *rel) {
    const TablePlanning *planning = rel->fdw_private;
    TableOptions options = table_options_from(GetForeignTable(planning->relation)->options);
    /* A value that is read as NULL is out of order. */
    List *attributes = options.sorted && options.on_error != ON_ERROR_NULL
                           ? sorted_attributes(planning->relation, options.sorted)
                           : NIL,
         *pathkeys = NIL, *prefix_lengths = NIL;
    double merged_files = options.files_in_order ? 1 : Max(planning->survey.files, 1);
    if (merged_files > 1 && !settings.enable_multifile_merge)
        return (SortedOrder){0};

    for (int i = 0; i < list_length(attributes); i++) {
        PathKey *key =
            pathkey_of(root, rel, planning->relation, (AttrNumber)list_nth_int(attributes, i));
        if (!key)
            break;
        /* A column that the query fixes to one value is no part of a pathkey list. */
        if (EC_MUST_BE_REDUNDANT(key->pk_eclass) || list_member_ptr(pathkeys, key))
            continue;
        pathkeys = lappend(pathkeys, key);
        prefix_lengths = lappend_int(prefix_lengths, i + 1);
    }
    pathkeys = truncate_useless_pathkeys(root, rel, pathkeys);
    if (!pathkeys)
        return (SortedOrder){0};

    bool sorts_itself = merged_files > most_merged_files(&options);
    double comparisons = 1 + log2(sorts_itself ? Max(rel->rows, 2) : merged_files);
    return (SortedOrder){
        pathkeys,
        list_truncate(attributes, list_nth_int(prefix_lengths, list_length(pathkeys) - 1)),
        (sorts_itself ? 2 : 1) * cpu_operator_cost * comparisons * rel->rows};
}
