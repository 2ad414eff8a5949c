#include "engine/scan/screening.h"

static void screen_column(FileScan *scan, int column) {
    FileBatch *batch = &scan->batch;
    uint32_t count = batch->rows.count;
    if (!batch->columns[column].binding->is_screened || count == 0)
        return;
    batch_column(&batch->base, column);
    /* Such a batch lacks some of its strings, and is about to be discarded. */
    if (batch->excess_prefix_bytes)
        return;
    uint8_t *fits = memset(scratch_alloc(&batch->base.scratch, count), 1, count);
    if (!scan->setup.find_misfits(scan->setup.host, column, fits))
        return;
    if (scan->setup.drops_misfits)
        batch_narrow(&batch->base, fits);
    else
        file_batch_null_except(batch, column, fits);
}

uint32_t screen_deciding_columns(FileScan *scan) {
    uint32_t before = scan->batch.rows.count;
    for (int i = 0; scan->setup.find_misfits && i < scan->pruner.column_count; i++)
        screen_column(scan, scan->pruner.columns[i]);
    return before - scan->batch.rows.count;
}

void screen_other_columns(FileScan *scan) {
    if (!scan->setup.find_misfits ||
        (scan->query.reads_only_deciding && !scan->setup.drops_misfits))
        return;
    for (int column = 0; column < scan->batch.base.column_count; column++)
        if (!pruner_uses_column(&scan->pruner, column))
            screen_column(scan, column);
}

bool screening_may_drop_rows(const FileScan *scan) {
    for (int i = 0; scan->setup.drops_misfits && i < scan->batch.base.column_count; i++)
        if (scan->batch.columns[i].binding->is_screened)
            return true;
    return false;
}
