#include "engine/scan/scan_rows.h"

#include "engine/expr/evaluate.h"
#include "engine/scan/scan_batches.h"

void scan_finish_piece(FileScan *scan) {
    bool was_read_to_end = scan->next_range == BUFFER_COUNT(&scan->ranges, RowRange);
    if (scan->is_in_piece && !scan->spans)
        scan->setup.counters[COUNT_PAGES_SKIPPED] += file_batch_take_skipped_pages(
            &scan->batch, scan->piece_is_whole_row_group && was_read_to_end);
    scan->is_in_piece = false;
    scan->postponed[0] = scan->postponed[1] = (RowRange){0};
    scan->ranges.size = scan->next_range = 0;
}

/*
 * Sets `holds_for_file` in each filter. A filter that uses only columns that are constant in this
 * file is evaluated once here. If it is true, it then costs nothing for each row.
 */
static void note_filters_that_hold(FileScan *scan) {
    FileBatch *batch = &scan->batch;
    file_batch_set_rows(batch, 0, (RowSet){.count = 1});
    for (int i = 0; i < scan->query.filters.count; i++) {
        Filter *filter = &scan->query.filters.filters[i];
        bool *is_used =
            scratch_alloc_zeroed(&batch->base.scratch, (size_t)batch->base.column_count);
        expr_mark_columns(filter->settled, is_used);
        filter->holds_for_file = true;
        for (int c = 0; c < batch->base.column_count; c++)
            filter->holds_for_file &=
                !is_used[c] || batch->columns[c].binding->kind == BOUND_TO_CONSTANT;
        if (!filter->holds_for_file)
            continue;
        Vector truth = expr_evaluate(filter_qual(filter), &batch->base);
        filter->holds_for_file = !vector_flag(&truth, 0) && *(const int64_t *)truth.values;
    }
}

static void switch_to_file(FileScan *scan, int file) {
    if (scan->file && scan->file->index == file)
        return;
    held_file_assign(&scan->file, NULL);
    for (int i = 0; i < MOST_KEPT_FILES && !scan->file; i++)
        if (scan->kept_files[i] && scan->kept_files[i]->index == file)
            held_file_assign(&scan->file, scan->kept_files[i]);
    if (!scan->file)
        scan->file = held_file_open(&scan->setup, file, scan->arena);
    held_file_give_to_batch(scan->file, &scan->batch);
}

void scan_open_file(FileScan *scan, int file) {
    switch_to_file(scan, file);
    work_queue_pin_version(scan->claims.queue, file, scan->batch.source);
    note_filters_that_hold(scan);
}

static Lookahead *lookahead_of(FileScan *scan) {
    if (scan->lookahead)
        return scan->lookahead;
    scan->lookahead = lookahead_create(&scan->claims, &scan->query, scan->file, scan->arena);
    if (scan->spans)
        lookahead_visit(scan->lookahead, scan->spans, scan->spans_end);
    /*
     * The pass may start in the file that the previous pass left open. take_from_lookahead() would
     * then see no change of file, and would not check this pass's filters against it.
     */
    if (scan->file)
        note_filters_that_hold(scan);
    return scan->lookahead;
}

void scan_fetch_ahead(FileScan *scan, int shares, bool expects_rows) {
    if (scan->setup.buffer_bytes == 0)
        return;
    lookahead_share_memory(lookahead_of(scan), shares);
    if (expects_rows)
        lookahead_expect_rows(lookahead_of(scan));
    lookahead_fill(lookahead_of(scan));
}

static const Assignment *take_from_lookahead(FileScan *scan) {
    const Assignment *next = lookahead_next(lookahead_of(scan));
    if (next && next->file != scan->file) {
        held_file_assign(&scan->file, next->file);
        held_file_give_to_batch(scan->file, &scan->batch);
        note_filters_that_hold(scan);
    }
    return next;
}

static const Piece *claim_piece(FileScan *scan) {
    if (scan->setup.buffer_bytes > 0) {
        const Assignment *next = take_from_lookahead(scan);
        return next ? &next->piece : NULL;
    }
    const Piece *piece;
    for (FileClaim claim;
         !(piece = claims_take_piece(&scan->claims)) && claims_take_file(&scan->claims, &claim);) {
        if (claims_skip_file(&scan->claims, claim))
            continue;
        switch_to_file(scan, claim.index);
        if (work_queue_is_left_to_other(scan->claims.queue, claim.index, scan->batch.source))
            continue;
        scan_open_file(scan, claim.index);
        claims_enter_file(&scan->claims, claim, &scan->pruner);
    }
    return piece;
}

/* Reads a small file into memory in one go, unless the scan needs none of its stored columns. */
static void load_small_file(FileScan *scan) {
    FileBatch *batch = &scan->batch;
    for (int i = 0;
         i < batch->base.column_count && batch->source->size <= scan->setup.whole_file_limit; i++)
        if (batch->columns[i].binding->leaf_count > 0)
            source_load(batch->source);
}

int64_t scan_rows_found(const FileScan *scan) {
    int64_t rows = 0;
    for (size_t i = scan->next_range; i < BUFFER_COUNT(&scan->ranges, RowRange); i++)
        rows += BUFFER_ITEMS(&scan->ranges, RowRange)[i].end -
                BUFFER_ITEMS(&scan->ranges, RowRange)[i].first;
    return rows;
}

#define NOT_PRUNED SCAN_COUNTERS

/*
 * Fills `scan->ranges` with the rows of the piece that pruning leaves, trying the cheaper tests
 * first. If a test rules out the whole piece, returns the counter for that test. Otherwise returns
 * NOT_PRUNED, and the ranges may still be empty.
 */
static ScanCounter prune_piece(FileScan *scan, const Piece *piece) {
    Pruner *pruner = &scan->pruner;
    pruner_consider_row_group(pruner, piece->row_group);
    if (!pruner_cutoffs_may_admit(pruner))
        return COUNT_PRUNED_BY_CUTOFF;
    load_small_file(scan);
    if (!pruner_bloom_may_match(pruner))
        return COUNT_PRUNED_BY_BLOOM;

    RowRange best = pruner_select_pages(pruner, piece->rows, &scan->ranges);
    int64_t rows = scan_rows_found(scan);
    if (best.end > best.first && best.first > BUFFER_ITEMS(&scan->ranges, RowRange)->first) {
        /*
         * Read the most promising page first: it may tighten the cutoff enough to rule out the
         * others. resume_piece() comes back for the rows before and after it.
         */
        scan->postponed[0] = (RowRange){piece->rows.first, best.first};
        scan->postponed[1] = (RowRange){best.end, piece->rows.end};
        *(RowRange *)buffer_replace(&scan->ranges, sizeof best) = best;
        return NOT_PRUNED;
    }
    if (rows == 0 && scan->piece_is_whole_row_group)
        return COUNT_PRUNED_BY_PAGE_INDEX;
    scan->setup.counters[COUNT_ROWS_SKIPPED_BY_INDEX] += piece->rows.end - piece->rows.first - rows;
    return rows == 0 || pruner_dictionaries_may_match(pruner, rows)
               ? NOT_PRUNED
               : COUNT_ROW_GROUPS_WITHOUT_ENTRY;
}

/* Claims and prunes one piece, which may leave no rows. Returns false when no piece is left. */
static bool start_claimed_piece(FileScan *scan) {
    const Piece *piece = claim_piece(scan);
    Piece rest;
    if (!piece)
        return false;
    if (scan->file->index == scan->start.file && piece->row_group <= scan->start.row_group) {
        rest = *piece;
        rest.rows.first = GREATER(rest.rows.first, scan->start.row);
        if (rest.row_group < scan->start.row_group || rest.rows.first >= rest.rows.end)
            return true;
        piece = &rest;
    }
    scan_enter_row_group(scan, piece->row_group);
    scan->is_in_piece = true;
    scan->piece_is_whole_row_group = piece->rows.end - piece->rows.first ==
                                     scan->batch.footer->row_groups[piece->row_group].row_count;
    if (!scan->query.prunes || scan->pruner.column_count == 0) {
        load_small_file(scan);
        *BUFFER_PUSH(&scan->ranges, RowRange) = piece->rows;
        return true;
    }

    ScanCounter cause = prune_piece(scan, piece);
    if (cause == NOT_PRUNED)
        return true;
    scan->ranges.size = 0;
    scan->is_in_piece = cause == COUNT_ROW_GROUPS_WITHOUT_ENTRY;
    /* A row group may have several pieces, and only the first one counts it. */
    if (piece->rows.first == 0) {
        scan->setup.counters[cause]++;
        scan->setup.counters[COUNT_ROW_GROUPS_PRUNED] += !scan->is_in_piece;
    }
    return true;
}

/* Takes the next spans that lie in one row group. Returns false when no span is left. */
static bool start_listed_piece(FileScan *scan) {
    const RowSpan *first = scan->spans;
    if (first == scan->spans_end)
        return false;
    if (scan->setup.buffer_bytes > 0)
        take_from_lookahead(scan);
    else
        scan_open_file(scan, first->file);
    scan_enter_row_group(scan, first->row_group);
    load_small_file(scan);
    for (; scan->spans < scan->spans_end && scan->spans->file == first->file &&
           scan->spans->row_group == first->row_group;
         scan->spans++)
        if (scan->spans->rows.end > scan->spans->rows.first)
            *BUFFER_PUSH(&scan->ranges, RowRange) = scan->spans->rows;
    return true;
}

/*
 * Prunes the rows that prune_piece() postponed, against the cutoffs as they are by now. Returns
 * false when nothing was postponed.
 */
static bool resume_piece(FileScan *scan) {
    if (scan->postponed[0].end == scan->postponed[0].first)
        return false;
    scan->ranges.size = scan->next_range = 0;
    for (RowRange *rows = scan->postponed; rows < scan->postponed + COUNT_OF(scan->postponed);
         rows++) {
        if (rows->end > rows->first)
            pruner_select_pages(&scan->pruner, *rows, &scan->ranges);
        scan->setup.counters[COUNT_ROWS_SKIPPED_BY_INDEX] += rows->end - rows->first;
        *rows = (RowRange){0};
    }
    scan->setup.counters[COUNT_ROWS_SKIPPED_BY_INDEX] -= scan_rows_found(scan);
    return true;
}

bool scan_find_rows(FileScan *scan) {
    while (scan->next_range == BUFFER_COUNT(&scan->ranges, RowRange)) {
        if (resume_piece(scan))
            continue;
        scan_finish_piece(scan);
        if (!(scan->spans ? start_listed_piece(scan) : start_claimed_piece(scan)))
            return false;
    }
    return true;
}
