/* What can be told from a path's text alone. */
#ifndef STORAGE_PATH_NAMES_H
#define STORAGE_PATH_NAMES_H

#include "base/scratch.h"

const char *path_join(const char *directory, const char *name, Scratch *memory);

/* Whether a name is that of a writer's bookkeeping, such as _SUCCESS, _temporary or a checksum. */
bool name_is_bookkeeping(const char *name);

#endif
