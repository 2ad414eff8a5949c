#include "lake/iceberg/manifest_list.h"

#include "lake/documents/avro.h"
#include "lake/documents/limits.h"

static const AvroName FIELDS[] = {{500, "manifest_path"},     {502, "partition_spec_id"},
                                  {517, "content"},           {515, "sequence_number"},
                                  {504, "added_files_count"}, {505, "existing_files_count"},
                                  {519, "key_metadata"},      {0}};

void refuse_key_metadata(const Tree *record, const char *file) {
    if (tree_string_or_none(record, "key_metadata", file).size > 0 ||
        tree_find(record, bytes_of_string("key-id")))
        host_fail(FAIL_UNSUPPORTED, place_of_file(file),
                  "cannot read Iceberg's encryption, which is asked for");
}

static void add_manifest(Manifests *manifests, const char *path, Manifest facts) {
    if (BUFFER_COUNT(&manifests->facts, Manifest) == MAX_TABLE_FILES)
        host_fail(FAIL_LIMIT, place_of_file(NULL), "a table has more than %d manifests",
                  MAX_TABLE_FILES);
    *BUFFER_PUSH(&manifests->paths, ListedPath) = listed_file(path);
    *BUFFER_PUSH(&manifests->facts, Manifest) = facts;
}

static void read_list(const TableRequest *request, const TablePaths *paths, const char *file,
                      ManifestList *list) {
    Arena *arena = arena_create(request->memory->arena, "parquet manifest list");
    ListedPath listed = listed_file(file);
    AvroReader *reader =
        avro_open(metadata_file_read(request->store, &listed, arena), FIELDS, file, arena);
    for (const Tree *record; (record = avro_next(reader));) {
        int64_t content = tree_integer_or(record, "content", 0, file);
        refuse_key_metadata(record, file);
        if (content != 0 && content != 1)
            host_fail(FAIL_UNSUPPORTED, place_of_file(file),
                      "cannot read a manifest of content %lld", (long long)content);
        add_manifest(
            content == 0 ? &list->of_data : &list->of_deletes,
            table_path_of_location(paths,
                                   tree_required(record, "manifest_path", TREE_STRING, file)->bytes,
                                   request->memory),
            (Manifest){tree_integer_or(record, "partition_spec_id", ABSENT, file),
                       tree_integer_or(record, "sequence_number", 0, file),
                       (int64_t)(int32_t)tree_integer_or(record, "added_files_count", 0, file) +
                           (int32_t)tree_integer_or(record, "existing_files_count", 0, file)});
    }
    arena_destroy(arena);
}

/* An Avro file that is cut after its header looks whole, but the snapshot's summary shows it. */
static void require_some_manifest(const ManifestList *list, const Tree *snapshot,
                                  const char *list_file, const char *file) {
    Bytes total = tree_string_or_none(tree_optional(snapshot, "summary", TREE_OBJECT, file),
                                      "total-data-files", file);
    if (list->of_data.facts.size == 0 && total.size > 0 && *total.data > '0')
        host_fail(FAIL_CORRUPT, place_of_file(list_file),
                  "a snapshot that has data files lists no manifest");
}

ManifestList manifest_list_of(const TableRequest *request, const TablePaths *paths,
                              const Tree *snapshot, const char *file) {
    ByteBuffer empty = buffer_in(request->memory->arena);
    ManifestList list = {{empty, empty}, {empty, empty}};
    Bytes location = tree_string_or_none(snapshot, "manifest-list", file);
    refuse_key_metadata(snapshot, file);
    if (location.data) {
        const char *list_file = table_path_of_location(paths, location, request->memory);
        read_list(request, paths, list_file, &list);
        require_some_manifest(&list, snapshot, list_file, file);
        return list;
    }
    /* The oldest form of the first version has the manifests in the snapshot itself. */
    FOR_EACH_IN_TREE (manifest, tree_required(snapshot, "manifests", TREE_ARRAY, file))
        add_manifest(&list.of_data,
                     table_path_of_location(
                         paths, tree_expect(manifest, TREE_STRING, "manifests", file)->bytes,
                         request->memory),
                     (Manifest){ABSENT});
    return list;
}
