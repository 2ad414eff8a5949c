/*
 * A pruner rules out row groups and pages of a FileBatch's file without decoding their rows. The
 * scan, the forecast and the planner's survey all use one.
 *
 * It holds a ValueRange for each column that the filters and cutoffs use.
 * pruner_consider_row_group() sets those from a row group's statistics, and range.h derives from
 * them what an expression can be. Rows are ruled out if some filter cannot be true for them, or if
 * no cutoff can admit their best key.
 *
 * A scan tries the tests in this order, from the cheapest to the dearest:
 *
 * 1. Chunk statistics, which are in the footer: pruner_filters_may_match() and
 *    pruner_cutoffs_may_admit().
 * 2. Bloom filters, for = and IN on a bare column: pruner_bloom_may_match().
 * 3. Page indexes, which repeat the first test for each page: pruner_select_pages().
 * 4. Dictionaries: pruner_dictionaries_may_match(). If every page of a chunk uses the dictionary,
 *    and no entry passes a filter on that column, then no row does.
 *
 * Pruning only ever rules rows out. Those that are left are still filtered, so "may match" is
 * always a safe answer, and it is the one given when metadata is missing or cannot be used. Filters
 * without `may_prune` are ignored.
 */
#ifndef ENGINE_PRUNING_H
#define ENGINE_PRUNING_H

#include "engine/expr/filter.h"
#include "engine/file/file_batch.h"
#include "engine/top_n/cutoff.h"

typedef struct Pruner {
    FileBatch *batch;
    const FilterList *filters;
    const Cutoff *cutoffs;
    int cutoff_count;
    bool use_statistics; /* also governs page indexes and Bloom filters */
    int *columns;        /* the columns that the filters and cutoffs use */
    int column_count;
    ValueRange *ranges; /* by column, for the rows under consideration */
    Scratch scratch;
} Pruner;

void pruner_init(Pruner *pruner, FileBatch *batch, const FilterList *filters, const Cutoff *cutoffs,
                 int cutoff_count, bool use_statistics);
void pruner_release(Pruner *pruner);

/* Returns whether a filter or a cutoff uses the column. */
bool pruner_uses_column(const Pruner *pruner, int column);

/* Puts a row group under consideration, by setting `ranges` from its chunks' statistics. */
void pruner_consider_row_group(Pruner *pruner, int row_group);

/* These three judge the rows under consideration by `ranges` alone, and read nothing. */
ValueRange pruner_range(Pruner *pruner, const BatchExpr *expr);
bool pruner_filters_may_match(Pruner *pruner);
bool pruner_cutoffs_may_admit(Pruner *pruner);

/* The next three read from the batch's current row group, which must be under consideration. */
bool pruner_bloom_may_match(Pruner *pruner);
/*
 * Appends to `kept` the RowRanges within `rows` that the page indexes cannot rule out. Returns the
 * rows of the page that is the most promising for the first cutoff, or of the earliest such page if
 * several tie. Without a cutoff it returns an empty range.
 */
RowRange pruner_select_pages(Pruner *pruner, RowRange rows, ByteBuffer *kept);
bool pruner_dictionaries_may_match(Pruner *pruner, int64_t rows_to_read);

/* Returns whether a Bloom filter could serve this qual, and the file has one in `row_group`. */
bool pruner_has_bloom_for(Pruner *pruner, const BatchExpr *qual, int row_group);

#endif
