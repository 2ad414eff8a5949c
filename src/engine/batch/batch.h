/*
 * A batch is up to BATCH_ROWS rows, held as one vector for each column. It knows nothing of where
 * the rows come from.
 *
 * Columns are loaded lazily. Whoever produces a batch only says how many rows it has, and is called
 * back when a column is first asked for. By then filters may have dropped most of the rows, and
 * only those that are left are loaded.
 */
#ifndef ENGINE_BATCH_H
#define ENGINE_BATCH_H

#include "engine/kernels/time_zone.h"
#include "engine/kernels/type.h"

/* A single value, with the flag and the shown scale that a vector would hold for it. */
typedef struct Cell {
    Scalar value;
    uint8_t flag;
    uint8_t scale;
} Cell;

static inline Cell cell_at(const Vector *vector, ValueType type, uint32_t position) {
    return (Cell){values_get(vector->values, type_form(type), position),
                  vector_flag(vector, position), (uint8_t)shown_scale(type, vector, position)};
}

/* The vector must have flags, and scales if its type is loose. */
static inline void cell_put(Vector *vector, ValueForm form, uint32_t position, Cell cell) {
    values_set(vector->values, form, position, cell.value);
    vector->flags[position] = cell.flag;
    if (vector->scales)
        vector->scales[position] = cell.scale;
}

/* Returns a flat copy into which cells may be put. */
Vector vector_private_copy(const Vector *vector, ValueType type, uint32_t count, Scratch *scratch);

typedef struct BatchColumn {
    ValueType type;
    bool is_loaded;
    bool is_copied; /* `rows` has arrays of its own, which can be narrowed in place */
    Vector rows;

    /* When `rows` has codes, these describe the dictionary that the codes point into. */
    Vector entries;
    bool has_deferred_entries;
} BatchColumn;

typedef struct Batch Batch;

/* What a batch asks of whoever produces it. */
typedef struct BatchProducer {
    /* Sets the column's `rows` for the rows that are left, and its `entries` if it has codes. */
    void (*load_column)(Batch *batch, int column);
    /* Tells the producer that only the rows at the ascending indexes `kept` are left. */
    void (*keep_rows)(Batch *batch, const uint16_t *kept, uint32_t count);
} BatchProducer;

struct Batch {
    const BatchProducer *producer;
    uint32_t row_count;
    int column_count;
    BatchColumn *columns;
    uint32_t *undecided; /* for each row, a bit for each undecided filter; NULL if none */

    TimeZone *zone;
    Scratch scratch;        /* lasts until the next batch */
    Scratch filter_scratch; /* lasts until the next filter */
};

void batch_init(Batch *batch, const BatchProducer *producer, const ValueType *types,
                int column_count, TimeZone *zone, Arena *arena);

/* Starts a new batch of `row_count` rows, with no column loaded, and resets `scratch`. */
void batch_start(Batch *batch, uint32_t row_count);

/*
 * Returns the column's values for the rows that are left, loading them if necessary. They are valid
 * until the batch's rows change.
 */
const Vector *batch_column(Batch *batch, int column);

/* Keeps the rows whose `mask` is 1. */
void batch_narrow(Batch *batch, const uint8_t *mask);

/* Keeps the rows at the ascending indexes `kept`. */
void batch_keep(Batch *batch, const uint16_t *kept, uint32_t count);

#endif
