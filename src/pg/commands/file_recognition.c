#include "pg/commands/file_recognition.h"

#include "parquet/format/enums.h"
#include "pg/host/host.h"
#include "storage/local/local_directory.h"

size_t parquet_suffix_length(const char *name) {
    static const char *const suffixes[] = {".parquet", ".parq", ".pq", ".parquet.encrypted"};
    for (int i = 0; i < COUNT_OF(suffixes); i++) {
        size_t length = strlen(suffixes[i]);
        if (strlen(name) >= length && pg_strcasecmp(name + strlen(name) - length, suffixes[i]) == 0)
            return length;
    }
    return 0;
}

/*
 * Tells whether a file has Parquet's magic bytes. A local file that cannot be read does not. Of a
 * remote file the last bytes are checked, because opening it fetches its tail.
 */
static bool has_magic(Store *store, const ListedPath *listed, Arena *arena) {
    uint8_t magic[MAGIC_BYTES] = {0};
    if (url_scheme(listed->path) == SCHEME_LOCAL) {
        HostFile *file =
            local_path_kind(listed->path) == PATH_FILE ? host_file_open(arena, listed->path) : NULL;
        if (file)
            host_file_read(file, magic, sizeof magic, 0);
    } else {
        Source *source = store_open(store, listed, arena);
        if (source->size >= MAGIC_BYTES)
            source_read(source, source->size - MAGIC_BYTES, sizeof magic, magic);
    }
    return memcmp(magic, "PAR1", sizeof magic) == 0 || memcmp(magic, "PARE", sizeof magic) == 0;
}

/* Tools that write under a temporary name mostly add to the final one, as in x.parquet.tmp. */
static bool is_named_as_parquet(const char *path) {
    const char *slash = strrchr(path, '/');
    return parquet_suffix_length(path) > 0 || strstr(slash ? slash : path, ".parquet.");
}

int count_other_files(Store *store, const FileList *files) {
    Arena *parent = arena_of(CurrentMemoryContext);
    FileList unnamed = {ARENA_NEW(parent, ListedPath, files->count)};
    int others = 0;
    for (int i = 0; i < files->count; i++)
        if (!is_named_as_parquet(files->files[i].path))
            unnamed.files[unnamed.count++] = files->files[i];
    FileSample all = file_sample_of(&unnamed, store, unnamed.count);
    for (int i = 0; i < unnamed.count; i++) {
        Arena *arena = arena_create(parent, "parquet_fdw import");
        others += !has_magic(store, &unnamed.files[file_sample_visit(&all, i)], arena);
        arena_destroy(arena);
    }
    return others;
}
