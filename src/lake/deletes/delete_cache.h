/*
 * Keeps, for one scan, what has been read of delete files, since one of them may serve many data
 * files. When it is over its limit, it forgets everything.
 */
#ifndef LAKE_DELETE_CACHE_H
#define LAKE_DELETE_CACHE_H

#include "lake/snapshot/snapshot.h"
#include "storage/remote/store.h"

typedef struct DeleteCache {
    Store *store;
    size_t limit;
    Arena *parent;
    Arena *arena;     /* holds the map, and the arena of each entry */
    BytesMap entries; /* by the path of a file of vectors, or by delete_key_of() */
    size_t size;
} DeleteCache;

static inline void delete_cache_empty(DeleteCache *cache) {
    if (cache->arena)
        arena_destroy(cache->arena);
    cache->arena = arena_create(cache->parent, "parquet deletes");
    cache->entries = bytes_map_in(cache->arena);
    cache->size = 0;
}

/* The key of a delete file's entry is its address, which unlike a vector file's path has NUL bytes.
 */
static inline Bytes delete_key_of(const DeleteFile *const *file) {
    return (Bytes){(const uint8_t *)file, sizeof(void *)};
}

/* Returns an entry's value, or NULL. It is valid until the next call of delete_cache_begin(). */
static inline void *delete_cache_find(const DeleteCache *cache, Bytes key) {
    const MapEntry *entry = bytes_map_find(&cache->entries, key);
    return entry ? entry->pointer : NULL;
}

/* Makes room for an entry, and returns an arena for it. The caller destroys that, or adds the
 * entry. */
static inline Arena *delete_cache_begin(DeleteCache *cache) {
    if (!cache->arena || cache->size > cache->limit)
        delete_cache_empty(cache);
    return arena_create(cache->arena, "parquet delete file");
}

static inline void delete_cache_add(DeleteCache *cache, Bytes key, void *value, size_t size) {
    /* An arena has some size even when it holds little. */
    cache->size += size + 2048;
    bytes_map_enter(&cache->entries, key)->pointer = value;
}

#endif
