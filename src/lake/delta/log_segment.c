#include "lake/delta/log_segment.h"

#include <errno.h>
#include <stdlib.h>

#include "base/hash.h"
#include "lake/delta/commit_times.h"

typedef struct Chooser {
    const TableRequest *request;
    LogListing log;
    ByteBuffer files;
    uint64_t signature;
} Chooser;

/* Returns false if the file is not there. */
static bool add_file(Chooser *chooser, ListedPath listed) {
    uint64_t version = store_file_version(chooser->request->store, &listed);
    chooser->signature = hash_word(
        hash_word(chooser->signature, hash_of_bytes(bytes_of_string(listed.path))), version);
    *BUFFER_PUSH(&chooser->files, ListedPath) = listed;
    return version != 0;
}

static bool is_same_checkpoint(const LogFile *file, const LogFile *first) {
    return file == first || (first->part_count > 0 && file->version == first->version &&
                             file->part_count == first->part_count);
}

/* A writer that fails may leave some parts of a checkpoint, or an empty file. */
static bool is_complete_checkpoint(const Chooser *chooser, const LogFile *first) {
    const LogListing *log = &chooser->log;
    int64_t found = 0;
    if (!first->is_checkpoint || first->part > 1)
        return false;
    for (const LogFile *file = first;
         file < log->files + log->count && file->version == first->version; file++) {
        if (!is_same_checkpoint(file, first))
            continue;
        ListedPath listed = log_file_path(log, file, chooser->request->memory);
        found += store_file_version(chooser->request->store, &listed) && listed.object.size > 0;
    }
    return found == GREATER(first->part_count, 1);
}

/* Returns the first part of the newest complete checkpoint up to a version, or NULL. */
static const LogFile *checkpoint_for(const Chooser *chooser, int64_t version) {
    for (int i = chooser->log.count - 1; i >= 0; i--) {
        host_poll();
        if (chooser->log.files[i].version <= version &&
            is_complete_checkpoint(chooser, &chooser->log.files[i]))
            return &chooser->log.files[i];
    }
    return NULL;
}

static int64_t wanted_version(const TableRequest *request, const LogListing *log) {
    int64_t latest = log->files[log->count - 1].version;
    char *end;
    if (!request->version)
        return request->has_time ? version_at_time(request, log) : latest;
    errno = 0;
    int64_t version = strtoll(request->version, &end, 10);
    if (errno || *end || end == request->version || version < 0 || version > latest)
        host_fail(FAIL_NO_VERSION, place_of_file(NULL),
                  "Delta Lake table \"%s\" has no version \"%s\", and its latest is %lld",
                  request->paths.root, request->version, (long long)latest);
    return version;
}

static _Noreturn void report_missing_commit(const Chooser *chooser, int64_t missing,
                                            int64_t wanted) {
    const LogListing *log = &chooser->log;
    const LogFile *oldest = log->files;
    while (oldest < log->files + log->count && oldest->is_checkpoint)
        oldest++;
    bool is_cleaned_up = wanted < log->files[log->count - 1].version &&
                         (oldest == log->files + log->count || missing < oldest->version);
    if (is_cleaned_up)
        host_fail(FAIL_NO_VERSION, place_of_file(NULL),
                  "version %lld of \"%s\" can no longer be read, since its log has been cleaned up",
                  (long long)wanted, chooser->request->paths.root);
    host_fail(FAIL_CORRUPT, place_of_file(NULL),
              "the log in \"%s\" has a gap: the commit of version %lld is missing", log->directory,
              (long long)missing);
}

/* A listing that ran while a writer committed can lack a commit and have a later one, so each is
 * sought by name. */
static void add_commits(Chooser *chooser, int64_t newest, int64_t oldest) {
    const LogListing *log = &chooser->log;
    Scratch *memory = chooser->request->memory;
    int at = log->count - 1;
    for (int64_t version = newest; version >= oldest; version--) {
        host_poll();
        while (at >= 0 && (log->files[at].version > version || log->files[at].is_checkpoint))
            at--;
        ListedPath listed = at >= 0 && log->files[at].version == version
                                ? log_file_path(log, &log->files[at], memory)
                                : listed_file(scratch_format(memory, "%s%020lld.json",
                                                             log->directory, (long long)version));
        if (!add_file(chooser, listed))
            report_missing_commit(chooser, version, newest);
    }
}

Located locate_log_segment(const TableRequest *request) {
    bool wants_latest = !request->version && !request->has_time;
    Chooser chooser = {request,
                       (wants_latest ? log_listing_of_recent : log_listing_of_all)(request),
                       buffer_in(request->memory->arena)};
    const LogListing *log = &chooser.log;
    if (url_is_in_bucket(log->directory) && wants_latest && !checkpoint_for(&chooser, INT64_MAX))
        chooser.log = log_listing_of_all(request);
    int64_t version = wanted_version(request, log);
    const LogFile *checkpoint = checkpoint_for(&chooser, version);

    if (!checkpoint || checkpoint->version < version)
        add_commits(&chooser, version, checkpoint ? checkpoint->version + 1 : 0);
    int commit_count = (int)BUFFER_COUNT(&chooser.files, ListedPath);
    for (const LogFile *file = checkpoint; file && file < log->files + log->count; file++)
        if (is_same_checkpoint(file, checkpoint))
            add_file(&chooser, log_file_path(log, file, request->memory));
    LogSegment *segment = SCRATCH_ARRAY(request->memory, LogSegment, 1);
    *segment = (LogSegment){log->directory, BUFFER_ITEMS(&chooser.files, ListedPath), commit_count,
                            (int)BUFFER_COUNT(&chooser.files, ListedPath)};
    return (Located){chooser.signature, segment};
}
