/* A local draft lies beside its file, under a name that starts with a dot, which listings skip. */
#include "pg/write/draft.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "miscadmin.h"
#include "storage/fd.h"

#include "pg/host/host.h"
#include "pg/host/wait_events.h"

/* As with COPY, other users of the machine may read what is written. */
#define FILE_MODE 0644
#define DIRECTORY_MODE 0755
#define LARGEST_WRITE (16 << 20)

typedef struct LocalDraft {
    Draft draft;
    bool exists;
} LocalDraft;

static int sync_descriptor(int descriptor) {
    pgstat_report_wait_start(wait_event_for(WAIT_FILE_WRITE));
    int result = pg_fsync(descriptor);
    pgstat_report_wait_end();
    return result;
}

/* fsync_fname() would stop the server if this failed. */
static void sync_directory(const char *path) {
    int descriptor = OpenTransientFile(path, O_RDONLY | O_DIRECTORY);
    /* Some file systems cannot sync a directory, and say so with EINVAL. */
    if (descriptor < 0 || (sync_descriptor(descriptor) != 0 && errno != EINVAL))
        host_fail(FAIL_SYSTEM, place_of_file(NULL), "could not sync directory \"%s\"", path);
    CloseTransientFile(descriptor);
}

static char *directory_of(const char *path) {
    const char *slash = strrchr(path, '/');
    return !slash ? pstrdup(".") : pnstrdup(path, Max(slash - path, 1));
}

void sync_directory_of(const char *path) {
    sync_directory(directory_of(path));
}

void make_directories(const char *path) {
    struct stat status;
    if (stat(path, &status) == 0)
        return;
    check_stack_depth();
    if (errno == ENOENT)
        make_directories(directory_of(path));
    if (mkdir(path, DIRECTORY_MODE) == 0 ? chmod(path, DIRECTORY_MODE) != 0 : errno != EEXIST)
        host_fail(FAIL_SYSTEM, place_of_file(NULL), "could not create directory \"%s\"", path);
    sync_directory_of(path);
}

char *unique_word(void) {
    uint64 random;
    time_t now = time(NULL);
    char moment[sizeof "20240131T235959"];
    if (!pg_strong_random(&random, sizeof random))
        elog(ERROR, "could not generate a random name");
    strftime(moment, sizeof moment, "%Y%m%dT%H%M%S", gmtime_r(&now, &(struct tm){0}));
    return psprintf("%s-%016llx", moment, (unsigned long long)random);
}

static _Noreturn void fail(const Draft *draft, const char *action) {
    host_fail(FAIL_SYSTEM, place_of_file(draft->sink.name), "could not %s", action);
}

/*
 * The draft is opened for each use, which is rare, so that any number may be written at once. A
 * virtual descriptor would stop the server if closing failed, as it does on a full network disk.
 */
static int open_draft(LocalDraft *local) {
    int descriptor = OpenTransientFile(
        local->draft.readable_path, O_WRONLY | O_NOFOLLOW | (local->exists ? 0 : O_CREAT | O_EXCL));
    if (descriptor < 0)
        fail(&local->draft, local->exists ? "open" : "create");
    /* The server's umask is for its own files. A file system without modes may refuse this. */
    if (!local->exists)
        (void)fchmod(descriptor, FILE_MODE);
    local->exists = true;
    return descriptor;
}

static void write_bytes(Sink *sink, Bytes bytes) {
    LocalDraft *local = (LocalDraft *)sink;
    int descriptor = open_draft(local);
    for (int64 offset = sink->size; bytes.size > 0;) {
        CHECK_FOR_INTERRUPTS();
        errno = ENOSPC;
        pgstat_report_wait_start(wait_event_for(WAIT_FILE_WRITE));
        ssize_t size = pwrite(descriptor, bytes.data, Min(bytes.size, LARGEST_WRITE), offset);
        pgstat_report_wait_end();
        if (size <= 0)
            fail(&local->draft, "write");
        /* The disk then works while the next row group is made, and the last sync is short. */
        if (enableFsync)
            (void)sync_file_range(descriptor, offset, size, SYNC_FILE_RANGE_WRITE);
        bytes = bytes_after(bytes, (size_t)size);
        offset += size;
    }
    if (CloseTransientFile(descriptor) != 0)
        fail(&local->draft, "write");
}

static void finish(Draft *draft) {
    int descriptor = open_draft((LocalDraft *)draft);
    if (sync_descriptor(descriptor) != 0 || CloseTransientFile(descriptor) != 0)
        fail(draft, "sync");
}

static bool publish(Draft *draft, bool replaces) {
    const char *from = draft->readable_path, *to = draft->sink.name;
    int result = renameat2(AT_FDCWD, from, AT_FDCWD, to, replaces ? 0 : RENAME_NOREPLACE);
    /* NFS lacks that flag, but a link does not replace a file either. */
    if (result != 0 && errno == EINVAL && !replaces && (result = link(from, to)) == 0)
        (void)unlink(from);
    if (result != 0 && errno != EEXIST)
        fail(draft, "create");
    if (result != 0)
        return false;
    draft->is_published = true;
    ((LocalDraft *)draft)->exists = false;
    sync_directory_of(to);
    return true;
}

static bool is_removed(const char *path) {
    return unlink(path) == 0 || errno == ENOENT;
}

static bool discard(Draft *draft, bool removes_file) {
    return (!((LocalDraft *)draft)->exists || is_removed(draft->readable_path)) &&
           (!removes_file || is_removed(draft->sink.name));
}

Draft *local_draft_create(const char *path) {
    static const DraftMethods methods = {finish, publish, discard};
    LocalDraft *local = palloc(sizeof *local);
    *local = (LocalDraft){{{pstrdup(path), write_bytes},
                           &methods,
                           psprintf("%s/.parquet_fdw-%s.tmp", directory_of(path), unique_word())}};
    return &local->draft;
}
