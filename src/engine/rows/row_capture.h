/* Takes the values of a batch's rows in the form in which a RowBuffer stores them. */
#ifndef ENGINE_ROW_CAPTURE_H
#define ENGINE_ROW_CAPTURE_H

#include "engine/expr/expr.h"

/* The expressions are EXPR_SETTLED nodes, one for each column that is taken. */
typedef struct RowCapture {
    BatchExpr **values;
    BatchExpr **images; /* for a column of decimals, gives the host's form of a value; or NULL */
    int count;
} RowCapture;

/* Fills `count` elements of `values` and of `images`, for row_buffer_append(). */
void row_capture_evaluate(const RowCapture *capture, Batch *batch, Vector *values, Vector *images);

#endif
