#include "pg/fdw/foreign_node.h"

uint64 foreign_nodes_begun;

static void begin(ForeignScanState *node, int flags) {
    foreign_nodes_begun++;
    node->fdw_state = chain_begin(&node->ss, NIL, flags);
}

static TupleTableSlot *iterate(ForeignScanState *node) {
    TupleTableSlot *row = chain_next(node->fdw_state);
    return row ? row : ExecClearTuple(node->ss.ss_ScanTupleSlot);
}

static void rescan(ForeignScanState *node) {
    chain_rescan(node->fdw_state);
}

static void end(ForeignScanState *node) {
    chain_end(node->fdw_state);
}

static void explain_node(ForeignScanState *node, ExplainState *explain) {
    chain_explain(node->fdw_state, explain);
}

static Size estimate_shared(ForeignScanState *node, ParallelContext *parallel) {
    return chain_shared_size(node->fdw_state, parallel);
}

static void create_shared(ForeignScanState *node, ParallelContext *parallel, void *memory) {
    chain_share(node->fdw_state, parallel, memory);
}

static void attach_shared(ForeignScanState *node, shm_toc *contents, void *memory) {
    chain_share(node->fdw_state, NULL, memory);
}

static void restart_shared(ForeignScanState *node, ParallelContext *parallel, void *memory) {
    chain_restart_shared(node->fdw_state);
}

static void detach_shared(ForeignScanState *node) {
    chain_detach(node->fdw_state);
}

void foreign_node_set_callbacks(FdwRoutine *routine) {
    routine->BeginForeignScan = begin;
    routine->IterateForeignScan = iterate;
    routine->ReScanForeignScan = rescan;
    routine->EndForeignScan = end;
    routine->ExplainForeignScan = explain_node;
    routine->EstimateDSMForeignScan = estimate_shared;
    routine->InitializeDSMForeignScan = create_shared;
    routine->InitializeWorkerForeignScan = attach_shared;
    routine->ReInitializeDSMForeignScan = restart_shared;
    routine->ShutdownForeignScan = detach_shared;
}

Chain *foreign_node_chain(PlanState *node) {
    const ForeignScanState *scan = (ForeignScanState *)node;
    return IsA(node, ForeignScanState) && scan->fdwroutine->BeginForeignScan == begin
               ? scan->fdw_state
               : NULL;
}
