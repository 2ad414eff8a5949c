#include "engine/scan/screening.h"

/* Returns true if it has cleared some of `fits`. */
static bool find_misfits(FileScan *scan, int column, uint8_t *fits) {
    FileBatch *batch = &scan->batch;
    if (!batch->columns[column].binding->is_screened)
        return false;
    batch_column(&batch->base, column);
    /* Such a batch lacks some of its strings, and is about to be discarded. */
    return !batch->excess_prefix_bytes && scan->setup.find_misfits(scan->setup.host, column, fits);
}

/* Rows are dropped only at the end, so that the host learns of every misfit in a row. */
static void screen_columns(FileScan *scan, bool are_deciding) {
    FileBatch *batch = &scan->batch;
    uint32_t count = batch->rows.count;
    uint8_t *fits = memset(scratch_alloc(&batch->base.scratch, count), 1, count);
    for (int column = 0; column < batch->base.column_count && count > 0; column++) {
        if (pruner_uses_column(&scan->pruner, column) == are_deciding &&
            find_misfits(scan, column, fits) && !scan->setup.drops_misfits) {
            file_batch_null_except(batch, column, fits);
            memset(fits, 1, count);
        }
    }
    batch_narrow(&batch->base, fits);
}

uint32_t screen_deciding_columns(FileScan *scan) {
    uint32_t before = scan->batch.rows.count;
    if (scan->setup.find_misfits)
        screen_columns(scan, true);
    return before - scan->batch.rows.count;
}

void screen_other_columns(FileScan *scan) {
    if (scan->setup.find_misfits && (!scan->query.reads_only_deciding || scan->setup.drops_misfits))
        screen_columns(scan, false);
}

bool screening_may_drop_rows(const FileScan *scan) {
    for (int i = 0; scan->setup.drops_misfits && i < scan->batch.base.column_count; i++)
        if (scan->batch.columns[i].binding->is_screened)
            return true;
    return false;
}
