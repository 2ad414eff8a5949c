/*
 * A cutoff lets a scan skip rows that cannot be among the best `limit` by some key. It serves ORDER
 * BY ... LIMIT, and min and max, whose limit is 1. The operators in pg/top_n add cutoffs to a pass
 * before it starts.
 *
 * A key is reduced to a rank, a 64-bit integer that is lower for a better key, whatever the type,
 * the direction and the place of NULLs. Ranks never contradict the keys' order, but unequal keys
 * may share one: a string, for example, is ranked by its first eight bytes.
 *
 * The cutoff keeps the `limit` lowest ranks that have been offered to it. Once it has that many,
 * the highest of them is its bound, which can only fall from then on. A row whose rank is above the
 * bound is beaten by `limit` others, and is dropped. The pruner likewise skips a row group or a
 * page if the best rank that its statistics allow is above the bound.
 *
 * This cannot change an answer, for three reasons. Rows that tie with the bound are kept, so the
 * real sort above sees every row that can qualify, and it alone decides. Only rows that have passed
 * every qual are offered, and each only once. And a row whose key is deferred is always kept.
 *
 * In a parallel scan each process has its own cutoffs. Those of the partitions of a table may share
 * their ranks, since all their rows go to one sort. A pass with several, as for min(a) and
 * max(b), keeps each row that any one of them admits.
 */
#ifndef ENGINE_CUTOFF_H
#define ENGINE_CUTOFF_H

#include "base/buffer.h"
#include "engine/expr/range.h"

typedef enum NullPlacement { NULLS_COME_FIRST, NULLS_COME_LAST, NULLS_ARE_IGNORED } NullPlacement;

typedef struct Cutoff {
    BatchExpr *key;
    bool is_descending;
    NullPlacement nulls;
    size_t limit;
    ByteBuffer *best; /* a max-heap of the `limit` lowest ranks so far */
    bool is_extreme;  /* it serves a min or a max, and not a sort */
} Cutoff;

/* The rank of a row whose key is deferred. It is always kept, and never tightens the bound. */
#define UNKNOWN_RANK INT64_MIN

/* Returns whether `limit` ranks have been offered. */
bool cutoff_has_bound(const Cutoff *cutoff);

/* Returns the highest rank that can still qualify. */
int64_t cutoff_bound(const Cutoff *cutoff);

/* Returns whether rows must be read if this is the lowest rank that they may have. */
bool cutoff_may_admit(const Cutoff *cutoff, int64_t best_rank);

/* Returns the lowest rank that a key in `range` may have. */
int64_t cutoff_best_rank(const Cutoff *cutoff, ValueRange range);

/*
 * The best rank that a file may hold. It outlives a pass, so NULL is noted apart from the values:
 * each pass's quals decide whether a NULL counts.
 */
typedef struct FileRank {
    int64_t of_values;
    bool may_have_null;
} FileRank;

#define UNKNOWN_FILE_RANK ((FileRank){UNKNOWN_RANK, true})

/* Improves `rank` with the key's range in one row group. A FileRank starts as {INT64_MAX}. */
void cutoff_rank_row_group(const Cutoff *cutoff, ValueRange range, FileRank *rank);

int64_t cutoff_rank_of_file(const Cutoff *cutoff, FileRank rank);

void cutoff_rank_rows(const Cutoff *cutoff, Batch *batch, int64_t *ranks);

/*
 * Narrows the batch to the rows that at least one cutoff admits. With `offers`, the rows first
 * tighten the bounds, so they must have passed every qual.
 */
void cutoffs_narrow(Cutoff *cutoffs, int count, Batch *batch, bool offers);

#endif
