/*
 * An Unnester gives each row of its input once for each element of a list that the row has, as a
 * lateral unnest() does. Its batches refer to the input's, and load a column only when it is asked
 * for.
 */
#ifndef ENGINE_UNNESTER_H
#define ENGINE_UNNESTER_H

#include "engine/batch/batch_source.h"
#include "engine/kernels/list_view.h"

/* Any other origin of a column is the index of the input's column that it repeats. */
enum { FROM_ELEMENT = -1, FROM_ORDINALITY = -2 };

/* The position of the element in a row that has none. */
#define NO_ELEMENT UINT32_MAX

typedef struct UnnestSetup {
    BatchSource *input;
    const ValueType *types;
    const int *origins;
    int column_count;
    TimeZone *zone;
    bool keeps_rows_without_elements; /* as a left join does */
    /*
     * Sets the lists of the input batch's rows from `first` on, for at least one row, and returns
     * the row at which it stopped. They must share one vector of elements. A NULL list is an empty
     * one.
     */
    uint32_t (*load_lists)(void *host, uint32_t first, ListView *lists);
    void *host;
} UnnestSetup;

typedef struct Unnester {
    Batch batch; /* must be first: the producer's methods cast it to the Unnester */
    BatchSource source;
    UnnestSetup setup;
    ListView lists[BATCH_ROWS];
    const Vector *elements;
    uint32_t input_rows, loaded_rows; /* of the input's current batch */
    uint32_t next_row, next_element;  /* the second counts within that row's list */

    /* For each row of `batch`: the input's row, and the position in `elements`. */
    uint16_t rows[BATCH_ROWS];
    uint32_t positions[BATCH_ROWS];
} Unnester;

Unnester *unnester_create(const UnnestSetup *setup, Arena *arena);

#endif
