/* The bytes of one version of one file. */
#ifndef BASE_SOURCE_H
#define BASE_SOURCE_H

#include "base/host.h"

/* One more read costs about as much as copying this many more bytes. */
#define BYTES_WORTH_A_READ 8192

typedef struct Source Source;

struct Source {
    Arena *arena;
    const char *name;
    int64_t size;

    /* Tells one version of the file from another. Never zero. */
    uint64_t version;
    /* Moves on any change, even one that restores `version`, and on some that are harmless. */
    int64_t change_stamp;
    /* Changed so lately that a further change might alter neither. Such a file is not cached. */
    bool is_fresh;

    /* Reads exactly `size` bytes of this version, or fails. */
    void (*read)(Source *source, int64_t offset, size_t size, uint8_t *to);

    const uint8_t *memory; /* the whole file, followed by slack, once it is loaded */
    int64_t *bytes_read;   /* a counter to add to, or NULL */
};

/* Fails when the range leaves the file. */
void source_read(Source *source, int64_t offset, size_t size, uint8_t *to);

/* Brings the whole file into memory. */
void source_load(Source *source);

static inline bool source_holds(const Source *source, int64_t offset, int64_t size) {
    return offset >= 0 && size >= 0 && offset <= source->size && size <= source->size - offset;
}

#endif
