#include "pg/write/dataset_writer.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "pg/host/host.h"
#include "pg/write/held_rows.h"

#define MOST_OPEN_FOLDERS 8

struct DatasetWriter {
    FileSeries series;
    WriteOptions options;
    TupleDesc descriptor;
    List *bloom_names; /* of the columns that get Bloom filters, as the files have them */
    PartitionFolders *folders;
    MemoryContext row_context;
    HeldRows *held; /* NULL if no row is */
    int measured_rows;
    bool has_schema;
};

int attribute_in_option(TupleDesc descriptor, const char *name, const char *option) {
    for (int i = 0; i < descriptor->natts; i++)
        if (!TupleDescAttr(descriptor, i)->attisdropped &&
            strcmp(NameStr(TupleDescAttr(descriptor, i)->attname), name) == 0)
            return i;
    ereport(ERROR, errcode(ERRCODE_UNDEFINED_COLUMN),
            errmsg("column \"%s\" in option \"%s\" does not exist", name, option));
}

/*
 * Returns the attributes that an option lists, each of which must be among those that are written.
 */
static List *attributes_in(const DatasetWriter *writer, const char **names, const char *option,
                           const char *value) {
    List *attributes = NIL;
    ListCell *cell;
    foreach (cell, columns_in_option(option, value)) {
        int attribute = attribute_in_option(writer->descriptor, lfirst(cell), option);
        if (!names[attribute] || list_member_int(attributes, attribute))
            reject_option_value(option, value,
                                "Name each column once, and only those that are written.");
        attributes = lappend_int(attributes, attribute);
    }
    return attributes;
}

DatasetWriter *dataset_writer_create(TupleDesc descriptor, const char **names,
                                     const WriteOptions *options, DraftSet *drafts, Sink *stream) {
    MemoryContext context = AllocSetContextCreate(CurrentMemoryContext, "parquet_fdw writer",
                                                  ALLOCSET_DEFAULT_SIZES),
                  caller = MemoryContextSwitchTo(context);
    DatasetWriter *writer = palloc(sizeof *writer);
    descriptor = CreateTupleDescCopy(descriptor);
    *writer = (DatasetWriter){
        {&writer->options, .drafts = drafts, .stream = stream, .context = context},
        *options,
        descriptor,
        .row_context = AllocSetContextCreate(context, "parquet_fdw row", ALLOCSET_DEFAULT_SIZES)};
    const char **stored = palloc(descriptor->natts * sizeof *stored);
    for (int i = 0; i < descriptor->natts; i++)
        stored[i] = names ? names[i] : NameStr(TupleDescAttr(descriptor, i)->attname);

    ListCell *cell;
    List *keys = attributes_in(writer, stored, "partition_by", options->partition_by);
    writer->folders = partition_folders_create(descriptor, keys, stored);
    foreach (cell, keys)
        stored[lfirst_int(cell)] = NULL;
    foreach (cell, attributes_in(writer, stored, "bloom_filter", options->bloom_filter))
        writer->bloom_names = lappend(writer->bloom_names,
                                      (void *)text_as_utf8(pstrdup(stored[lfirst_int(cell)])).data);
    writer->series.encoder = row_encoder_create(descriptor, stored, options->numerics);
    MemoryContextSwitchTo(caller);
    return writer;
}

static void fix_schema(DatasetWriter *writer) {
    MemoryContext caller = MemoryContextSwitchTo(writer->series.context);
    Schema schema = row_encoder_schema(writer->series.encoder);
    bool *has_bloom_filter = palloc0(schema.leaf_count);
    ListCell *cell;
    FOR_EACH_CHILD (column, schema.nodes)
        foreach (cell, writer->bloom_names)
            if (node_is_named(column, lfirst(cell)))
                memset(has_bloom_filter + column->first_leaf, true, column->leaf_count);
    writer->series.recipe =
        (FileRecipe){schema, has_bloom_filter,
                     page_writer_create(writer->options.codec, writer->options.compression_level,
                                        arena_of(writer->series.context))};
    writer->has_schema = true;
    MemoryContextSwitchTo(caller);
}

static MemoryContext start_row(DatasetWriter *writer) {
    MemoryContextReset(writer->row_context);
    return MemoryContextSwitchTo(writer->row_context);
}

static void hold(DatasetWriter *writer, const TupleTableSlot *row, const Folder *folder) {
    MemoryContext caller = MemoryContextSwitchTo(writer->series.context);
    if (!writer->held)
        writer->held = held_rows_create(writer->descriptor);
    held_rows_add(writer->held, row, folder->number);
    MemoryContextSwitchTo(caller);
}

/* If more rows may follow, those of a folder that may not be open are held again. */
static void write_held_rows(DatasetWriter *writer, bool are_the_last) {
    HeldRows *held = writer->held;
    Folder *previous = NULL;
    int number;
    writer->held = NULL;
    for (const TupleTableSlot *row; held && (row = held_rows_next(held, &number));) {
        CHECK_FOR_INTERRUPTS();
        MemoryContext caller = start_row(writer);
        Folder *folder = list_nth(all_folders(writer->folders), number);
        if (are_the_last && previous && previous != folder)
            folder_close_file(&writer->series, previous);
        if (are_the_last || number < MOST_OPEN_FOLDERS)
            folder_add_row(&writer->series, folder, row);
        else
            hold(writer, row, folder);
        previous = folder;
        MemoryContextSwitchTo(caller);
    }
}

bool dataset_writer_needs_measuring(const DatasetWriter *writer) {
    return row_encoder_needs_measuring(writer->series.encoder);
}

void dataset_writer_measure(DatasetWriter *writer, TupleTableSlot *row) {
    slot_getallattrs(row);
    MemoryContext caller = start_row(writer);
    row_encoder_measure(writer->series.encoder, row);
    MemoryContextSwitchTo(caller);
}

static bool measures_next_row(const DatasetWriter *writer) {
    return writer->options.numerics.kind == NUMERIC_AS_MEASURED &&
           dataset_writer_needs_measuring(writer) &&
           writer->measured_rows < writer->options.row_group_size;
}

void dataset_writer_add(DatasetWriter *writer, TupleTableSlot *row) {
    if (!writer->has_schema && !measures_next_row(writer)) {
        fix_schema(writer);
        write_held_rows(writer, false);
    }
    slot_getallattrs(row);
    MemoryContext caller = start_row(writer);
    Folder *folder = folder_of_row(writer->folders, row);
    if (!writer->has_schema) {
        row_encoder_measure(writer->series.encoder, row);
        writer->measured_rows++;
    }
    if (writer->has_schema && folder->number < MOST_OPEN_FOLDERS)
        folder_add_row(&writer->series, folder, row);
    else
        hold(writer, row, folder);
    MemoryContextSwitchTo(caller);
}

int64 dataset_writer_bytes(const DatasetWriter *writer) {
    return writer->series.bytes_written;
}

static void close_all_files(DatasetWriter *writer) {
    ListCell *cell;
    foreach (cell, all_folders(writer->folders))
        folder_close_file(&writer->series, lfirst(cell));
}

void dataset_writer_finish(DatasetWriter *writer) {
    MemoryContext caller = MemoryContextSwitchTo(writer->series.context);
    if (!writer->has_schema)
        fix_schema(writer);
    close_all_files(writer);
    write_held_rows(writer, true);
    if (!writer->options.partition_by && writer->series.bytes_written == 0)
        folder_open_file(&writer->series, linitial(all_folders(writer->folders)));
    close_all_files(writer);
    ListCell *cell;
    foreach (cell, writer->series.drafts ? all_folders(writer->folders) : NIL) {
        const Folder *folder = lfirst(cell);
        draft_set_end_directory(writer->series.drafts, folder->path, folder->file_count);
    }
    MemoryContextSwitchTo(caller);
    MemoryContextDelete(writer->series.context);
}
