#include "engine/pruning/pruning.h"

#include "engine/expr/evaluate.h"
#include "engine/kernels/cast.h"
#include "engine/pruning/probe.h"
#include "engine/pruning/statistics_range.h"
#include "parquet/metadata/bloom.h"

/* With more probes than this, some false positive is all but certain. */
#define MOST_BLOOM_PROBES 4096

void pruner_init(Pruner *pruner, FileBatch *batch, const FilterList *filters, const Cutoff *cutoffs,
                 int cutoff_count, bool use_statistics) {
    *pruner = (Pruner){batch,
                       filters,
                       cutoffs,
                       cutoff_count,
                       use_statistics,
                       .columns = ARENA_NEW(batch->arena, int, batch->base.column_count),
                       .ranges = ARENA_NEW(batch->arena, ValueRange, batch->base.column_count),
                       .scratch = scratch_in(batch->arena)};
    bool *is_used = scratch_alloc_zeroed(&pruner->scratch, (size_t)batch->base.column_count);
    for (int i = 0; i < filters->count; i++)
        expr_mark_columns(filters->filters[i].settled, is_used);
    for (int i = 0; i < cutoff_count; i++)
        expr_mark_columns(cutoffs[i].key, is_used);
    for (int column = 0; column < batch->base.column_count; column++)
        if (is_used[column])
            pruner->columns[pruner->column_count++] = column;
}

void pruner_release(Pruner *pruner) {
    if (!pruner->batch)
        return;
    arena_free(pruner->columns);
    arena_free(pruner->ranges);
    scratch_release(&pruner->scratch);
    pruner->batch = NULL;
}

bool pruner_uses_column(const Pruner *pruner, int column) {
    for (int i = 0; i < pruner->column_count; i++)
        if (pruner->columns[i] == column)
            return true;
    return false;
}

static ValueRange range_of_row_numbers(Pruner *pruner, const FileColumn *column, int row_group,
                                       RowRange rows) {
    int64_t before = pruner->batch->footer->row_groups[row_group].first_row;
    ValueRange numbers = {!column->binding->keeps_nulls,
                          false,
                          true,
                          true,
                          true,
                          {.integer = before + rows.first},
                          {.integer = before + rows.end - 1}};
    if (!column->binding->has_cast_kernel)
        return range_of_anything(column->type);
    return range_of_cast(numbers, type_of(TYPE_INT8), column->type, pruner->batch->base.zone,
                         &pruner->scratch);
}

/* Returns whether `binding->node` has all the values that the column has in a row group. */
static bool leaf_has_all_values(const Pruner *pruner, const ColumnBinding *binding, int row_group) {
    const FileBatch *batch = pruner->batch;
    if (binding->kind != BOUND_TO_LEAF &&
        !(binding->kind == BOUND_TO_PICK &&
          (binding->pick.gives == PICK_VALUE || binding->pick.gives == PICK_ELEMENTS)))
        return false;
    if (!binding->variant)
        return true;
    ChunkRef binaries = {batch->source, batch->footer, row_group,
                         binding->leaves[binding->leaf_count - 1]};
    if (!pruner->use_statistics || chunk_of(binaries)->is_locked)
        return false;
    Statistics statistics = chunk_statistics(binaries);
    return statistics.null_count == statistics.value_count;
}

static bool is_plain_leaf(const Pruner *pruner, const ColumnBinding *binding) {
    return binding->kind == BOUND_TO_LEAF &&
           leaf_has_all_values(pruner, binding, pruner->batch->row_group);
}

/* Under a NULL struct every leaf is NULL too, so a leaf without NULLs rules those out. */
static ValueRange range_of_presence(Pruner *pruner, const FileColumn *column, int row_group) {
    const ColumnBinding *binding = column->binding;
    ValueRange range = range_of_anything(column->type);
    ChunkRef chunk = file_batch_chunk(pruner->batch, row_group, binding->node);
    range.may_be_null = binding->pick.entry != PICK_FIRST || binding->variant ||
                        (binding->pick.present_level > 0 &&
                         (binding->node->max_repetition > 0 || chunk_of(chunk)->is_locked ||
                          chunk_statistics(chunk).null_count != 0));
    return range;
}

static ValueRange range_in_row_group(Pruner *pruner, const FileColumn *column, int row_group) {
    FileBatch *batch = pruner->batch;
    const ColumnBinding *binding = column->binding;
    if (binding->kind == BOUND_TO_CONSTANT)
        return range_of_cell(binding->constant, column->type);
    if (binding->kind == BOUND_TO_ROW_NUMBER)
        return range_of_row_numbers(pruner, column, row_group,
                                    (RowRange){0, batch->footer->row_groups[row_group].row_count});
    if (pruner->use_statistics && binding->kind == BOUND_TO_PICK &&
        binding->pick.gives == PICK_PRESENCE)
        return range_of_presence(pruner, column, row_group);
    if (!pruner->use_statistics || !leaf_has_all_values(pruner, binding, row_group))
        return range_of_anything(column->type);

    ChunkRef chunk = file_batch_chunk(batch, row_group, binding->node);
    if (chunk_of(chunk)->is_locked)
        return range_of_anything(column->type);
    Statistics statistics = chunk_statistics(chunk);
    return range_of_statistics(&statistics, binding, column->type, batch->base.zone,
                               &pruner->scratch);
}

void pruner_consider_row_group(Pruner *pruner, int row_group) {
    scratch_reset(&pruner->scratch);
    for (int i = 0; i < pruner->column_count; i++)
        pruner->ranges[pruner->columns[i]] =
            range_in_row_group(pruner, &pruner->batch->columns[pruner->columns[i]], row_group);
}

ValueRange pruner_range(Pruner *pruner, const BatchExpr *expr) {
    return expr_range(expr,
                      &(RangeContext){pruner->ranges, pruner->batch->base.zone, &pruner->scratch});
}

bool pruner_filters_may_match(Pruner *pruner) {
    for (int i = 0; i < pruner->filters->count; i++) {
        const Filter *filter = &pruner->filters->filters[i];
        if (filter->may_prune && !range_may_be_true(pruner_range(pruner, filter_qual(filter))))
            return false;
    }
    return true;
}

bool pruner_cutoffs_may_admit(Pruner *pruner) {
    for (int i = 0; i < pruner->cutoff_count; i++) {
        const Cutoff *cutoff = &pruner->cutoffs[i];
        if (cutoff_may_admit(cutoff, cutoff_best_rank(cutoff, pruner_range(pruner, cutoff->key))))
            return true;
    }
    return pruner->cutoff_count == 0;
}

/* Fills `probe` and returns true if `expr` is a test that a Bloom filter of the chunk can serve. */
static bool as_probe(const Pruner *pruner, const BatchExpr *expr, int row_group, Probe *probe) {
    if (!probe_of(expr, probe))
        return false;
    const FileColumn *column = &pruner->batch->columns[probe->column];
    const ColumnBinding *binding = column->binding;
    return leaf_has_all_values(pruner, binding, row_group) && probe_suits(binding, column->type) &&
           chunk_of(file_batch_chunk(pruner->batch, row_group, binding->node))
                   ->bloom_filter.offset > 0;
}

static bool bloom_may_hold(Pruner *pruner, Probe probe) {
    const FileColumn *column = &pruner->batch->columns[probe.column];
    Bytes *stored;
    size_t count;
    if (!probe_stored_values(probe, column->binding, column->type, pruner->ranges[probe.column],
                             MOST_BLOOM_PROBES, &stored, &count, &pruner->scratch))
        return true;
    uint64_t *hashes = SCRATCH_ARRAY(&pruner->scratch, uint64_t, count);
    for (size_t i = 0; i < count; i++)
        hashes[i] = bloom_hash(stored[i]);
    return bloom_may_hold_any(
        file_batch_chunk(pruner->batch, pruner->batch->row_group, column->binding->node), hashes,
        count, &pruner->scratch);
}

static bool bloom_may_match(Pruner *pruner, const BatchExpr *expr) {
    Probe probe;
    if (expr->kind != EXPR_AND && expr->kind != EXPR_OR)
        return as_probe(pruner, expr, pruner->batch->row_group, &probe)
                   ? bloom_may_hold(pruner, probe)
                   : range_may_be_true(pruner_range(pruner, expr));
    for (int i = 0; i < expr->arg_count; i++)
        if (bloom_may_match(pruner, expr->args[i]) == (expr->kind == EXPR_OR))
            return expr->kind == EXPR_OR;
    return expr->kind == EXPR_AND;
}

bool pruner_bloom_may_match(Pruner *pruner) {
    for (int i = 0; pruner->use_statistics && i < pruner->filters->count; i++) {
        const Filter *filter = &pruner->filters->filters[i];
        if (filter->may_prune && !bloom_may_match(pruner, filter_qual(filter)))
            return false;
    }
    return true;
}

bool pruner_has_bloom_for(Pruner *pruner, const BatchExpr *qual, int row_group) {
    Probe probe;
    return pruner->use_statistics && as_probe(pruner, qual, row_group, &probe);
}

/* A column with a usable page index, and the page that pruner_select_pages() has reached in it. */
typedef struct IndexedColumn {
    int column;
    const PageLocation *locations;
    const Statistics *statistics;
    int page;
} IndexedColumn;

static bool read_page_index(Pruner *pruner, int column, int64_t first_row, IndexedColumn *indexed) {
    FileBatch *batch = pruner->batch;
    const ColumnBinding *binding = batch->columns[column].binding;
    if (!is_plain_leaf(pruner, binding))
        return false;
    ChunkRef chunk = file_batch_chunk(batch, batch->row_group, binding->node);
    if (chunk_of(chunk)->column_index.size == 0 || chunk_of(chunk)->data_page_count == 1)
        return false;

    const OffsetIndex *offsets = chunk_cursor_index(&file_batch_reader(batch, column)->cursor);
    const Statistics *statistics =
        offsets->page_count > 1 ? column_index_read(chunk, offsets, &pruner->scratch) : NULL;
    if (statistics)
        *indexed = (IndexedColumn){column, offsets->pages, statistics,
                                   offset_index_find(offsets, first_row)};
    return statistics != NULL;
}

static void keep_rows(ByteBuffer *kept, RowRange rows) {
    RowRange *last =
        kept->size ? BUFFER_ITEMS(kept, RowRange) + BUFFER_COUNT(kept, RowRange) - 1 : NULL;
    if (last && last->end == rows.first)
        last->end = rows.end;
    else
        *BUFFER_PUSH(kept, RowRange) = rows;
}

RowRange pruner_select_pages(Pruner *pruner, RowRange rows, ByteBuffer *kept) {
    RowRange best = {0};
    int64_t best_rank = INT64_MAX;
    IndexedColumn *indexed = SCRATCH_ARRAY(&pruner->scratch, IndexedColumn, pruner->column_count);
    ValueRange *of_row_group = SCRATCH_ARRAY(&pruner->scratch, ValueRange, pruner->column_count);
    int count = 0;
    for (int i = 0; pruner->use_statistics && i < pruner->column_count; i++) {
        of_row_group[count] = pruner->ranges[pruner->columns[i]];
        count += read_page_index(pruner, pruner->columns[i], rows.first, &indexed[count]);
    }

    /*
     * Each column's pages end at different rows. So judge one stretch at a time, within which no
     * column moves to another page.
     */
    for (RowRange stretch = {rows.first}; stretch.first < rows.end; stretch.first = stretch.end) {
        host_poll();
        stretch.end = rows.end;
        for (IndexedColumn *at = indexed; at < indexed + count; at++) {
            const FileColumn *column = &pruner->batch->columns[at->column];
            at->page += at->locations[at->page].end_row == stretch.first;
            stretch.end = LESSER(stretch.end, at->locations[at->page].end_row);
            pruner->ranges[at->column] =
                range_of_statistics(&at->statistics[at->page], column->binding, column->type,
                                    pruner->batch->base.zone, &pruner->scratch);
        }
        if (count > 0 && !(pruner_filters_may_match(pruner) && pruner_cutoffs_may_admit(pruner)))
            continue;
        keep_rows(kept, stretch);
        int64_t rank =
            pruner->cutoff_count > 0
                ? cutoff_best_rank(pruner->cutoffs, pruner_range(pruner, pruner->cutoffs->key))
                : INT64_MAX;
        if (rank < best_rank) {
            best_rank = rank;
            best = stretch;
        }
    }
    for (int i = 0; i < count; i++)
        pruner->ranges[indexed[i].column] = of_row_group[i];
    return best;
}

static bool dictionary_may_match(Pruner *pruner, BatchExpr *qual, int64_t rows_to_read) {
    FileBatch *batch = pruner->batch;
    int column = qual->sole_column;
    if (column < 0 || qual->has_unknown || !is_plain_leaf(pruner, batch->columns[column].binding))
        return true;
    const ColumnChunk *chunk =
        chunk_of(file_batch_chunk(batch, batch->row_group, batch->columns[column].binding->node));
    if (!chunk_has_dictionary(chunk) ||
        (chunk->data_page_count != ABSENT && !chunk->only_dictionary_pages))
        return true;

    /* Testing a dictionary with more entries than there are rows to read would save nothing. */
    ColumnReader *reader = file_batch_reader(batch, column);
    if (!column_reader_has_dictionary(reader) ||
        chunk_cursor_dictionary(&reader->cursor)->count > rows_to_read)
        return true;
    file_batch_load_dictionary(batch, column);
    return expr_may_match_dictionary(qual, &batch->base, pruner->ranges[column].may_be_null) ||
           !column_reader_is_all_dictionary(reader);
}

bool pruner_dictionaries_may_match(Pruner *pruner, int64_t rows_to_read) {
    const FilterList *list = pruner->filters;
    for (int i = 0; i < list->leader_count; i++) {
        for (int index = list->order[i]; index != NO_FILTER;
             index = list->filters[index].follower) {
            const Filter *filter = &list->filters[index];
            if (filter->may_prune &&
                !dictionary_may_match(pruner, filter_qual(filter), rows_to_read))
                return false;
        }
    }
    return true;
}
