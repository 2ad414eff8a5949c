/*
 * The bound that the best rows so far set for the rest, as in ORDER BY ... LIMIT, min and max.
 *
 * Keys are compared as 64-bit ranks, lowest first. Unequal keys may share a rank, and rows that
 * tie with the bound are kept, so the real sort above always sees every row that can qualify.
 */
#ifndef ENGINE_CUTOFF_H
#define ENGINE_CUTOFF_H

#include "engine/range.h"

typedef enum NullPlacement { NULLS_COME_FIRST, NULLS_COME_LAST, NULLS_ARE_IGNORED } NullPlacement;

typedef struct Cutoff {
    BatchExpr *key;
    bool is_descending;
    NullPlacement nulls;
    size_t limit;
    ByteBuffer best; /* a max-heap of the lowest ranks */
} Cutoff;

/* The rank of a row whose key is deferred. It is always kept, and never tightens the bound. */
#define UNKNOWN_RANK INT64_MIN

/* The highest rank that can still qualify. */
int64_t cutoff_bound(const Cutoff *cutoff);

/* The lowest rank that a key in `range` may have. */
int64_t cutoff_best_rank(const Cutoff *cutoff, ValueRange range);

void cutoff_rank_rows(const Cutoff *cutoff, Batch *batch, int64_t *ranks);

/* Keeps the rows that some cutoff admits, having first offered them all if `offers` is set. */
void cutoffs_narrow(Cutoff *cutoffs, int count, Batch *batch, bool offers);

#endif
