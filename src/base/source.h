/*
 * A Source gives the bytes of one version of one file, wherever that is stored. src/storage makes
 * Sources, and the Parquet decoder reads only through them.
 */
#ifndef BASE_SOURCE_H
#define BASE_SOURCE_H

#include "base/scratch.h"

/* One more read costs about as much as copying this many more bytes. */
#define BYTES_WORTH_A_READ 8192

/* In a file's metadata, zero stands for an absent offset or size. */
typedef struct FileRange {
    int64_t offset;
    int64_t size;
} FileRange;

static inline int64_t range_end(FileRange range) {
    return range.offset + range.size;
}

typedef enum Arrival { NOT_REQUESTED, ON_ITS_WAY, ARRIVED } Arrival;

typedef struct Source Source;

struct Source {
    Arena *arena;
    const char *name;
    int64_t size;
    int64_t modified; /* in microseconds since 1970, or 0 if it is not known */

    /* Tells one version of the file from another. Never zero. */
    uint64_t version;
    /*
     * Changes whenever the file does, even if `version` is then restored, and also on some harmless
     * events. It is a local file's ctime.
     */
    int64_t change_stamp;
    /*
     * Set if the file could change without altering either of those: a local file that changed a
     * moment ago, or a remote one without a strong ETag. Its footer is not cached.
     */
    bool must_not_be_cached;
    /* What was read in one access scope must not be shown in another. Zero for local files. */
    uint64_t access_scope;

    /* Reads exactly `size` bytes of this version, or fails. */
    void (*read)(Source *source, int64_t offset, size_t size, uint8_t *to);

    /*
     * These two are set only for remote files, where each unexpected read waits for a round trip.
     *
     * request() starts to fetch ranges, and keeps their bytes until `holder` is released, which
     * must happen before the source's arena is. The ranges may be in any order and need not be
     * valid, and it may reorder them. It returns the amount of memory that it takes. Ranges that
     * exceed `limit` are fetched as they are read.
     *
     * arrival() tells how far the fetching of a range has got.
     */
    int64_t (*request)(Source *source, FileRange *ranges, size_t count, int64_t limit,
                       Arena *holder);
    Arrival (*arrival)(Source *source, FileRange range);

    /*
     * Set in the trial source on which read_forecast.c prunes ahead of the scan. Bytes that have
     * not arrived read as zeros there, so nothing that is read proves that the file is damaged.
     */
    bool is_trial;

    const char *address; /* an HTTP file's URL, with the secrets that `name` omits; or NULL */

    const uint8_t *memory; /* the whole file, followed by slack, once it is loaded */
    int64_t *bytes_read;   /* a counter to add to, or NULL */
};

/* Copies bytes of the file to `to`. Fails unless the whole range lies within the file. */
void source_read(Source *source, int64_t offset, size_t size, uint8_t *to);

/* Reads a range into new memory, which the caller may change. The caller must limit its size. */
uint8_t *source_read_copy(Source *source, FileRange range, Scratch *memory);

/* Brings the whole file into memory. */
void source_load(Source *source);

static inline bool source_is_remote(const Source *source) {
    return source->request != NULL;
}

static inline bool source_holds(const Source *source, int64_t offset, int64_t size) {
    return offset >= 0 && size >= 0 && offset <= source->size && size <= source->size - offset;
}

#endif
