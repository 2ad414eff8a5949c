#include "pg/store/store_handover.h"

#include "access/xact.h"
#include "lib/ilist.h"
#include "miscadmin.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"

#include "pg/host/host.h"

/* A waiting store is stale once its statement has ended, or after this long. */
#define LONGEST_WAIT_MS 2000

/* This lives in the memory of the store that it describes. */
typedef struct WaitingStore {
    dlist_node link;
    bool is_waiting;
    int ticket;
    Oid relation, reader;
    TimestampTz statement_start, time;
    Store *store;
} WaitingStore;

/* The oldest comes first. The list owns nothing, and is empty between transactions. */
static dlist_head waiting = DLIST_STATIC_INIT(waiting);
static int last_ticket;

static void withdraw(void *argument) {
    WaitingStore *entry = argument;
    if (entry->is_waiting)
        dlist_delete(&entry->link);
    entry->is_waiting = false;
}

static void discard_stale_stores(void) {
    while (!dlist_is_empty(&waiting)) {
        const WaitingStore *oldest = dlist_head_element(WaitingStore, link, &waiting);
        if (oldest->statement_start == GetCurrentStatementStartTimestamp() &&
            !TimestampDifferenceExceeds(oldest->time, GetCurrentTimestamp(), LONGEST_WAIT_MS))
            return;
        arena_destroy(oldest->store->memory.arena);
    }
}

int store_hand_over(Store *store, Oid relation, Oid reader) {
    store_end_all_transfers(store);
    return store_hand_over_busy(store, relation, reader);
}

int store_hand_over_busy(Store *store, Oid relation, Oid reader) {
    Arena *arena = store->memory.arena;
    if (!store_was_used(store) && !store_sought_keys(store)) {
        arena_destroy(arena);
        return 0;
    }
    discard_stale_stores();
    last_ticket = last_ticket % PG_INT32_MAX + 1;
    WaitingStore *entry = ARENA_NEW(arena, WaitingStore, 1);
    arena_on_release(arena, withdraw, entry);
    *entry = (WaitingStore){{0},
                            true,
                            last_ticket,
                            relation,
                            OidIsValid(reader) ? reader : GetUserId(),
                            GetCurrentStatementStartTimestamp(),
                            GetCurrentTimestamp(),
                            store};
    dlist_push_tail(&waiting, &entry->link);
    MemoryContextSetParent(context_of(arena), TopTransactionContext);
    return last_ticket;
}

Store *store_take_over(int ticket, Oid relation, Oid reader) {
    dlist_iter each;
    discard_stale_stores();
    dlist_foreach (each, &waiting) {
        WaitingStore *entry = dlist_container(WaitingStore, link, each.cur);
        if (entry->ticket != ticket || entry->relation != relation ||
            entry->reader != (OidIsValid(reader) ? reader : GetUserId()))
            continue;
        withdraw(entry);
        MemoryContextSetParent(context_of(entry->store->memory.arena), CurrentMemoryContext);
        return entry->store;
    }
    return store_for_table(relation, reader);
}

void store_discard_handed_over(void) {
    while (!dlist_is_empty(&waiting))
        arena_destroy(dlist_head_element(WaitingStore, link, &waiting)->store->memory.arena);
}
