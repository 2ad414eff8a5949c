/* The syntax of the filename option. */
#ifndef STORAGE_PATH_LIST_H
#define STORAGE_PATH_LIST_H

#include "base/scratch.h"

typedef struct PathList {
    const char **paths;
    int count;
} PathList;

/* Splits at spaces outside double quotes. False when a quote is left open. */
bool path_list_split(const char *value, Scratch *memory, PathList *list);

/* Whether the path starts with a scheme, as in s3://. */
bool path_is_url(const char *path);

#endif
