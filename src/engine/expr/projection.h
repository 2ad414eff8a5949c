/*
 * A Projection is a batch whose columns are expressions over the rows of another batch, its input.
 * The two stay aligned: row i of one is row i of the other, and a row that is dropped here is
 * dropped there too. A column is computed when it is first asked for.
 *
 * The input and the expressions may be replaced between batches. That is how the branches of an
 * Append become one stream.
 */
#ifndef ENGINE_PROJECTION_H
#define ENGINE_PROJECTION_H

#include "engine/expr/expr.h"

typedef struct Projection {
    Batch base; /* must be first: the producer's methods cast it to the Projection */
    Batch *input;
    BatchExpr **values;     /* for each column, an EXPR_SETTLED node of the column's type */
    uint64_t *constant_ids; /* for each column that is a constant, the id of its dictionary */
} Projection;

void projection_init(Projection *projection, const ValueType *types, int column_count,
                     TimeZone *zone, Arena *arena);

void projection_use(Projection *projection, Batch *input, BatchExpr **values);

/* Starts a batch with the rows that the input now has. */
static inline void projection_start(Projection *projection) {
    batch_start(&projection->base, projection->input->row_count);
}

#endif
