/* Finds the data files that paths, directories and globs name. */
#ifndef STORAGE_LISTING_H
#define STORAGE_LISTING_H

#include "base/buffer.h"
#include "storage/path_list.h"
#include "storage/store_paths.h"

typedef struct Listing {
    Store *store;
    Scratch *memory;
    /* May be NULL. False keeps a directory from being read. */
    bool (*may_match)(void *context, const ListedPath *directory);
    void *context;
    int directory_limit; /* 0 for none */

    ByteBuffer files; /* of ListedPath, each directory's in byte order; they outlive the store */
    int directories_read;
    int directories_pruned;
    double unread_share; /* a guess at the part of the tree that the limit left out */
} Listing;

static inline Listing listing_in(Store *store, Scratch *memory) {
    return (Listing){store, memory, .files = buffer_in(memory->arena)};
}

/* Lists what a filename option names. A path that matches nothing fails. */
void listing_add_option(Listing *listing, const char *value);

/* Lists files and directories whose names are taken literally. */
void listing_add_literals(Listing *listing, PathList paths);

#endif
