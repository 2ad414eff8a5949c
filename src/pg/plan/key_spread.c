#include "pg/plan/key_spread.h"

#include "engine/pruning/estimate.h"
#include "pg/host/host.h"

#define MOST_PROBES 32

typedef struct RowGroupSpread {
    int64_t best, worst; /* the ranks of the ends of the key's range */
    double rows, passing_rows, distinct_values;
    bool has_bloom_filter;
} RowGroupSpread;

KeySpread key_spread_for(SurveyKey *key, const Cutoff *cutoff) {
    return (KeySpread){key, cutoff, buffer_in(arena_of(CurrentMemoryContext))};
}

void key_spread_add_row_group(KeySpread *spread, Pruner *pruner, int row_group,
                              double passing_rows) {
    const BatchExpr *key = spread->cutoff->key;
    ValueRange range = pruner_range(pruner, key), ordinary = range;
    ordinary.may_be_null = ordinary.may_be_nan = false;
    Cutoff reversed = *spread->cutoff;
    reversed.is_descending = !reversed.is_descending;

    const ColumnBinding *binding =
        key->kind == EXPR_COLUMN ? pruner->batch->columns[key->column].binding : NULL;
    bool has_bloom =
        binding && binding->kind == BOUND_TO_LEAF && pruner->use_statistics &&
        chunk_of(file_batch_chunk(pruner->batch, row_group, binding->node))->bloom_filter.offset >
            0;
    /* Reversing the order complements every rank, so the worst is ~(the best in reverse). */
    *BUFFER_PUSH(&spread->row_groups, RowGroupSpread) = (RowGroupSpread){
        cutoff_best_rank(spread->cutoff, spread->key->limit > 0 ? range : ordinary),
        ~cutoff_best_rank(&reversed, ordinary),
        (double)pruner->batch->footer->row_groups[row_group].row_count,
        passing_rows,
        binding ? estimate_distinct_values(pruner, row_group, key->column).likely : 0,
        has_bloom};
}

static int order_by_best(const void *a, const void *b) {
    return THREE_WAY(((const RowGroupSpread *)a)->best, ((const RowGroupSpread *)b)->best);
}

/*
 * Returns the share of the row groups, which are sorted by their best rank, that a top-N reads. The
 * first ones that hold enough rows set a bound, and every row group that reaches it may be read.
 */
static double share_for_limit(SurveyKey *key, const RowGroupSpread *row_groups, size_t count) {
    double limit = key->limit;
    int64_t bound = INT64_MIN;
    size_t needed = 0;
    for (; needed < count && limit > 0; limit -= row_groups[needed++].passing_rows)
        bound = Max(bound, row_groups[needed].worst);
    /* If no qual hides it, a min or a max is in the first row group, and its ties are not read. */
    bool is_found = key->nulls == NULLS_ARE_IGNORED &&
                    row_groups[0].passing_rows >= row_groups[0].rows &&
                    row_groups[0].worst < INT64_MAX - 2 && row_groups[0].best > INT64_MIN + 1;
    while (!is_found && needed < count && row_groups[needed].best <= bound)
        needed++;
    key->best_rank = row_groups[0].best;
    key->bound = limit > 0 ? INT64_MAX : bound;
    return (double)needed / (double)count;
}

/*
 * Estimates what looking up one value reads and finds. It takes the middle of the range of some row
 * groups as typical values, and counts the row groups whose ranges contain each.
 */
static void probe_values(SurveyKey *key, const RowGroupSpread *row_groups, size_t count,
                         double scale) {
    size_t probes = Min(count, MOST_PROBES);
    double overlapping = 0, rows = 0, without_bloom = 0;
    for (size_t probe = 0; probe < probes; probe++) {
        const RowGroupSpread *home = &row_groups[probe * count / probes];
        int64_t middle = (int64_t)(((Int128)home->best + home->worst) / 2);
        for (size_t i = 0; i < count; i++) {
            if (middle < row_groups[i].best || middle > row_groups[i].worst)
                continue;
            overlapping++;
            without_bloom += row_groups[i].has_bloom_filter ? BLOOM_FALSE_POSITIVES : 1;
            /* A value rare enough for a Bloom filter is taken to be in one row group only. */
            if (row_groups[i].distinct_values > 0 &&
                (!row_groups[i].has_bloom_filter || &row_groups[i] == home))
                rows += row_groups[i].rows / row_groups[i].distinct_values;
        }
    }
    /* In a sample, a row group that overlaps no other is taken to overlap no unseen one either. */
    double mean = Max(overlapping / (double)probes, 1),
           seen_to_all = (1 + (mean - 1) * scale) / mean;
    key->row_groups_per_value = Max(without_bloom / (double)probes * seen_to_all, 1);
    key->rows_per_value = rows / (double)probes * seen_to_all;
    key->row_groups_in_range = overlapping / (double)probes * seen_to_all;
}

void key_spread_finish(KeySpread *spread, double scale) {
    RowGroupSpread *row_groups = BUFFER_ITEMS(&spread->row_groups, RowGroupSpread);
    size_t count = BUFFER_COUNT(&spread->row_groups, RowGroupSpread);
    spread->key->share_for_limit = spread->key->row_groups_per_value = 1;
    spread->key->best_rank = spread->key->bound = INT64_MAX;
    if (count == 0)
        return;
    qsort(row_groups, count, sizeof *row_groups, order_by_best);
    if (spread->key->limit > 0)
        spread->key->share_for_limit = share_for_limit(spread->key, row_groups, count);
    else
        probe_values(spread->key, row_groups, count, scale);
}
