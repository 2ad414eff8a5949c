#include "pg/fdw/custom_node.h"

#include "pg/fdw/foreign_node.h"

#include "executor/executor.h"
#include "nodes/extensible.h"

#include "pg/child/stand_ins.h"

typedef struct CustomNode {
    CustomScanState base;
    Chain *chain;
} CustomNode;

static void begin(CustomScanState *node, EState *estate, int flags);

static Chain *chain_of(CustomScanState *node) {
    return ((CustomNode *)node)->chain;
}

static OperatorState *find_batch_giver(PlanState *node) {
    bool is_ours =
        IsA(node, CustomScanState) && ((CustomScanState *)node)->methods->BeginCustomScan == begin;
    const Chain *chain = is_ours ? chain_of((CustomScanState *)node) : foreign_node_chain(node);
    return chain ? chain->batch_giver : stand_in_for(node, find_batch_giver);
}

static void begin(CustomScanState *node, EState *estate, int flags) {
    List *children = NIL;
    ListCell *cell;
    foreach (cell, ((CustomScan *)node->ss.ps.plan)->custom_plans) {
        PlanState *child = ExecInitNode(lfirst(cell), estate, flags);
        node->custom_ps = lappend(node->custom_ps, child);
        children = lappend(children, child_plan_begin(child, find_batch_giver));
    }
    ((CustomNode *)node)->chain = chain_begin(&node->ss, children, flags);
}

/* The node has no quals, and is never planned where a row may have to be checked again. */
static TupleTableSlot *execute(CustomScanState *node) {
    ExprContext *evaluation = node->ss.ps.ps_ExprContext;
    ResetExprContext(evaluation);
    MemoryContext caller = MemoryContextSwitchTo(evaluation->ecxt_per_tuple_memory);
    TupleTableSlot *row = evaluation->ecxt_scantuple = chain_next(chain_of(node));
    MemoryContextSwitchTo(caller);
    return row && node->ss.ps.ps_ProjInfo ? ExecProject(node->ss.ps.ps_ProjInfo) : row;
}

static void rescan(CustomScanState *node) {
    ListCell *cell;
    chain_rescan(chain_of(node));
    foreach (cell, node->custom_ps) {
        PlanState *child = lfirst(cell);
        if (node->ss.ps.chgParam)
            UpdateChangedParamSet(child, node->ss.ps.chgParam);
        /* A child whose parameters have changed starts again when it is next read. */
        if (!child->chgParam)
            ExecReScan(child);
    }
}

static void end(CustomScanState *node) {
    ListCell *cell;
    chain_end(chain_of(node));
    foreach (cell, node->custom_ps)
        ExecEndNode(lfirst(cell));
}

static void explain_node(CustomScanState *node, List *ancestors, ExplainState *explain) {
    chain_explain(chain_of(node), explain);
}

static Size estimate_shared(CustomScanState *node, ParallelContext *parallel) {
    return chain_shared_size(chain_of(node), parallel);
}

static void create_shared(CustomScanState *node, ParallelContext *parallel, void *memory) {
    chain_share(chain_of(node), parallel, memory);
}

static void attach_shared(CustomScanState *node, shm_toc *contents, void *memory) {
    chain_share(chain_of(node), NULL, memory);
}

static void restart_shared(CustomScanState *node, ParallelContext *parallel, void *memory) {
    chain_restart_shared(chain_of(node));
}

static void detach_shared(CustomScanState *node) {
    chain_detach(chain_of(node));
}

static Node *create_state(CustomScan *plan) {
    static const CustomExecMethods methods = {"parquet_fdw",
                                              .BeginCustomScan = begin,
                                              .ExecCustomScan = execute,
                                              .EndCustomScan = end,
                                              .ReScanCustomScan = rescan,
                                              .EstimateDSMCustomScan = estimate_shared,
                                              .InitializeDSMCustomScan = create_shared,
                                              .ReInitializeDSMCustomScan = restart_shared,
                                              .InitializeWorkerCustomScan = attach_shared,
                                              .ShutdownCustomScan = detach_shared,
                                              .ExplainCustomScan = explain_node};
    CustomNode *node = palloc0(sizeof *node);
    NodeSetTag(node, T_CustomScanState);
    node->base.methods = &methods;
    return (Node *)node;
}

void custom_node_register(void) {
    static const CustomScanMethods kinds[] = {{JOIN_NODE_NAME, create_state},
                                              {AGGREGATE_NODE_NAME, create_state},
                                              {TOP_N_NODE_NAME, create_state},
                                              {UNNEST_NODE_NAME, create_state}};
    for (int i = 0; i < COUNT_OF(kinds); i++)
        RegisterCustomScanMethods(&kinds[i]);
}
