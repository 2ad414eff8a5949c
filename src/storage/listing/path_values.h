/*
 * Extracts column values from a file's path: from Hive's key=value directories, and by the table
 * option path_pattern.
 */
#ifndef STORAGE_PATH_VALUES_H
#define STORAGE_PATH_VALUES_H

#include "storage/listing/listing.h"

typedef struct PathValue {
    Bytes name;
    Bytes text;          /* NUL-terminated; `data` is NULL for a SQL NULL */
    bool is_surely_text; /* its first letter is escaped without need, as in %4EULL */
} PathValue;

typedef struct PathValues {
    PathValue *values; /* the pattern's and then Hive's, each outermost first */
    int count;
    bool fits_pattern;
} PathValues;

/* Returns the values of key=value directories if `is_hive`, and of `pattern` unless it is NULL. */
PathValues path_values_of(const ListedPath *listed, bool is_hive, const char *pattern,
                          Scratch *memory);

/* Makes each value NULL whose text is one of the names. */
void path_values_mark_nulls(PathValues *values, PathList null_names);

/* Returns the value with exactly this name, or else one that differs only in case, or NULL. */
const PathValue *path_values_find(const PathValues *values, Bytes name);

/*
 * Tells whether a pattern is relative and has at least one {name}, and whether each {name} is
 * closed, not empty, and not directly followed by another.
 */
bool path_pattern_is_valid(const char *pattern);

#endif
