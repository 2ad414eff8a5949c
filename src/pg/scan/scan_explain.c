#include "pg/scan/scan_explain.h"

#include "optimizer/clauses.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "engine/scan/scan_setup.h"

void explain_scanned_table(const ScanOperator *plan, const ScanState *node, ExplainState *explain) {
    if (((Scan *)node->ps.plan)->scanrelid > 0)
        return;
    ExplainPropertyText("Relation", quote_identifier(get_rel_name(plan->relation)), explain);
    explain_quals("Filter", plan->quals, node, explain);
}

static void explain_pruned(const char *label, int64 total, int64 pruned, ExplainState *explain) {
    if (explain->format == EXPLAIN_FORMAT_TEXT) {
        ExplainPropertyText(
            label, psprintf("total=" INT64_FORMAT " pruned=" INT64_FORMAT, total, pruned), explain);
        return;
    }
    ExplainPropertyInteger(psprintf("%s Total", label), NULL, total, explain);
    ExplainPropertyInteger(psprintf("%s Pruned", label), NULL, pruned, explain);
}

void explain_planned_pruning(const PlannedPruning *planned, ExplainState *explain) {
    explain_pruned("Files", planned->files, planned->files_pruned, explain);
    explain_pruned("Row Groups", planned->row_groups, planned->row_groups_pruned, explain);
    explain_count("Directories Pruned", planned->directories_pruned, explain);
    if (planned->files_sampled > 0)
        ExplainPropertyText(
            "Sampled", psprintf("row groups are those of %d sampled files", planned->files_sampled),
            explain);
    if (planned->listing_is_partial)
        ExplainPropertyText("Listing", "files are those of a sample of the directories", explain);
}

void explain_executed_pruning(const FileList *files, const int64_t *counters,
                              ExplainState *explain) {
    explain_pruned("Files", counters[COUNT_FILES] + files->files_pruned,
                   counters[COUNT_FILES_PRUNED] + files->files_pruned, explain);
    explain_pruned("Row Groups", counters[COUNT_ROW_GROUPS], counters[COUNT_ROW_GROUPS_PRUNED],
                   explain);
    explain_count("Directories Pruned", files->directories_pruned, explain);
    explain_count("Invalid Files Skipped", counters[COUNT_INVALID_FILES], explain);
    explain_count("Values That Did Not Fit", counters[COUNT_MISFITS], explain);
    explain_count("Groups Pruned by Bloom Filter", counters[COUNT_PRUNED_BY_BLOOM], explain);
    explain_count("Groups Pruned by Page Index", counters[COUNT_PRUNED_BY_PAGE_INDEX], explain);
    explain_count("Groups Pruned by Top-N", counters[COUNT_PRUNED_BY_CUTOFF], explain);
    explain_count("Groups Skipped by Dictionary", counters[COUNT_ROW_GROUPS_WITHOUT_ENTRY],
                  explain);
    explain_count("Rows Skipped by Page Index", counters[COUNT_ROWS_SKIPPED_BY_INDEX], explain);
    explain_count("Deleted Rows Skipped", counters[COUNT_ROWS_DELETED], explain);
    explain_count("Rows Removed by Vector Filter", counters[COUNT_ROWS_FILTERED], explain);
    explain_count("Rows Removed by Run-Time Filter", counters[COUNT_ROWS_WITHOUT_PARTNER], explain);
    explain_count("Rows Removed by Top-N", counters[COUNT_ROWS_CUT_OFF], explain);
    if (explain->verbose)
        explain_count("Values Computed Row by Row", counters[COUNT_VALUES_BY_HOST], explain);
    explain_count("Groups Exchanged", counters[COUNT_GROUPS_EXCHANGED], explain);
    explain_count("Bytes Spilled", counters[COUNT_BYTES_SPILLED], explain);
    ExplainPropertyInteger("Pages Skipped", NULL, counters[COUNT_PAGES_SKIPPED], explain);
    ExplainPropertyInteger("Bytes Read", NULL, counters[COUNT_BYTES_READ], explain);
}

void explain_requests(const PlannedPruning *planned, const Table *table, const int64_t *counters,
                      ExplainState *explain) {
    if (counters[COUNT_REQUESTS] == 0 && !store_was_used(table->store))
        return;
    ExplainPropertyInteger("Requests", NULL, counters[COUNT_REQUESTS], explain);
    explain_count("Retries", counters[COUNT_RETRIES], explain);
    explain_count("Planning Requests", planned->requests, explain);
    if (explain->timing)
        ExplainPropertyFloat("Wait Time", "ms", (double)counters[COUNT_WAIT_MICROS] / 1000, 3,
                             explain);
}

void explain_scan_details(const ScanOperator *plan, const Table *table, const ScanState *node,
                          ExplainState *explain) {
    List *columns = NIL, *obstacles = NIL;
    for (int i = 0; i < table->layout.output_count; i++)
        columns = lappend(columns, (void *)quote_identifier(table->columns[i].name));
    if (columns || explain->format != EXPLAIN_FORMAT_TEXT)
        ExplainPropertyList("Columns Read", columns, explain);

    const char *pruned = plan->planned.pruned_indexes;
    if (*pruned)
        ExplainPropertyText(explain->analyze ? "Groups Pruned in Planning" : "Pruned Row Groups",
                            pruned, explain);

    for (int i = 0; i < list_length(plan->quals); i++) {
        Node *qual = list_nth(plan->quals, i);
        const char *obstacle = strVal(list_nth(plan->obstacles, i));
        if (*obstacle)
            obstacles = lappend(
                obstacles,
                psprintf("%s: %s",
                         contain_subplans(qual) ? "a qual" : explain_deparse(qual, node, explain),
                         obstacle));
    }
    explain_remarks("Cannot Prune", obstacles, explain);
}

void explain_refusals(const ScanOperator *plan, bool feeds_our_node, ExplainState *explain) {
    List *reasons = NIL;
    ListCell *cell;
    foreach (cell, plan->refusals)
        if (*strVal(lfirst(cell)))
            reasons = lappend(reasons, strVal(lfirst(cell)));
    if (plan->refusals && !reasons && !feeds_our_node)
        reasons = list_make1("the join, since the planner expects that to be quicker");
    if (reasons)
        explain_remarks("Left to PostgreSQL", reasons, explain);
}
