#include "pg/transfer/file_rows.h"

#include "pg/host/host.h"
#include "pg/scan/table_reader.h"
#include "pg/store/server_store.h"

static void want_nothing(void *context, Schema *schema, uint8_t *wants) {
}

static void require_column_count(Store *store, const ListedPath *file, int expected) {
    Arena *arena = arena_create(arena_of(CurrentMemoryContext), "parquet_fdw footer");
    const Footer *footer = file->data ? &file->data->snapshot->schema.footer
                                      : store_read_footer(store, store_open(store, file, arena),
                                                          (ColumnChoice){want_nothing});
    int count = footer->schema.nodes->child_count;
    arena_destroy(arena);
    if (count != expected)
        ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
                errmsg("%s has %d columns, but %d are expected",
                       describe_place(place_of_file(file->path)), count, expected),
                errhint("List the table's columns, or set the option match_by to 'name'."));
}

RowOutput *file_rows_open(const char *path, bool is_literal, Oid server, TupleDesc descriptor,
                          MatchBy match_by) {
    Arena *arena = arena_of(CurrentMemoryContext);
    Table *table = table_of_descriptor(descriptor, store_for_server(server));
    table->options.missing_columns = MISSING_ERROR;
    table->options.hive_partitioning = match_by == MATCH_BY_NAME;

    Scratch *memory = ARENA_NEW(arena, Scratch, 1);
    *memory = scratch_in(arena);
    Listing listing = listing_in(table->store, memory);
    table->options.filename = path;
    FileList files =
        file_list_from(&listing, &table->options, is_literal ? &(PathList){&path, 1} : NULL);
    for (int i = 0; match_by == MATCH_BY_POSITION && i < files.count; i++)
        require_column_count(table->store, &files.files[i], table->attribute_count);
    for (int i = 0; match_by == MATCH_BY_POSITION && i < table->attribute_count; i++)
        table->columns[i].place_in_file = i;

    TableReader *reader = reader_create(table, ARENA_NEW(arena, int64_t, SCAN_COUNTERS));
    reader_begin_pass(reader, (Quals){0}, NO_PARAMETERS);
    reader_start(reader, files, NULL);
    return row_output_create(&reader->input, NULL, reader->context);
}
