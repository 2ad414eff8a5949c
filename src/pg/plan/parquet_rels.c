#include "pg/plan/parquet_rels.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "pg/plan/scan_plan.h"

bool is_our_routine(const FdwRoutine *routine) {
    return routine && routine->GetForeignRelSize == scan_plan_estimate;
}

bool is_our_foreign_rel(const RelOptInfo *rel) {
    return is_our_routine(rel->fdwroutine);
}

TablePlanning *planning_of(const RelOptInfo *rel) {
    TablePlanning *planning =
        IS_SIMPLE_REL(rel) && is_our_foreign_rel(rel) ? rel->fdw_private : NULL;
    return planning && OidIsValid(planning->relation) ? planning : NULL;
}

PlannerInfo *subroot_of_cte(const PlannerInfo *root, const RangeTblEntry *entry) {
    if (entry->rtekind != RTE_CTE || entry->self_reference)
        return NULL;
    for (Index level = 0; root && level < entry->ctelevelsup; level++)
        root = root->parent_root;
    for (int i = 0; root && i < list_length(root->cte_plan_ids); i++) {
        int id = list_nth_int(root->cte_plan_ids, i);
        if (id > 0 && strcmp(list_nth_node(CommonTableExpr, root->parse->cteList, i)->ctename,
                             entry->ctename) == 0)
            return list_nth(root->glob->subroots, id - 1);
    }
    return NULL;
}

/* The planner has no relation for some entries of the range table, such as those of outer joins. */
static TablePlanning *first_in_simple_rel(const PlannerInfo *root, int index) {
    const RelOptInfo *rel = root->simple_rel_array[index];
    if (!rel)
        return NULL;
    const PlannerInfo *below =
        rel->subroot ? rel->subroot : subroot_of_cte(root, root->simple_rte_array[index]);
    return below ? first_parquet_table_in_query(below) : planning_of(rel);
}

TablePlanning *first_parquet_table_in_query(const PlannerInfo *root) {
    TablePlanning *found = NULL;
    check_stack_depth();
    for (int i = 1; !found && i < root->simple_rel_array_size; i++)
        found = first_in_simple_rel(root, i);
    return found;
}

static TablePlanning *first_in_partitions(const PlannerInfo *root, int parent) {
    TablePlanning *found = NULL;
    for (int i = 1; !found && i < root->simple_rel_array_size; i++) {
        const RelOptInfo *rel = root->simple_rel_array[i];
        if (rel && bms_is_member(parent, rel->top_parent_relids))
            found = first_in_simple_rel(root, i);
    }
    return found;
}

TablePlanning *first_parquet_table(PlannerInfo *root, const RelOptInfo *rel) {
    TablePlanning *found = NULL;
    for (int i = -1; !found && (i = bms_next_member(rel->relids, i)) >= 0;)
        found = root->simple_rte_array[i]->inh ? first_in_partitions(root, i)
                                               : first_in_simple_rel(root, i);
    return found;
}

void note_refusal(TablePlanning *planning, const char *reason) {
    ListCell *cell;
    foreach (cell, planning->refusals)
        if (strcmp(strVal(lfirst(cell)), reason) == 0)
            return;
    /* The genetic join search frees the current context after each order that it tries. */
    MemoryContext caller = MemoryContextSwitchTo(GetMemoryChunkContext(planning));
    planning->refusals = lappend(planning->refusals, makeString(pstrdup(reason)));
    MemoryContextSwitchTo(caller);
}
