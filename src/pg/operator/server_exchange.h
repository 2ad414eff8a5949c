/*
 * The server's implementation of the engine's Exchange; see engine/exchange/exchange.h. An
 * aggregate or a join owns one for as long as its node lasts.
 *
 * In a parallel plan, the node's fixed shared memory holds only a Barrier, a SharedFileSet and the
 * board, so that a plan with many nodes stays small. Everything else is allocated from the query's
 * dynamic shared area when it is needed, and freed by the last process to leave. Outside a parallel
 * plan nothing waits, memory is the process's own, and the file is an ordinary temporary one.
 */
#ifndef FDW_SERVER_EXCHANGE_H
#define FDW_SERVER_EXCHANGE_H

#include "pg/host/compat.h"

#include "access/parallel.h"
#include "nodes/execnodes.h"

#include "engine/exchange/exchange.h"

typedef struct ServerExchange ServerExchange;

/*
 * `board_size` is given `context` and the number of processes, and returns the board's bytes. It is
 * NULL for an exchange that is never shared, and serves only as a temporary file.
 */
ServerExchange *exchange_create(size_t (*board_size)(const void *context, int processes),
                                const void *context);

/* These four serve the methods of the same purpose in operator_state.h. */
Size exchange_shared_size(const ServerExchange *exchange, const ParallelContext *parallel);
void exchange_share(ServerExchange *exchange, ParallelContext *parallel, void *memory,
                    EState *estate);
void exchange_restart_shared(ServerExchange *exchange);
void exchange_detach(ServerExchange *exchange);

/* Returns the exchange for a pass. `arena` must last until exchange_end_pass(). */
Exchange *exchange_begin_pass(ServerExchange *exchange, Arena *arena);

/*
 * Leaves the pass if the engine has not, and closes the files. Returns how many bytes this process
 * has written to its file.
 */
int64 exchange_end_pass(ServerExchange *exchange);

#endif
