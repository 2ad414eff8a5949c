#include "pg/scan/merge_operator.h"

#include "lib/binaryheap.h"
#include "miscadmin.h"
#include "optimizer/optimizer.h"
#include "pgtime.h"
#include "utils/memutils.h"
#include "utils/tuplesort.h"

#include "pg/host/host.h"
#include "pg/operator/row_output.h"
#include "pg/scan/scan_operator.h"
#include "pg/table/row_order.h"

/* Rows that should already be in order: those of one file, or of all files one after another. */
typedef struct Stream {
    TableReader *reader;
    RowOutput *output;
    TupleTableSlot *row;
} Stream;

/* The state of one pass. All of it, with the readers, lives in `context`. */
typedef struct Merge {
    MemoryContext context;
    ScanOperatorState *scan;
    RowOrder order; /* it remembers the last row given, to check the order */

    Stream *streams;
    int stream_count;
    binaryheap *heap; /* of the indexes of the streams that still have a row */

    Tuplesortstate *sort; /* NULL unless there were too many files to merge */
    TupleTableSlot *sorted_row;
} Merge;

/* The heap keeps its greatest element first, so the comparison is reversed. */
static int order_streams(Datum a, Datum b, void *argument) {
    const Merge *merge = argument;
    return row_order_compare(&merge->order, merge->streams[DatumGetInt32(b)].row,
                             merge->streams[DatumGetInt32(a)].row);
}

static void add_stream(Merge *merge, TableReader *reader) {
    Stream *stream = &merge->streams[merge->stream_count];
    stream->reader = reader;
    stream->output = row_output_create(&reader->input, NULL, reader->context);
    stream->row = row_output_next(stream->output);
    if (stream->row)
        binaryheap_add_unordered(merge->heap, Int32GetDatum(merge->stream_count++));
    else
        reader_release(reader);
}

static TableReader *start_reader(Merge *merge, ListedPath *files, int count, WorkQueue **queue) {
    ScanOperatorState *scan = merge->scan;
    TableReader *reader = reader_create(scan->table, scan->counters);
    MemoryContextSetParent(reader->context, merge->context);
    reader->buffer_shares = Max(scan->files.count, 1) / Max(count, 1);
    reader_begin_pass(reader, scan->pass_quals, ALL_PARAMETERS);
    reader_start(reader, (FileList){files, count}, scan_operator_queue(scan, queue, count));
    return reader;
}

/* Starts every reader before it reads any, so that the requests for remote files overlap. */
static void merge_files(Merge *merge) {
    ScanOperatorState *scan = merge->scan;
    const FileList *files = &scan->files;
    List *readers = NIL;
    ListCell *cell;
    if (!scan->file_queues)
        scan->file_queues = ARENA_NEW(arena_of(scan->table->context), WorkQueue *, files->count);
    for (int i = 0; i < files->count; i++) {
        TableReader *reader = start_reader(merge, &files->files[i], 1, &scan->file_queues[i]);
        scan_fetch_ahead(reader->scan, 1, false);
        readers = lappend(readers, reader);
    }
    foreach (cell, readers)
        add_stream(merge, lfirst(cell));
}

static void sort_all_rows(Merge *merge) {
    const Table *table = merge->scan->table;
    AttrNumber *attributes = palloc(merge->order.key_count * sizeof *attributes);
    Oid *collations = palloc(merge->order.key_count * sizeof *collations);
    for (int i = 0; i < merge->order.key_count; i++) {
        attributes[i] = merge->order.keys[i].ssup_attno;
        collations[i] = merge->order.keys[i].ssup_collation;
    }
    merge->sort = tuplesort_begin_heap(
        table->layout.descriptor, merge->order.key_count, attributes, merge->order.operators,
        collations, palloc0(merge->order.key_count), work_mem, NULL, TUPLESORT_NONE);
    merge->sorted_row = MakeSingleTupleTableSlot(table->layout.descriptor, &TTSOpsMinimalTuple);

    ScanOperatorState *scan = merge->scan;
    TableReader *reader = start_reader(merge, scan->files.files, scan->files.count, &scan->queue);
    RowOutput *output = row_output_create(&reader->input, NULL, reader->context);
    for (TupleTableSlot *row; (row = row_output_next(output));)
        tuplesort_puttupleslot(merge->sort, row);
    reader_release(reader);
    tuplesort_performsort(merge->sort);
}

static Merge *merge_start(ScanOperatorState *scan, List *attributes) {
    MemoryContext context = AllocSetContextCreate(scan->table->context, "parquet_fdw merge",
                                                  ALLOCSET_DEFAULT_SIZES),
                  caller = MemoryContextSwitchTo(context);
    Merge *merge = palloc(sizeof *merge);
    const FileList *files = &scan->files;
    const TableOptions *options = &scan->table->options;
    *merge = (Merge){context, scan, row_order_by(scan->table->layout.descriptor, attributes),
                     palloc((files->count + 1) * sizeof(Stream))};
    merge->heap = binaryheap_allocate(files->count + 1, order_streams, merge);

    if (options->files_in_order)
        add_stream(merge, start_reader(merge, files->files, files->count, &scan->queue));
    else if (files->count > most_merged_files(options))
        sort_all_rows(merge);
    else
        merge_files(merge);
    binaryheap_build(merge->heap);
    MemoryContextSwitchTo(caller);
    return merge;
}

static _Noreturn void report_disorder(const Merge *merge, const Stream *stream) {
    const FileBatch *batch = &stream->reader->scan->batch;
    const TableOptions *options = &merge->scan->table->options;
    ereport(ERROR, errcode(ERRCODE_DATA_EXCEPTION),
            errmsg("rows are not sorted by \"%s\" in %s", options->sorted,
                   describe_place((Place){batch->source->name, batch->row_group})),
            errdetail("The option \"sorted\" promises ascending order with NULLs last%s.",
                      options->files_in_order
                          ? ", and \"files_in_order\" that it holds from file to file"
                          : ""),
            errhint("Sort the data, or drop the option."));
}

/* Moves on the stream that gave the last row, which is still at the top of the heap. */
static void advance_top_stream(Merge *merge) {
    Datum top = binaryheap_first(merge->heap);
    Stream *stream = &merge->streams[DatumGetInt32(top)];
    stream->row = row_output_next(stream->output);
    if (!stream->row) {
        reader_release(stream->reader);
        binaryheap_remove_first(merge->heap);
        return;
    }
    if (row_order_compare(&merge->order, stream->row, NULL) < 0)
        report_disorder(merge, stream);
    binaryheap_replace_first(merge->heap, top);
}

static TupleTableSlot *merge_next(Merge *merge) {
    if (merge->sort)
        return tuplesort_gettupleslot(merge->sort, true, false, merge->sorted_row, NULL)
                   ? merge->sorted_row
                   : NULL;
    if (merge->order.has_last_row && !binaryheap_empty(merge->heap))
        advance_top_stream(merge);
    if (binaryheap_empty(merge->heap))
        return NULL;
    TupleTableSlot *row = merge->streams[DatumGetInt32(binaryheap_first(merge->heap))].row;
    row_order_remember(&merge->order, row);
    return row;
}

static void merge_end(Merge *merge) {
    if (merge->sort)
        tuplesort_end(merge->sort);
    MemoryContextDelete(merge->context);
}

typedef struct MergeOperatorState {
    OperatorState base;
    const MergeOperator *plan;
    Merge *merge; /* NULL before a pass, and after its last row */
    bool is_finished;
} MergeOperatorState;

static void stop(OperatorState *state) {
    MergeOperatorState *merging = (MergeOperatorState *)state;
    if (merging->merge)
        merge_end(merging->merge);
    merging->merge = NULL;
    merging->is_finished = false;
}

/*
 * A plain scan follows a change of time zone by filtering again from its current row. Here each
 * file has been filtered ahead to a different row, so there is no one place to start again at.
 */
static void require_same_time_zone(const ScanOperatorState *scan) {
    if (RARELY(scan->table->layout.zone.rules != session_timezone) &&
        contain_mutable_functions((Node *)scan->plan->quals))
        ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
                errmsg("the time zone changed during a scan of sorted files"),
                errhint("Set the time zone before the first fetch."));
}

static TupleTableSlot *next_tuple(OperatorState *state) {
    MergeOperatorState *merging = (MergeOperatorState *)state;
    ScanOperatorState *scan = (ScanOperatorState *)state->input;
    if (merging->is_finished)
        return NULL;
    if (!merging->merge) {
        scan_operator_prepare(scan);
        merging->merge = merge_start(scan, merging->plan->attributes);
    }
    require_same_time_zone(scan);
    TupleTableSlot *row = merge_next(merging->merge);
    if (!row) {
        stop(state);
        scan_operator_finish_pass(scan);
        merging->is_finished = true;
    }
    return row;
}

OperatorState *merge_operator_begin(const MergeOperator *plan, OperatorState base) {
    static const OperatorMethods methods = {.next = next_tuple, .stop = stop};
    MergeOperatorState *merging = palloc(sizeof *merging);
    base.methods = &methods;
    *merging = (MergeOperatorState){base, plan};
    return &merging->base;
}
