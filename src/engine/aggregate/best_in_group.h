/*
 * Drops the rows that cannot be among the first few of their group, in some order. That serves
 * DISTINCT ON, and a limit on row_number() or rank(). What is left is given in no order, and may be
 * more than is needed, so a real sort above it still decides.
 *
 * Rows are compared by the ranks of top_n/cutoff.h, and each group has a bound as a cutoff does. A
 * row within its group's bound is kept in a buffer. Bounds fall as better rows come, so the buffer
 * is thinned out from time to time, and at the end.
 *
 * If that frees too little, the buffer is spilled by the hash of the group, and each partition is
 * later treated in the same way. Where a few groups have too many ties for that to help, their rows
 * are given early. Each process works alone.
 */
#ifndef ENGINE_BEST_IN_GROUP_H
#define ENGINE_BEST_IN_GROUP_H

#include "engine/aggregate/intake.h"
#include "engine/batch/batch_source.h"
#include "engine/exchange/exchange.h"
#include "engine/rows/row_capture.h"
#include "engine/top_n/cutoff.h"

typedef struct BestSetup {
    BatchSource *input;
    RowCapture columns; /* of the rows that are given */
    BatchExpr **keys;   /* of a group; each is an EXPR_SETTLED node */
    int key_count;
    SpecialKey special_key;

    const Cutoff *order; /* only ranks rows; if it is NULL, any `limit` rows of a group will do */
    size_t limit;
    bool counts_ties_once; /* as dense_rank() does */

    size_t memory_limit;
    Exchange *exchange;
    int64_t *rows_removed; /* a counter */
} BestSetup;

/* The source's batch is a StoredBatch. */
BatchSource *best_in_group_create(const BestSetup *setup, Arena *arena);

#endif
