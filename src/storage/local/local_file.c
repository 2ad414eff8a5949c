#include "storage/local/local_file.h"

#include <errno.h>
#include <sys/stat.h>
#include <time.h>

#include "base/activity.h"
#include "base/hash.h"

/* File times advance in ticks of up to 10 ms, so two writes this close may get the same time. */
#define FRESH_NANOS 20000000
/* Longer reads are made in parts, and the query can be cancelled between them. */
#define LONGEST_READ ((size_t)16 << 20)

typedef struct LocalFile {
    Source source;
    HostFile *file;
    uint64_t content; /* content_identity() at the time of opening */
} LocalFile;

static int64_t nanos_of(struct timespec time) {
    return (int64_t)((uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec);
}

/*
 * Hashes what identifies one version of a file. The change time is left out, because it also moves
 * when the open file is unlinked or another is renamed over it, and neither alters what we read.
 */
static uint64_t content_identity(const struct stat *status) {
    uint64_t hash = hash_word(hash_word(0, status->st_dev), status->st_ino);
    return hash_word(hash_word(hash, (uint64_t)status->st_size),
                     (uint64_t)nanos_of(status->st_mtim));
}

static struct stat status_of(LocalFile *local) {
    struct stat status;
    if (host_file_stat(local->file, &status) != 0)
        host_fail(FAIL_SYSTEM, place_of_file(local->source.name), "could not stat");
    return status;
}

static void read_local(Source *source, int64_t offset, size_t size, uint8_t *to) {
    LocalFile *local = (LocalFile *)source;
    while (size > 0) {
        host_poll();
        int64_t got = host_file_read(local->file, to, LESSER(size, LONGEST_READ), offset);
        if (got < 0)
            host_fail(FAIL_SYSTEM, place_of_file(source->name), "could not read");
        if (got == 0)
            break;
        process_activity[ACTIVITY_BYTES_READ] += got;
        to += got;
        offset += got;
        size -= (size_t)got;
    }
    /* The check comes after the read, so that bytes of another version are never used. */
    struct stat status = status_of(local);
    if (size > 0 || content_identity(&status) != local->content)
        host_fail(FAIL_CHANGED, place_of_file(source->name), "data changed during the scan");
}

uint64_t local_file_version(const char *path, ObjectFacts *facts) {
    struct stat status;
    if (stat(path, &status) != 0) {
        if (errno != ENOENT && errno != ENOTDIR)
            host_fail(FAIL_SYSTEM, place_of_file(path), "could not stat");
        return 0;
    }
    facts->size = status.st_size;
    facts->modified = nanos_of(status.st_mtim) / 1000;
    return hash_word(content_identity(&status), (uint64_t)nanos_of(status.st_ctim)) | 1;
}

Source *local_file_open(const char *path, Arena *arena) {
    LocalFile *local = ARENA_NEW(arena, LocalFile, 1);
    size_t path_size = strlen(path) + 1;
    local->source = (Source){.arena = arena,
                             .name = memcpy(arena_alloc(arena, path_size), path, path_size),
                             .read = read_local};
    local->file = host_file_open(arena, path);
    if (!local->file)
        host_fail(FAIL_SYSTEM, place_of_file(path), "could not open");

    struct stat status = status_of(local);
    if (!S_ISREG(status.st_mode))
        host_fail(FAIL_WRONG_KIND, place_of_file(NULL), "\"%s\" is not a regular file", path);

    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    int64_t age = nanos_of(now) - nanos_of(status.st_ctim);
    local->content = content_identity(&status);
    local->source.size = status.st_size;
    local->source.modified = nanos_of(status.st_mtim) / 1000;
    local->source.version = local->content | 1;
    local->source.change_stamp = nanos_of(status.st_ctim);
    local->source.must_not_be_cached = age > -FRESH_NANOS && age < FRESH_NANOS;
    return &local->source;
}
