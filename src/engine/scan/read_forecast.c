#include "engine/scan/read_forecast.h"

#include "parquet/pages/chunk_ranges.h"

/*
 * Stands in for a remote file, and notes what is read. Bytes that have not arrived read as zeros,
 * which make an index or a Bloom filter look faulty, so that it rules nothing out.
 */
typedef struct TrialSource {
    Source source;
    Source *real;
    bool waits; /* a range that is on its way is waited for */
    ByteBuffer *tried;
    Arrival least_arrival; /* the worst state among the ranges that were read as zeros */
} TrialSource;

static void read_if_arrived(Source *source, int64_t offset, size_t size, uint8_t *to) {
    TrialSource *trial = (TrialSource *)source;
    FileRange range = *BUFFER_PUSH(trial->tried, FileRange) = (FileRange){offset, (int64_t)size};
    Arrival arrival = trial->real->arrival(trial->real, range);
    if (arrival == ARRIVED || (arrival == ON_ITS_WAY && trial->waits)) {
        source_read(trial->real, offset, size, to);
        return;
    }
    memset(to, 0, size);
    trial->least_arrival = LESSER(trial->least_arrival, arrival);
}

void forecast_init(Forecaster *forecaster, const ScanSetup *setup, const ScanQuery *query,
                   Arena *arena) {
    *forecaster =
        (Forecaster){setup, query, .rows = buffer_in(arena), .bytes_tried = buffer_in(arena)};
    file_batch_init(&forecaster->batch, setup->types, setup->column_count, setup->zone, arena);
    forecaster->batch.read.use_page_index = setup->use_statistics && query->prunes;
    pruner_init(&forecaster->pruner, &forecaster->batch, &query->filters, query->cutoffs,
                query->cutoff_count, setup->use_statistics);
}

int64_t ranges_size(const ByteBuffer *ranges) {
    int64_t size = 0;
    for (size_t i = 0; i < BUFFER_COUNT(ranges, FileRange); i++)
        if (__builtin_add_overflow(size, BUFFER_ITEMS(ranges, FileRange)[i].size, &size))
            return INT64_MAX;
    return size;
}

static bool is_loaded_whole(const Forecaster *forecaster, const HeldFile *file) {
    return file->opened.source->size <= forecaster->setup->whole_file_limit;
}

void forecast_list_indexes(const Forecaster *forecaster, const HeldFile *file, int row_group,
                           ByteBuffer *ranges) {
    if (!forecaster->batch.read.use_page_index || is_loaded_whole(forecaster, file))
        return;
    for (int column = 0; column < forecaster->batch.base.column_count; column++) {
        const ColumnBinding *binding = &file->opened.bindings[column];
        for (int leaf = 0; leaf < binding->leaf_count; leaf++) {
            const ColumnChunk *chunk =
                footer_chunk(file->opened.footer, row_group, binding->leaves[leaf]);
            *BUFFER_PUSH(ranges, FileRange) = chunk->offset_index;
            if (binding->kind == BOUND_TO_LEAF && leaf == 0 &&
                pruner_uses_column(&forecaster->pruner, column) && chunk->data_page_count != 1)
                *BUFFER_PUSH(ranges, FileRange) = chunk->column_index;
        }
    }
}

/* Sets `forecaster->rows` to the rows that the scan will read. It mirrors prune_piece(). */
static void select_rows(Forecaster *forecaster, const Assignment *assignment) {
    Pruner *pruner = &forecaster->pruner;
    const RowRange *rows = &assignment->piece.rows;
    forecaster->rows.size = 0;
    for (size_t i = 0; i < assignment->span_count; i++)
        if (assignment->spans[i].rows.end > assignment->spans[i].rows.first)
            *BUFFER_PUSH(&forecaster->rows, RowRange) = assignment->spans[i].rows;
    if (assignment->spans)
        return;

    bool prunes = forecaster->query->prunes && pruner->column_count > 0;
    if (prunes) {
        pruner_consider_row_group(pruner, assignment->piece.row_group);
        if (!pruner_cutoffs_may_admit(pruner))
            return;
    }
    if (!prunes || is_loaded_whole(forecaster, assignment->file))
        *BUFFER_PUSH(&forecaster->rows, RowRange) = *rows;
    else if (pruner_bloom_may_match(pruner))
        pruner_select_pages(pruner, *rows, &forecaster->rows);
}

static void add_column(Forecaster *forecaster, int column, bool as_one, ByteBuffer *ranges) {
    FileBatch *batch = &forecaster->batch;
    const ColumnBinding *binding = batch->columns[column].binding;
    const RowRange *rows = BUFFER_ITEMS(&forecaster->rows, RowRange);
    for (int leaf = 0; leaf < binding->leaf_count; leaf++) {
        ChunkRef chunk = {batch->source, batch->footer, batch->row_group, binding->leaves[leaf]};
        if (!batch->read.use_page_index || rows->end - rows->first >= row_count_of(chunk) ||
            binding->kind != BOUND_TO_LEAF || leaf > 0) {
            chunk_ranges_add_whole(chunk, ranges);
            continue;
        }
        OffsetIndex index = offset_index_read(chunk, &batch->base.scratch);
        chunk_ranges_add_pages(chunk, &index, rows, BUFFER_COUNT(&forecaster->rows, RowRange),
                               as_one, ranges);
    }
}

static void list_needs(Forecaster *forecaster, const Assignment *assignment, bool as_one,
                       Needs *needs) {
    bool has_deciding = forecaster->pruner.column_count > 0 && !assignment->spans;
    needs->deciding.size = needs->others.size = 0;
    for (int column = 0; column < forecaster->batch.base.column_count && forecaster->rows.size > 0;
         column++) {
        if (forecaster->batch.columns[column].binding->leaf_count == 0)
            continue;
        if (is_loaded_whole(forecaster, assignment->file)) {
            *BUFFER_PUSH(&needs->deciding, FileRange) =
                (FileRange){0, forecaster->batch.source->size};
            return;
        }
        if (!has_deciding || pruner_uses_column(&forecaster->pruner, column))
            add_column(forecaster, column, as_one, &needs->deciding);
        else if (!forecaster->query->reads_only_deciding || forecaster->setup->drops_misfits)
            add_column(forecaster, column, as_one, &needs->others);
    }
}

bool forecast_find_needs(Forecaster *forecaster, const Assignment *assignment, bool waits,
                         Arena *holder, Needs *needs) {
    const OpenFile *opened = &assignment->file->opened;
    Source *source = opened->source;
    if (!source_is_remote(source) || source->memory)
        return true;
    TrialSource trial = {*source, source, waits, &forecaster->bytes_tried, ARRIVED};
    trial.source.read = read_if_arrived;
    trial.source.is_trial = true;
    forecaster->bytes_tried.size = 0;
    file_batch_set_file(&forecaster->batch, &trial.source, opened->footer, opened->bindings);
    file_batch_set_rows(&forecaster->batch, assignment->piece.row_group, (RowSet){0});

    int64_t limit = forecaster->setup->buffer_bytes;
    select_rows(forecaster, assignment);
    list_needs(forecaster, assignment, false, needs);
    /*
     * Pages that are too large to hold at once will be streamed, which needs few and long ranges.
     * So list them again, with one range for each column's pages.
     */
    if (ranges_size(&needs->deciding) > limit / 2 || ranges_size(&needs->others) > limit / 2)
        list_needs(forecaster, assignment, true, needs);
    if (trial.least_arrival != ON_ITS_WAY && forecaster->bytes_tried.size > 0)
        source->request(source, BUFFER_ITEMS(&forecaster->bytes_tried, FileRange),
                        BUFFER_COUNT(&forecaster->bytes_tried, FileRange), limit, holder);
    held_file_give_to_batch(assignment->file, &forecaster->batch);
    return trial.least_arrival == ARRIVED;
}
