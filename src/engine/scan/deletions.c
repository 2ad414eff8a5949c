#include "engine/scan/deletions.h"

static int64_t first_row_of_group(const FileScan *scan) {
    return scan->batch.footer->row_groups[scan->batch.row_group].first_row;
}

/* Visits only the set bits, since most rows are not deleted. */
static void mark_in_run(const RowBitmap *deleted, int64_t first, uint32_t count, uint8_t *is_kept) {
    memset(is_kept, 1, count);
    for (int64_t word = first >> 6; word <= (first + count - 1) >> 6; word++) {
        for (uint64_t bits = deleted->words[word]; bits; bits &= bits - 1) {
            int64_t at = word * 64 + __builtin_ctzll(bits) - first;
            if (at >= 0 && at < count)
                is_kept[at] = 0;
        }
    }
}

uint32_t deletions_drop_from_batch(FileScan *scan) {
    const RowBitmap *deleted = held_file_deleted_rows(scan->file, &scan->setup);
    FileBatch *batch = &scan->batch;
    uint32_t count = batch->rows.count;
    if (!deleted)
        return 0;
    int64_t first = first_row_of_group(scan) + batch->rows.first;
    if (row_bitmap_count(deleted, first, file_batch_row_number(batch, count - 1) + 1) == 0)
        return 0;
    uint8_t *is_kept = scratch_alloc(&batch->base.scratch, count);
    if (!batch->rows.offsets)
        mark_in_run(deleted, first, count, is_kept);
    for (uint32_t row = 0; batch->rows.offsets && row < count; row++)
        is_kept[row] = !row_bitmap_has(deleted, first + batch->rows.offsets[row]);
    batch_narrow(&batch->base, is_kept);
    return count - batch->rows.count;
}

int64_t deletions_count_in_ranges(FileScan *scan) {
    const RowBitmap *deleted = held_file_deleted_rows(scan->file, &scan->setup);
    const RowRange *ranges = BUFFER_ITEMS(&scan->ranges, RowRange);
    int64_t count = 0, before = first_row_of_group(scan);
    for (size_t i = scan->next_range; deleted && i < BUFFER_COUNT(&scan->ranges, RowRange); i++)
        count += row_bitmap_count(deleted, before + ranges[i].first, before + ranges[i].end);
    return count;
}
