/* Reads local directories. */
#ifndef STORAGE_DIRECTORY_H
#define STORAGE_DIRECTORY_H

#include "base/buffer.h"
#include "base/scratch.h"

typedef enum PathKind { PATH_MISSING, PATH_FILE, PATH_DIRECTORY } PathKind;

typedef struct DirectoryEntry {
    const char *name;
    PathKind
        kind; /* of a link's target; anything odd counts as a file, and is refused when opened */
} DirectoryEntry;

typedef struct Directory {
    DirectoryEntry *entries; /* in byte order */
    size_t count;
} Directory;

/* Follows links. Fails when the answer cannot be known. */
PathKind path_kind(const char *path);

/* An empty path is the current directory. The result lives in `memory`. */
Directory directory_read(const char *path, Scratch *memory);

const char *path_join(const char *directory, const char *name, Scratch *memory);

/* Whether a name is that of a writer's bookkeeping: _SUCCESS, _temporary, checksums and the like.
 */
bool name_is_bookkeeping(const char *name);

/* "Delta Lake", "Iceberg" or "Hudi" when `path` is the top of such a table, else NULL. */
const char *directory_table_format(const char *path, Scratch *memory);

#endif
