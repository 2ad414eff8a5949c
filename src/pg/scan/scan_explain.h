/* Writes a scan's lines in EXPLAIN. docs/reference.md says what each of them means. */
#ifndef FDW_SCAN_EXPLAIN_H
#define FDW_SCAN_EXPLAIN_H

#include "pg/operator/explain.h"
#include "pg/operator/operator.h"
#include "pg/table/file_list.h"
#include "pg/table/table.h"

/*
 * Shows the table and its quals, unless the node gives the table's rows. In that case PostgreSQL
 * shows them itself.
 */
void explain_scanned_table(const ScanOperator *plan, const ScanState *node, ExplainState *explain);

void explain_planned_pruning(const PlannedPruning *planned, ExplainState *explain);
void explain_executed_pruning(const FileList *files, const int64_t *counters,
                              ExplainState *explain);

/* Shows what VERBOSE adds: the columns read, the pruned row groups, and the quals' obstacles. */
void explain_scan_details(const ScanOperator *plan, const Table *table, const ScanState *node,
                          ExplainState *explain);

/* Shows why a join or an aggregate above the table is PostgreSQL's and not ours. */
void explain_refusals(const ScanOperator *plan, bool feeds_our_node, ExplainState *explain);

/* Shows what an execution asked of remote storage, and nothing for local files. */
void explain_requests(const PlannedPruning *planned, const Table *table, const int64_t *counters,
                      ExplainState *explain);

#endif
