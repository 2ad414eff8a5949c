/* Joins paths, and classifies and matches names. Nothing here touches any storage. */
#ifndef STORAGE_PATH_NAMES_H
#define STORAGE_PATH_NAMES_H

#include "base/scratch.h"

/* Joins the two with a slash. An empty `name` thus gives the directory with a final slash. */
const char *path_join(const char *directory, const char *name, Scratch *memory);

/* Tells whether a name belongs to a writer's bookkeeping, like _SUCCESS or a checksum file. */
bool name_is_bookkeeping(const char *name);

/*
 * Matches one name against a glob. `is_utf8` says that both are UTF-8; otherwise the process's
 * locale decides what a character is.
 */
bool name_matches(const char *glob, const char *name, bool is_utf8);

bool name_ends_with(const char *name, const char *suffix);

#endif
