/*
 * Applies Iceberg's equality delete files, whose rows are keys. A key deletes the rows that have it
 * in every older data file of its scope, and NULL matches NULL.
 *
 * The files of a scope that have the same key columns are read into one hash table, which has the
 * newest sequence number of each key. A data file's key columns are then looked up there, whether
 * or not the query uses them. Keys that exceed the memory limit are taken in several rounds.
 */
#ifndef LAKE_EQUALITY_DELETES_H
#define LAKE_EQUALITY_DELETES_H

#include "base/row_bitmap.h"
#include "lake/deletes/delete_cache.h"

/* Adds the rows of `file` that the equality deletes in a list remove. */
void equality_deletes_read(const DeleteFile *list, const DataFile *file, DeleteCache *cache,
                           RowBitmap *rows, Scratch *memory);

#endif
