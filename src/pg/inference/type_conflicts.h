/* Records which files have a column as which type, and explains a conflict between them. */
#ifndef FDW_TYPE_CONFLICTS_H
#define FDW_TYPE_CONFLICTS_H

#include "pg/values/types.h"

#include "nodes/pg_list.h"

#define NAMED_FILES 3

/* The files that have a column as one type, whatever its modifier. */
typedef struct TypeSighting {
    Oid type;
    int file_count;
    const char *paths[NAMED_FILES]; /* of the first files; not copied */
} TypeSighting;

List *sightings_with(List *sightings, SqlType type, const char *path);

/*
 * Tells whether two types are more than wider and narrower forms of each other, as integer and
 * numeric are. A type that serves both then changes what some values mean, or may round them.
 */
bool types_conflict(Oid a, Oid b);

/*
 * Returns a text such as: bigint in "a", "b"; text in "c". Returns NULL if there is no
 * conflict.
 */
char *describe_conflict(List *sightings);

#endif
