/* The executor's callbacks for a Foreign Scan, whose chain of operators reads one table. */
#ifndef FDW_FOREIGN_NODE_H
#define FDW_FOREIGN_NODE_H

#include "pg/fdw/chain.h"

#include "foreign/fdwapi.h"

/* Counts the nodes that this process has started, so that a plan without any is not searched. */
extern uint64 foreign_nodes_begun;

void foreign_node_set_callbacks(FdwRoutine *routine);

/* Returns NULL unless the node is a Foreign Scan of ours. */
Chain *foreign_node_chain(PlanState *node);

#endif
