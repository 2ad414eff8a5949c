/* What a directory holds, on a disk or in a bucket. */
#ifndef STORAGE_DIRECTORY_ENTRY_H
#define STORAGE_DIRECTORY_ENTRY_H

#include "base/buffer.h"
#include "storage/service.h"

typedef enum PathKind { PATH_MISSING, PATH_FILE, PATH_DIRECTORY } PathKind;

typedef struct DirectoryEntry {
    const char *name;
    /* Of a link's target. Anything odd counts as a file, and is refused when it is opened. */
    PathKind kind;
    ObjectFacts object;
} DirectoryEntry;

typedef struct Directory {
    DirectoryEntry *entries; /* in byte order */
    size_t count;
} Directory;

/* Sorts a buffer of entries into `memory`. */
Directory directory_of_entries(const ByteBuffer *entries, Scratch *memory);

#endif
