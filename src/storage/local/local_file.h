/*
 * Presents a local file as a Source. Every read checks that the file is still the version that was
 * opened, and fails if it has changed.
 */
#ifndef STORAGE_LOCAL_FILE_H
#define STORAGE_LOCAL_FILE_H

#include "base/source.h"
#include "storage/paths/directory_entry.h"

/* Opens a regular file, which is closed with the arena. */
Source *local_file_open(const char *path, Arena *arena);

/* Implements store_file_version() for a local path. */
uint64_t local_file_version(const char *path, ObjectFacts *facts);

#endif
