/*
 * Recognises Delta Lake, Iceberg and Hudi tables by the directories that hold their metadata. Their
 * data files may hold deleted rows, so a listing that meets such a table must not go on.
 */
#ifndef STORAGE_FORMAT_MARKS_H
#define STORAGE_FORMAT_MARKS_H

#include "storage/listing/store_paths.h"

typedef enum FormatMark { MARK_NONE, MARK_DELTA, MARK_HUDI, MARK_ICEBERG, FORMAT_MARKS } FormatMark;

/* Tells whether `directory` is the root of a table of this format. */
bool directory_has_mark(Store *store, const char *directory, FormatMark mark, Scratch *memory);

/* Asks for each mark by itself. */
FormatMark format_mark_of(Store *store, const char *directory, Scratch *memory);

/* Works like format_mark_of(), but needs no request beyond those that would list the directory. */
FormatMark format_mark_in_listing(Store *store, const char *directory, Scratch *memory);

/* Tells whether an entry of this name is a reason to call format_mark_of() on its directory. */
bool name_may_be_mark(const char *name);

/* Fails if `directory` is the root of such a table. */
void format_marks_refuse(Store *store, const char *directory, Scratch *memory);

/*
 * Fails if `directory` is a part of such a table. It climbs out of key=value partitions and
 * Iceberg's "data" directory, and checks each parent on the way.
 */
void format_marks_refuse_above(Store *store, const char *directory, Scratch *memory);

/* Starts the requests that the function above will make. */
void format_marks_announce_above(Store *store, const char *directory, Scratch *memory);

#endif
