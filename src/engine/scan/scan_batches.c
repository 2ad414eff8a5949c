#include "engine/scan/scan_batches.h"

#include "engine/scan/deletions.h"
#include "engine/scan/screening.h"

/* Batches of long values have fewer rows, so that they keep few pages and values in memory. */
#define BATCH_BYTES (2 << 20)
#define BATCH_NESTED_VALUES (32 << 10)

static uint32_t rows_per_batch(const FileBatch *batch) {
    double rows = (double)batch->footer->row_groups[batch->row_group].row_count, most = BATCH_ROWS;
    for (int i = 0; i < batch->base.column_count; i++) {
        const ColumnBinding *binding = batch->columns[i].binding;
        for (int leaf = 0; leaf < binding->leaf_count; leaf++) {
            const ColumnChunk *chunk =
                footer_chunk(batch->footer, batch->row_group, binding->leaves[leaf]);
            most = LESSER(most, rows * BATCH_BYTES / ((double)chunk->uncompressed_size + 1));
            most = LESSER(most, rows * BATCH_NESTED_VALUES / ((double)chunk->value_count + 1));
        }
    }
    return (uint32_t)GREATER(most, 1);
}

void scan_enter_row_group(FileScan *scan, int row_group) {
    FileBatch *batch = &scan->batch;
    file_batch_set_rows(batch, row_group, (RowSet){0});
    scan->batch_rows = rows_per_batch(batch);
    scan->stretch.end = scan->stretch.length = 0;
    scan->shares_prefixes = false;
    for (int i = 0; i < batch->base.column_count; i++)
        scan->shares_prefixes |= file_batch_shares_prefixes(batch, i);
    filters_reorder(&scan->query.filters);
}

/*
 * Returns the rows of the next batch, without consuming them. They may come from several ranges,
 * but all lie within one batch's length of the first row.
 */
static RowSet next_rows(FileScan *scan) {
    const RowRange *ranges = BUFFER_ITEMS(&scan->ranges, RowRange);
    size_t range_count = BUFFER_COUNT(&scan->ranges, RowRange);
    RowSet rows = {ranges[scan->next_range].first};
    uint32_t most = rows.first < scan->stretch.end ? scan->stretch.batch_rows : scan->batch_rows;
    int64_t end = rows.first + LESSER(most, ranges[range_count - 1].end - rows.first);
    if (scan->next_range + 1 < range_count && ranges[scan->next_range + 1].first < end)
        rows.offsets = scan->offsets;

    for (size_t next = scan->next_range; next < range_count && ranges[next].first < end; next++) {
        const RowRange *range = &ranges[next];
        uint32_t count = (uint32_t)(LESSER(range->end, end) - range->first);
        for (uint32_t i = 0; rows.offsets && i < count; i++)
            scan->offsets[rows.count + i] = (uint16_t)(range->first - rows.first + i);
        rows.count += count;
    }
    return rows;
}

static void consume_rows(FileScan *scan, int64_t count) {
    do {
        RowRange *range = &BUFFER_ITEMS(&scan->ranges, RowRange)[scan->next_range];
        int64_t taken = LESSER(count, range->end - range->first);
        count -= taken;
        range->first += taken;
        scan->next_range += range->first == range->end;
    } while (count > 0);
}

/* Applies the cutoffs to the batch, and returns the number of rows that they drop. */
static uint32_t cut_off(FileScan *scan, bool offers) {
    uint32_t before = scan->batch.rows.count;
    if (scan->query.cutoff_count > 0)
        cutoffs_narrow(scan->query.cutoffs, scan->query.cutoff_count, &scan->batch.base, offers);
    return before - scan->batch.rows.count;
}

/*
 * Loads the columns whose strings share prefixes. The footer does not show how large such strings
 * are, so they must be decoded now, while a batch that proves too large can still be discarded.
 */
static void load_shared_prefixes(FileScan *scan) {
    FileBatch *batch = &scan->batch;
    const ScanQuery *query = &scan->query;
    bool *is_read = scratch_alloc(&batch->base.scratch, (size_t)batch->base.column_count);
    memset(is_read, !query->reads_only_deciding, (size_t)batch->base.column_count);
    for (int i = 0; i < query->filters.count && query->reads_only_deciding; i++)
        expr_mark_columns(query->filters.filters[i].settled, is_read);
    for (int i = 0; i < query->cutoff_count; i++)
        expr_mark_columns(query->cutoffs[i].key, is_read);
    for (int i = 0; i < batch->base.column_count && !batch->excess_prefix_bytes; i++)
        if (is_read[i] && file_batch_shares_prefixes(batch, i))
            batch_column(&batch->base, i);
}

/*
 * Makes batches smaller for a stretch of rows, after the strings of `rows` proved too long. Each
 * stretch in a row group is twice as long as the one before, so that few batches are read in vain.
 */
static void shrink_batches(FileScan *scan, const RowSet *rows) {
    size_t span = (size_t)(row_set_at(rows, rows->count - 1) - rows->first + 1);
    int64_t rows_left =
        scan->batch.footer->row_groups[scan->batch.row_group].row_count - rows->first;
    int64_t half = GREATER(scan->stretch.length, BATCH_ROWS / 2);
    scan->stretch.batch_rows =
        (uint32_t)GREATER(span * BATCH_BYTES / scan->batch.excess_prefix_bytes, 1);
    scan->stretch.length = half > rows_left / 2 ? rows_left : 2 * half;
    scan->stretch.end = rows->first + scan->stretch.length;
}

/*
 * Starts a batch, and runs the kernels of the cutoffs and filters on it. Returns false when its
 * strings prove too long, and a smaller batch must be tried. Kernels neither fail nor have the host
 * evaluate a qual, so the discarded attempt has no visible effect.
 */
static bool try_batch(FileScan *scan) {
    FileBatch *batch = &scan->batch;
    RowSet rows = next_rows(scan);
    host_poll();
    file_batch_set_rows(batch, batch->row_group, rows);
    batch->prefix_limit = scan->shares_prefixes ? 2 * BATCH_BYTES : 0;
    uint32_t deleted = deletions_drop_from_batch(scan);
    uint32_t misfits = screen_deciding_columns(scan);

    /*
     * A cutoff is usually the most selective test, so it runs before the filters. Only rows that
     * pass the filters may tighten it, so scan_read_batch() does that afterwards.
     */
    uint32_t cut = scan->query.filters.count > 0 || scan->spans ? cut_off(scan, false) : 0;
    uint32_t without_partner =
        scan->query.applies_filters ? filters_apply(&scan->query.filters, &batch->base) : 0;
    if (scan->shares_prefixes && batch->rows.count > 0)
        load_shared_prefixes(scan);
    batch->prefix_limit = 0;
    if (batch->excess_prefix_bytes) {
        shrink_batches(scan, &rows);
        return false;
    }
    consume_rows(scan, rows.count);
    scan->setup.counters[COUNT_ROWS_DELETED] += deleted;
    scan->setup.counters[COUNT_ROWS_CUT_OFF] += cut;
    scan->setup.counters[COUNT_ROWS_WITHOUT_PARTNER] += without_partner;
    scan->setup.counters[COUNT_ROWS_FILTERED] +=
        rows.count - deleted - misfits - cut - without_partner - batch->rows.count;
    return true;
}

void scan_read_batch(FileScan *scan) {
    FileBatch *batch = &scan->batch;
    while (!try_batch(scan))
        continue;
    screen_other_columns(scan);
    uint32_t before = batch->rows.count;
    if (scan->query.settles_filters)
        filters_settle(&scan->query.filters, &batch->base);
    scan->setup.counters[COUNT_ROWS_FILTERED] += before - batch->rows.count;
    /* Top-N's second visit must not offer its rows again, or the cutoff would count them twice. */
    if (!scan->spans)
        scan->setup.counters[COUNT_ROWS_CUT_OFF] += cut_off(scan, true);
}
