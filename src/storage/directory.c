#include "storage/directory.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

PathKind path_kind(const char *path) {
    struct stat status;
    if (stat(path, &status) == 0)
        return S_ISDIR(status.st_mode) ? PATH_DIRECTORY : PATH_FILE;
    if (errno != ENOENT && errno != ENOTDIR && errno != ENAMETOOLONG)
        host_fail(FAIL_SYSTEM, place_of_file(path), "could not stat");
    return PATH_MISSING;
}

const char *path_join(const char *directory, const char *name, Scratch *memory) {
    size_t size = strlen(directory);
    char *path = scratch_alloc(memory, size + strlen(name) + 2), *end = stpcpy(path, directory);
    if (size > 0 && directory[size - 1] != '/')
        *end++ = '/';
    stpcpy(end, name);
    return path;
}

static void close_directory(void *handle) {
    closedir(handle);
}

static int order_by_name(const void *a, const void *b) {
    return strcmp(((const DirectoryEntry *)a)->name, ((const DirectoryEntry *)b)->name);
}

Directory directory_read(const char *path, Scratch *memory) {
    Arena *arena = arena_create(memory->arena, "parquet directory");
    ByteBuffer found = buffer_in(arena);
    DIR *handle = opendir(*path ? path : ".");
    if (!handle)
        host_fail(FAIL_SYSTEM, place_of_file(NULL), "could not open directory \"%s\"", path);
    arena_on_release(arena, close_directory, handle);

    for (;;) {
        host_poll();
        errno = 0;
        const struct dirent *entry = readdir(handle);
        if (!entry)
            break;
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0)
            continue;
        PathKind kind = entry->d_type == DT_DIR ? PATH_DIRECTORY : PATH_FILE;
        if ((entry->d_type == DT_LNK || entry->d_type == DT_UNKNOWN) &&
            !name_is_bookkeeping(entry->d_name))
            kind = path_kind(path_join(path, entry->d_name, memory));
        *BUFFER_PUSH(&found, DirectoryEntry) = (DirectoryEntry){
            (const char *)scratch_copy(memory, bytes_of_string(entry->d_name)).data,
            kind == PATH_MISSING ? PATH_FILE : kind};
    }
    if (errno != 0)
        host_fail(FAIL_SYSTEM, place_of_file(NULL), "could not read directory \"%s\"", path);

    Directory directory = {scratch_alloc(memory, found.size), BUFFER_COUNT(&found, DirectoryEntry)};
    if (found.size)
        memcpy(directory.entries, found.data, found.size);
    qsort(directory.entries, directory.count, sizeof(DirectoryEntry), order_by_name);
    arena_destroy(arena);
    return directory;
}

static bool ends_with(const char *name, const char *suffix) {
    size_t size = strlen(name), suffix_size = strlen(suffix);
    return size >= suffix_size && strcmp(name + size - suffix_size, suffix) == 0;
}

bool name_is_bookkeeping(const char *name) {
    static const char *const suffixes[] = {".crc",    ".md5",    ".sha1",
                                           ".sha256", ".sha512", "_$folder$"};
    /* A partition key may start with an underscore. */
    if (name[0] == '.' || (name[0] == '_' && !strchr(name, '=')))
        return true;
    if (ends_with(name, ".parquet"))
        return false;
    for (int i = 0; i < COUNT_OF(suffixes); i++)
        if (ends_with(name, suffixes[i]))
            return true;
    return false;
}

const char *directory_table_format(const char *path, Scratch *memory) {
    if (path_kind(path_join(path, "_delta_log", memory)) == PATH_DIRECTORY)
        return "Delta Lake";
    if (path_kind(path_join(path, ".hoodie", memory)) == PATH_DIRECTORY)
        return "Hudi";
    const char *metadata = path_join(path, "metadata", memory);
    Directory directory =
        path_kind(metadata) == PATH_DIRECTORY ? directory_read(metadata, memory) : (Directory){0};
    for (size_t i = 0; i < directory.count; i++)
        if (strstr(directory.entries[i].name, ".metadata.json"))
            return "Iceberg";
    return NULL;
}
