/*
 * The interface of an operator while its node executes.
 *
 * An operator gives either batches or tuples. Adjacent ones pass batches where they can, and tuples
 * are made once, at the top. Each operator pulls from its own input with open() or next(). The node
 * (fdw/chain.c) calls the methods from stop() on for every operator of its chain, in the order that
 * is noted, so an operator never passes those calls on to its input.
 */
#ifndef FDW_OPERATOR_STATE_H
#define FDW_OPERATOR_STATE_H

#include "pg/operator/operator.h"

#include "access/parallel.h"
#include EXPLAIN_STATE_HEADER

#include "engine/scan/scan_setup.h"
#include "pg/expr/pass.h"

typedef struct OperatorState OperatorState;

/* A join's request to drop early the rows that can find no partner in it. */
typedef struct RunTimeFilter {
    Expr *key; /* about the rows of the operator that gets the request */
    /* Points to where the join puts its filter, before it asks for the first of those rows. */
    const KeyFilter *const *keys;
} RunTimeFilter;

/* An operator has open() or next(). Any other method may be NULL. */
typedef struct OperatorMethods {
    /*
     * Starts a pass, and returns it with its `input->source` ready to be read. With
     * `settles_filters`, every row that comes out has passed every qual. Otherwise some may not
     * have (see OpenFilters), and the consumer or PostgreSQL's recheck must drop them.
     */
    Pass *(*open)(OperatorState *state, bool settles_filters);
    /* Returns the next tuple, or NULL at the end. The first call starts a pass. */
    TupleTableSlot *(*next)(OperatorState *state);

    /*
     * Called by the consumer when the session's time zone has changed. The operator drops its
     * current batch, and goes on after the row that had the index `last_row` in it. Returns
     * false if it cannot, and goes on as it was.
     */
    bool (*follow_time_zone)(OperatorState *state, uint32_t last_row);
    /* Called before the first pass. The operator may apply the filter, pass it on or ignore it. */
    void (*offer_filter)(OperatorState *state, RunTimeFilter filter);
    /* Adds to a figure of EXPLAIN ANALYZE; see operator_count(). */
    void (*count)(OperatorState *state, ScanCounter counter, int64 amount);

    /* These are called from the top down. */
    void (*stop)(OperatorState *state);   /* ends the current pass, if there is one */
    void (*rescan)(OperatorState *state); /* after stop(), when another pass will follow */
    void (*end)(OperatorState *state);    /* after stop(), when none will */

    /* These are called from the bottom up: first every describe(), and then every report(). */
    void (*describe)(OperatorState *state, ExplainState *explain); /* shows what it is to do */
    void (*report)(OperatorState *state, ExplainState *explain);   /* shows its figures */

    /*
     * These serve a parallel plan, and are called from the bottom up. The leader calls every
     * prepare_sharing(), which returns the bytes that the operator needs, before any share().
     */
    Size (*prepare_sharing)(OperatorState *state, ParallelContext *parallel);
    /* The leader fills the shared memory in. A worker, for which `parallel` is NULL, attaches. */
    void (*share)(OperatorState *state, ParallelContext *parallel, void *memory);
    void (*restart_shared)(OperatorState *state); /* in the leader, before another pass */
    void (*detach)(OperatorState *state);         /* the shared memory is about to go */
} OperatorMethods;

/* The first member of each kind's state. */
struct OperatorState {
    const OperatorMethods *methods;
    ScanState *node;
    OperatorState *input;
    /* Set if open() can settle every qual, so that another node may read the batches. */
    BatchLayout *settled_layout;
    bool feeds_our_node; /* the node above is a join or an aggregate of ours */
};

/* Returns the struct of `type` whose `member` is at `pointer`. */
#define OWNER_OF(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))

/*
 * Adds to a counter of EXPLAIN ANALYZE. The operator at the bottom of the chain keeps the counters,
 * and also collects those of the workers.
 */
static inline void operator_count(OperatorState *state, ScanCounter counter, int64 amount) {
    while (!state->methods->count)
        state = state->input;
    state->methods->count(state, counter, amount);
}

#endif
