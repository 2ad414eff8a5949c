#include "lake/delta/log_listing.h"

#include "base/trees/json.h"
#include "storage/paths/path_names.h"

#define VERSION_DIGITS 20
#define PART_DIGITS 10
#define UUID_CHARACTERS 36

/* Consumes a number of exactly so many digits, and the dot after it. */
static bool take_number(const char **text, size_t digits, int64_t *number) {
    if (strspn(*text, "0123456789") != digits || (*text)[digits] != '.')
        return false;
    *number = 0;
    for (size_t i = 0; i < digits; i++)
        if (__builtin_mul_overflow(*number, 10, number) ||
            __builtin_add_overflow(*number, (*text)[i] - '0', number))
            return false;
    *text += digits + 1;
    return true;
}

/* Returns false for any other file, such as a checksum or a compacted range of commits. */
static bool parse_name(const char *name, LogFile *file) {
    static const char checkpoint[] = "checkpoint.";
    if (!take_number(&name, VERSION_DIGITS, &file->version))
        return false;
    file->is_checkpoint = strncmp(name, checkpoint, strlen(checkpoint)) == 0;
    if (!file->is_checkpoint)
        return strcmp(name, "json") == 0;
    name += strlen(checkpoint);
    if (take_number(&name, PART_DIGITS, &file->part))
        return take_number(&name, PART_DIGITS, &file->part_count) && file->part >= 1 &&
               file->part <= file->part_count && strcmp(name, "parquet") == 0;
    if (strspn(name, "0123456789abcdefABCDEF-") == UUID_CHARACTERS)
        return strcmp(name + UUID_CHARACTERS, ".json") == 0 ||
               strcmp(name + UUID_CHARACTERS, ".parquet") == 0;
    return strcmp(name, "parquet") == 0;
}

static const char *log_directory(const TableRequest *request) {
    return path_join(request->paths.root, "_delta_log/", request->memory);
}

static LogListing listing_of(const TableRequest *request, Directory directory) {
    LogListing log = {log_directory(request),
                      SCRATCH_ARRAY(request->memory, LogFile, directory.count)};
    for (size_t i = 0; i < directory.count; i++) {
        LogFile file = {.entry = &directory.entries[i]};
        if (file.entry->kind == PATH_FILE && parse_name(file.entry->name, &file))
            log.files[log.count++] = file;
    }
    return log;
}

LogListing log_listing_of_all(const TableRequest *request) {
    /* For a bucket, a refusal must not pass for an empty log. */
    LogListing log = listing_of(
        request,
        (url_is_in_bucket(request->paths.root)
             ? store_directory(request->store, log_directory(request), "", request->memory)
             : store_optional_directory(request->store, log_directory(request), request->memory)));
    if (log.count == 0)
        host_fail(FAIL_NOT_A_TABLE, place_of_file(NULL), "there is no Delta Lake commit in \"%s\"",
                  log.directory);
    return log;
}

static int64_t hinted_version(const TableRequest *request) {
    ListedPath hint =
        listed_file(path_join(log_directory(request), "_last_checkpoint", request->memory));
    if (!store_file_version(request->store, &hint))
        return 0;
    Bytes text = metadata_file_read(request->store, &hint, request->memory->arena);
    const Tree *version = tree_find(json_take(&text, request->memory), bytes_of_string("version"));
    return version && version->kind == TREE_INTEGER ? version->integer : 0;
}

/* The hint costs a request, and so is read only if the listing would take several. */
LogListing log_listing_of_recent(const TableRequest *request) {
    const char *directory = log_directory(request);
    int64_t version =
        url_is_in_bucket(directory) &&
                store_directory_start(request->store, directory, request->memory).is_partial
            ? hinted_version(request)
            : 0;
    if (version <= 0)
        return log_listing_of_all(request);
    const char *start =
        scratch_format(request->memory, "%0*lld", VERSION_DIGITS, (long long)version);
    return listing_of(request,
                      store_directory_after(request->store, directory, start, request->memory));
}

ListedPath log_file_path(const LogListing *log, const LogFile *file, Scratch *memory) {
    ListedPath listed = listed_file(path_join(log->directory, file->entry->name, memory));
    listed.object = file->entry->object;
    return listed;
}
