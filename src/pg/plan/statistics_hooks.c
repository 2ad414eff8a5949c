#include "pg/plan/statistics_hooks.h"

#include "access/htup_details.h"
#include "catalog/pg_class.h"
#include "catalog/pg_statistic.h"
#include "nodes/nodeFuncs.h"
#include "utils/attoptcache.h"
#include "utils/selfuncs.h"
#include "utils/syscache.h"

#include "pg/estimate/statistics_row.h"
#include "pg/plan/derived_columns.h"
#include "pg/plan/group_keys.h"
#include "pg/plan/profiled_tables.h"

static get_relation_stats_hook_type earlier_relation_hook;
static get_index_stats_hook_type earlier_index_hook;

static Form_pg_statistic fields_of(HeapTuple row) {
    return (Form_pg_statistic)GETSTRUCT(row);
}

static RelOptInfo *rel_of_entry(PlannerInfo *root, const RangeTblEntry *entry) {
    for (int i = 1; i < root->simple_rel_array_size; i++)
        if (root->simple_rte_array[i] == entry)
            return root->simple_rel_array[i];
    return NULL;
}

/*
 * Returns a new row, or NULL. ANALYZE has the larger sample, and is preferred while it is current.
 */
static HeapTuple statistics_of_column(TableProfile *table, AttrNumber attribute) {
    const ColumnProfile *column = table_profile_column(table, attribute);
    HeapTuple row = table->is_analyzed
                        ? SearchSysCacheCopy3(STATRELATTINH, ObjectIdGetDatum(table->relation),
                                              Int16GetDatum(attribute), BoolGetDatum(false))
                        : NULL;
    if (!row && !column->statistics)
        return NULL;
    if (!row)
        row = heap_copytuple(column->statistics);

    /* ANALYZE takes neighbouring rows for independent ones, and so finds too few values. */
    float4 *distinct = &fields_of(row)->stadistinct;
    if (column->sample.row_count > 0 &&
        column->distinct > (*distinct < 0 ? -*distinct * table->rows : *distinct))
        *distinct = (float4)column->distinct;
    if (table->values_in_use[attribute] > 0)
        *distinct = (float4)table->values_in_use[attribute];
    const AttributeOpts *options = get_attribute_options(table->relation, attribute);
    if (options && options->n_distinct != 0)
        *distinct = (float4)options->n_distinct;
    return row;
}

static bool give_row(VariableStatData *variable, HeapTuple row, bool sees_all_rows) {
    if (!row)
        return false;
    variable->statsTuple = row;
    variable->freefunc = heap_freetuple;
    /* The query's privileges on the column were checked before its files were surveyed. */
    variable->acl_ok = sees_all_rows;
    return true;
}

static bool give_count(VariableStatData *variable, double distinct) {
    ColumnStatistics statistics = {exprType(variable->var), .distinct = distinct};
    return distinct > 0 && give_row(variable, statistics_row_of(&statistics), true);
}

static bool give_column_statistics(PlannerInfo *root, RangeTblEntry *entry, AttrNumber attribute,
                                   VariableStatData *variable) {
    if (earlier_relation_hook && earlier_relation_hook(root, entry, attribute, variable))
        return true;
    if (entry->inh || entry->rtekind == RTE_SUBQUERY || entry->rtekind == RTE_CTE) {
        RelOptInfo *rel = rel_of_entry(root, entry);
        return rel && give_count(variable, derived_column_values(root, rel, attribute));
    }
    if (entry->rtekind != RTE_RELATION || entry->relkind != RELKIND_FOREIGN_TABLE)
        return false;
    TableProfile *table = profile_of_rel(rel_of_entry(root, entry));
    return table && list_member_int(table->attributes, attribute) &&
           give_row(variable, statistics_of_column(table, attribute), table->sees_all_rows);
}

static bool give_expression_statistics(PlannerInfo *root, Oid index, AttrNumber position,
                                       VariableStatData *variable) {
    double distinct = OidIsValid(index) ? 0 : group_key_values(variable->rel, variable->var);
    return give_count(variable, distinct) ||
           (earlier_index_hook && earlier_index_hook(root, index, position, variable));
}

void statistics_hooks_install(void) {
    earlier_relation_hook = get_relation_stats_hook;
    get_relation_stats_hook = give_column_statistics;
    earlier_index_hook = get_index_stats_hook;
    get_index_stats_hook = give_expression_statistics;
}
