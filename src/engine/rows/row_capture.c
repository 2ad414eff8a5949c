#include "engine/rows/row_capture.h"

#include "engine/expr/evaluate.h"

/* Returns the images of the values that are still deferred, or an empty vector if none is. */
static Vector images_of(BatchExpr *image, const Vector *values, Batch *batch) {
    uint8_t is_deferred[BATCH_ROWS];
    if (!image || !values->flags)
        return (Vector){0};
    for (uint32_t row = 0; row < batch->row_count; row++)
        is_deferred[row] = values->flags[vector_position(values, row)] >= FLAG_DEFERRED;
    return memchr(is_deferred, 1, batch->row_count) ? expr_evaluate_where(image, batch, is_deferred)
                                                    : (Vector){0};
}

void row_capture_evaluate(const RowCapture *capture, Batch *batch, Vector *values, Vector *images) {
    for (int i = 0; i < capture->count; i++) {
        values[i] = expr_evaluate(capture->values[i], batch);
        images[i] = images_of(capture->images[i], &values[i], batch);
    }
}
