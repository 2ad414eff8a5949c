#include "base/bytes_map.h"

#include "base/hash.h"

#define FIRST_SLOT_COUNT 64

typedef struct MapSlot {
    uint64_t hash;
    MapEntry *entry; /* NULL in an empty slot */
} MapSlot;

static MapSlot *slot_for(const BytesMap *map, Bytes key, uint64_t hash) {
    for (size_t at = hash;; at++) {
        MapSlot *slot = &map->slots[at & (map->slot_count - 1)];
        if (!slot->entry || (slot->hash == hash &&
                             bytes_equal(key, (Bytes){slot->entry->key, slot->entry->key_size})))
            return slot;
    }
}

MapEntry *bytes_map_find(const BytesMap *map, Bytes key) {
    return map->slots ? slot_for(map, key, hash_of_bytes(key))->entry : NULL;
}

static void grow(BytesMap *map) {
    size_t count = GREATER(2 * map->slot_count, FIRST_SLOT_COUNT);
    MapSlot *slots = ARENA_NEW(map->memory.arena, MapSlot, count);
    for (size_t i = 0; map->slots && i < map->slot_count; i++) {
        size_t at = map->slots[i].hash;
        while (map->slots[i].entry && slots[at & (count - 1)].entry)
            at++;
        if (map->slots[i].entry)
            slots[at & (count - 1)] = map->slots[i];
    }
    if (map->slots)
        arena_free(map->slots);
    map->slots = slots;
    map->slot_count = count;
}

MapEntry *bytes_map_enter(BytesMap *map, Bytes key) {
    if (!map->slots || 2 * map->entry_count >= map->slot_count)
        grow(map);
    uint64_t hash = hash_of_bytes(key);
    MapSlot *slot = slot_for(map, key, hash);
    if (slot->entry)
        return slot->entry;
    MapEntry *entry = scratch_alloc(&map->memory, sizeof *entry + key.size);
    entry->number = 0;
    entry->key_size = key.size;
    if (key.size > 0)
        memcpy(entry->key, key.data, key.size);
    *slot = (MapSlot){hash, entry};
    map->entry_count++;
    return entry;
}

size_t bytes_map_size(const BytesMap *map) {
    return map->memory.capacity + map->slot_count * sizeof(MapSlot);
}

void bytes_map_clear(BytesMap *map) {
    if (map->slots)
        arena_free(map->slots);
    scratch_release(&map->memory);
    *map = bytes_map_in(map->memory.arena);
}
