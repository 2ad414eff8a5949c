/* The metadata of Delta Lake and Iceberg tables, and a catalog's replies. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../unit/fake_http.h"
#include "base/trees/json.h"
#include "lake/catalog/rest_catalog.h"
#include "lake/deletes/deleted_rows.h"
#include "lake/documents/avro.h"
#include "lake/documents/parquet_trees.h"
#include "lake/documents/roaring.h"
#include "lake/formats/formats.h"
#include "lake/snapshot/file_statistics.h"
#include "lake/snapshot/file_view.h"
#include "lake/snapshot/snapshot_copy.h"
#include "target.h"

#define MOST_ROWS 200000

static Bytes written(const Tree *tree, Arena *arena) {
    ByteBuffer text = buffer_in(arena);
    json_write(tree, &text);
    return take_copy(&(Bytes){text.data, text.size}, text.size, arena);
}

FUZZ(json) {
    Scratch memory = scratch_in(arena);
    Bytes once = written(json_parse(take_copy(&input, input.size, arena), "input", "", &memory),
                         arena),
          rest = once;
    const Tree *again = json_take(&rest, &memory);
    CHECK(again && rest.size == 0 && bytes_equal(once, written(again, arena)));
}

FUZZ(avro) {
    AvroReader *reader = avro_open(take_copy(&input, input.size, arena),
                                   (AvroName[]){{100, "file_path"}, {0}}, "", arena);
    for (const Tree *record; (record = avro_next(reader));)
        written(record, arena);
}

FUZZ(roaring) {
    RowBitmap rows = row_bitmap_for((int64_t)take_number(&input, 3) % MOST_ROWS, arena);
    roaring_add_to(input, &rows);
    CHECK(rows.words[rows.row_count / 64] >> rows.row_count % 64 == 0);
}

static void write_tree(void *arena, const Tree *tree) {
    written(tree, arena);
}

FUZZ(checkpoint) {
    static const WantedStruct wanted[] = {
        {"add", {"path", "partitionValues", "stats_parsed", "deletionVector"}},
        {"protocol", {"readerFeatures"}}};
    Bytes file = take_copy(&input, input.size, arena);
    parquet_trees_visit(source_over(file, (int64_t)file.size, arena), wanted, COUNT_OF(wanted),
                        write_tree, arena);
}

static const char *const FOLDERS[] = {"", "_delta_log", "metadata", "data", "ab"};
static char root[] = "/tmp/parquet_fdw_fuzz.XXXXXX";

static void remove_path(void *path) {
    remove(path);
}

static void remove_root(void) {
    for (int i = COUNT_OF(FOLDERS) - 1; i >= 0; i--) {
        char path[sizeof root + 16];
        snprintf(path, sizeof path, "%s/%s", root, FOLDERS[i]);
        rmdir(path);
    }
}

static void make_root(Scratch *memory) {
    static bool exists;
    if (exists)
        return;
    exists = true;
    CHECK(mkdtemp(root) && atexit(remove_root) == 0);
    for (int i = 1; i < COUNT_OF(FOLDERS); i++)
        CHECK(mkdir(scratch_format(memory, "%s/%s", root, FOLDERS[i]), 0700) == 0);
}

/* Each file is the number of its folder, then its name and its content, each after its size. */
static void unpack_files(Bytes input, Arena *arena) {
    Scratch memory = scratch_in(arena);
    make_root(&memory);
    while (input.size > 0) {
        const char *folder = FOLDERS[take_number(&input, 1) % COUNT_OF(FOLDERS)],
                   *name = (const char *)take_copy(&input, take_number(&input, 1), arena).data;
        Bytes content = take_copy(&input, take_number(&input, 2), arena);
        if (!*name || *name == '.' || strchr(name, '/'))
            continue;
        const char *path = scratch_format(&memory, "%s/%s/%s", root, folder, name);
        FILE *file = fopen(path, "w");
        if (!file)
            continue;
        arena_on_release(arena_create(arena, "file"), remove_path, (void *)path);
        CHECK(fwrite(content.data, 1, content.size, file) == content.size && fclose(file) == 0);
    }
}

static const Service *refuse_service(Store *store, Scheme scheme) {
    host_fail(FAIL_BAD_PATH, place_of_file(NULL), "there is no remote storage");
}

static Store *local_store(Arena *arena) {
    Store *store = ARENA_NEW(arena, Store, 1);
    store->find_service = refuse_service;
    store_init(store, arena);
    return store;
}

static void use_file(const DataFile *file, Store *store, Arena *arena) {
    Scratch memory = scratch_in(arena);
    const TableSchema *table = &file->snapshot->schema;
    const Schema *schema = &table->footer.schema;
    CHECK(strncmp(file->path, root, strlen(root)) == 0 || url_is_in_bucket(file->path));
    for (int i = 0; i < schema->leaf_count; i++) {
        const SchemaNode *leaf = schema->leaves[i];
        const Statistics *known = file_statistics(file, leaf);
        const PartitionValue *constant = data_file_constant(file, leaf);
        const Bytes values[] = {known->min, known->max, constant ? constant->value : (Bytes){0},
                                notes_of(table, leaf)->default_value};
        for (int v = 0; v < COUNT_OF(values); v++)
            CHECK(!values[v].data || leaf->physical == PHYSICAL_BYTE_ARRAY ||
                  values[v].size == GREATER(leaf_width(leaf), 1));
        if (known->min.data && file_has_bucket(file, leaf))
            file_bucket_may_hold(file, leaf, known->min);
    }
    ListedPath listed = listed_data_file(file);
    const Footer *footer =
        footer_read(store_open(store, &listed, arena), NULL, (ColumnChoice){0}, arena);
    file_view_of(table, &footer->schema, file->path, &memory);
    if (data_file_may_have_deletes(file) && footer->row_count <= MOST_ROWS)
        deleted_rows_read(file, footer->row_count, &(DeleteCache){store, 1 << 16, arena}, arena);
}

/* The files are used through a copy of the snapshot, as in a worker. */
static void read_table(FormatName name, Bytes input, Arena *arena) {
    Scratch memory = scratch_in(arena);
    uint64_t choice = take_number(&input, 1);
    unpack_files(input, arena);
    const TableFormat *format = &TABLE_FORMATS[name];
    TableRequest request = {format,
                            local_store(arena),
                            &memory,
                            .paths = {scratch_format(&memory, "%s/", root)},
                            .version = choice & 1 ? "1" : NULL,
                            .has_time = choice == 2,
                            .time = INT64_C(1) << 52,
                            .guesses_version = true};
    ByteBuffer out = buffer_in(arena);
    if (choice & 4)
        format->list_versions(&request, &out);
    TableSnapshot *snapshot = snapshot_create(&format->snapshot_methods, arena);
    format->read(&request, format->locate(&request), snapshot);

    ListedPath *files = ARENA_NEW(arena, ListedPath, snapshot->file_count);
    for (int i = 0; i < snapshot->file_count; i++)
        files[i] = listed_data_file(&snapshot->files[i]);
    out.size = 0;
    snapshot_pack(snapshot, files, snapshot->file_count, &out);
    const TableSnapshot *copy = snapshot_unpack(out.data, snapshot->methods, arena);
    CHECK(copy->file_count == snapshot->file_count);
    for (int i = 0; i < copy->file_count; i++)
        use_file(&copy->files[i], request.store, arena);
}

FUZZ(delta_table) {
    read_table(FORMAT_DELTA, input, arena);
}

FUZZ(iceberg_table) {
    read_table(FORMAT_ICEBERG, input, arena);
}

/* One text serves as the token's reply, the configuration, the table and the listing. */
FUZZ(catalog) {
    static int runs;
    Scratch memory = scratch_in(arena);
    remote_source_over(input, arena);
    Catalog catalog = {"http://catalog.invalid", scratch_format(&memory, "%d", runs++),
                       .client_id = "a", .client_secret = "b"};
    CatalogTable table = catalog_load_table(&catalog, "n.t", local_store(arena), &memory);
    CHECK(!table.storage.endpoint || url_is_endpoint(table.storage.endpoint));
    catalog_list_tables(&catalog, (PathList){(const char *[]){"n"}, 1}, local_store(arena),
                        &memory);
}
