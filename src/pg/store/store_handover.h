/*
 * Passes a store from planning to the execution that follows at once. The store remembers listings,
 * footers and keys, so without this a query would pay for each of those round trips twice.
 *
 * A plan cannot hold a pointer, since it may be copied, cached or sent to a worker. It holds a
 * ticket instead, and the store waits in a list that is private to store_handover.c. A store has
 * exactly one owner at any time, which is the parent of its memory context:
 *
 *   1. the planner, until store_hand_over();
 *   2. the transaction, while the store waits;
 *   3. whoever presents its ticket to store_take_over(): the executor, or the planner again.
 *
 * A store that nobody takes is destroyed when a scan ends, when it is found to be stale, or at the
 * latest with the transaction. However it goes, it removes itself from the list. A ticket that
 * finds nothing, as in a cached plan or a worker, just gets a new store.
 */
#ifndef FDW_STORE_HANDOVER_H
#define FDW_STORE_HANDOVER_H

#include "pg/store/server_store.h"

/* Gives up the store. Returns its ticket, or 0 when it knew nothing that is worth keeping. */
int store_hand_over(Store *store, Oid relation, Oid reader);

/* Works like store_hand_over(), but lets the store's requests go on. It must be taken over soon. */
int store_hand_over_busy(Store *store, Oid relation, Oid reader);

/* Returns the ticket's store if that is still waiting, or else a new one from store_for_table(). */
Store *store_take_over(int ticket, Oid relation, Oid reader);

/*
 * Destroys all waiting stores. A scan calls this as it ends, because the queries of a function
 * share one statement, and a later one must not see what an earlier one had listed.
 */
void store_discard_handed_over(void);

#endif
