/* A hash table from byte strings to words or pointers. Entries are never removed. */
#ifndef BASE_BYTES_MAP_H
#define BASE_BYTES_MAP_H

#include "base/scratch.h"

/* An entry never moves. Its value starts as zero. */
typedef struct MapEntry {
    union {
        int64_t number;
        void *pointer;
    };
    size_t key_size;
    uint8_t key[];
} MapEntry;

typedef struct BytesMap {
    Scratch memory;
    struct MapSlot *slots;
    size_t slot_count, entry_count;
} BytesMap;

static inline BytesMap bytes_map_in(Arena *arena) {
    return (BytesMap){scratch_in(arena)};
}

/* Returns NULL if there is no such key. */
MapEntry *bytes_map_find(const BytesMap *map, Bytes key);

/* Finds an entry, or adds one with a copy of the key. */
MapEntry *bytes_map_enter(BytesMap *map, Bytes key);

size_t bytes_map_size(const BytesMap *map);

/* Frees all entries, and leaves an empty map. */
void bytes_map_clear(BytesMap *map);

#endif
