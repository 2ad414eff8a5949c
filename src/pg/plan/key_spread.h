/*
 * Estimates how a key's values are spread over the row groups, which decides how many of them a
 * look-up or a top-N can skip. The survey feeds it the row groups that it keeps.
 */
#ifndef FDW_KEY_SPREAD_H
#define FDW_KEY_SPREAD_H

#include "pg/host/compat.h"

#include "nodes/primnodes.h"

#include "engine/pruning/pruning.h"

/* The share of absent values that we expect a Bloom filter to let through. */
#define BLOOM_FALSE_POSITIVES 0.01

/* An expression whose spread over the row groups matters: a sort key, or a column to look up. */
typedef struct SurveyKey {
    Expr *expr;
    Oid sort_operator;
    NullPlacement nulls;
    double limit; /* of ORDER BY ... LIMIT; 0 for a look-up */

    /* The survey fills in the rest. The figures are valid only if `has_kernel` is set. */
    bool has_kernel;
    double share_for_limit;      /* the share of the kept row groups that a top-N has to read */
    int64_t best_rank, bound;    /* the best that it may find, and one that it is likely to reach */
    double row_groups_per_value; /* how many a look-up of one value has to read */
    double row_groups_in_range;  /* how many of them it would be without Bloom filters */
    double rows_per_value;       /* 0 when unknown */
} SurveyKey;

typedef struct KeySpread {
    SurveyKey *key;
    const Cutoff *cutoff;
    ByteBuffer row_groups;
} KeySpread;

KeySpread key_spread_for(SurveyKey *key, const Cutoff *cutoff);

/* Adds the row group that the pruner has under consideration. */
void key_spread_add_row_group(KeySpread *spread, Pruner *pruner, int row_group,
                              double passing_rows);

/* Sets the key's results. Each row group that was added stands for `scale` of the table's. */
void key_spread_finish(KeySpread *spread, double scale);

#endif
