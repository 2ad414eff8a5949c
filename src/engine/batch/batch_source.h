/*
 * A BatchSource is anything that gives batches, one after another. Aggregation and tuple output
 * read one, and do not know whether files or another operator lie behind it.
 *
 * A source serves one pass. It has no method to start again or to add a filter, because both need
 * expressions to be translated with the pass's parameters. The operator that owns the source does
 * that before it starts the source.
 */
#ifndef ENGINE_BATCH_SOURCE_H
#define ENGINE_BATCH_SOURCE_H

#include "engine/batch/batch.h"

/* The filters that rows still have to pass, one row at a time, after a source has given them. */
typedef struct OpenFilters {
    struct FilterList *list; /* NULL when every row has passed every filter */
    bool kernels_have_run;   /* if so, only undecided filters are open; otherwise all are */
    int64_t *rows_removed;   /* a counter for the rows that fail */
} OpenFilters;

typedef struct BatchSource BatchSource;
struct BatchSource {
    Batch *batch;
    /*
     * Fills `batch` with at least one row. Returns false at the end, after which `batch` is
     * invalid.
     */
    bool (*next)(BatchSource *source);
    /* Goes to the end and returns how many rows next() would have given. May be NULL. */
    int64_t (*count_rows)(BatchSource *source);
    OpenFilters open_filters;
};

/* Goes to the end of a source without open filters, and returns how many rows it had left. */
static inline int64_t batch_source_count(BatchSource *source) {
    int64_t rows = 0;
    if (source->count_rows)
        return source->count_rows(source);
    while (source->next(source))
        rows += source->batch->row_count;
    return rows;
}

#endif
