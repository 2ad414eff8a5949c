#include "lake/deletes/position_deletes.h"

#include "lake/deletes/row_walk.h"
#include "lake/snapshot/table_paths.h"

enum { PATH_LEAF, POSITION_LEAF };

/* The positions in one delete file: for each data file's recorded path, a ByteBuffer of int64_t. */
typedef struct Positions {
    BytesMap by_path;
    size_t size;
} Positions;

static RowWalk *open_walk(const char *path, Store *store, Arena *arena) {
    ListedPath listed = listed_file(path);
    RowWalk *walk = row_walk_open(store_open(store, &listed, arena), 2);
    FOR_EACH_CHILD (column, walk->footer->schema.nodes) {
        if (node_is_named(column, "file_path") && column->physical == PHYSICAL_BYTE_ARRAY)
            walk->leaves[PATH_LEAF].node = column;
        if (node_is_named(column, "pos") && column->physical == PHYSICAL_INT64)
            walk->leaves[POSITION_LEAF].node = column;
    }
    if (!walk->leaves[PATH_LEAF].node || !walk->leaves[POSITION_LEAF].node)
        host_fail(FAIL_CORRUPT, place_of_file(path),
                  "position deletes lack the column file_path or pos");
    row_walk_start(walk);
    return walk;
}

static void add_position(RowBitmap *rows, int64_t position) {
    if (position >= 0 && position < rows->row_count)
        row_bitmap_add(rows, position);
}

static void remember(Positions *positions, MapEntry **last, Bytes path, int64_t position) {
    Scratch *memory = &positions->by_path.memory;
    if (!*last || !bytes_equal(path, (Bytes){(*last)->key, (*last)->key_size}))
        *last = bytes_map_enter(&positions->by_path, path);
    if (!(*last)->pointer) {
        ByteBuffer *buffer = (*last)->pointer = SCRATCH_ARRAY(memory, ByteBuffer, 1);
        *buffer = buffer_in(memory->arena);
    }
    ByteBuffer *buffer = (*last)->pointer;
    positions->size -= buffer->capacity;
    *BUFFER_PUSH(buffer, int64_t) = position;
    positions->size += buffer->capacity;
}

static size_t size_of(const Positions *positions) {
    return positions->size + bytes_map_size(&positions->by_path);
}

/* A file that is too large for the cache is read again for each data file. */
static void read_file(const DeleteFile *deletes, bool is_kept, const DataFile *file,
                      DeleteCache *cache, RowBitmap *rows) {
    Arena *arena = delete_cache_begin(cache),
          *file_arena = arena_create(arena, "parquet delete file");
    Positions *positions = ARENA_NEW(arena, Positions, 1);
    positions->by_path = bytes_map_in(arena);
    MapEntry *last = NULL;
    for (RowWalk *walk = open_walk(deletes->path, cache->store, file_arena); row_walk_next(walk);) {
        Scalar path, position;
        if (!row_walk_value(walk, PATH_LEAF, &path) ||
            !row_walk_value(walk, POSITION_LEAF, &position))
            host_fail(FAIL_CORRUPT, place_of_file(deletes->path), "a position delete has a NULL");
        if (bytes_equal(path.bytes, file->recorded_path))
            add_position(rows, position.integer);
        is_kept = is_kept && size_of(positions) <= cache->limit;
        if (is_kept)
            remember(positions, &last, path.bytes, position.integer);
    }
    arena_destroy(is_kept ? file_arena : arena);
    if (is_kept)
        delete_cache_add(cache, delete_key_of(&deletes), positions, size_of(positions));
}

void position_deletes_read(const DeleteFile *deletes, bool is_shared, const DataFile *file,
                           DeleteCache *cache, RowBitmap *rows) {
    const Positions *positions = delete_cache_find(cache, delete_key_of(&deletes));
    if (!positions) {
        read_file(deletes, is_shared, file, cache, rows);
        return;
    }
    const MapEntry *entry = bytes_map_find(&positions->by_path, file->recorded_path);
    const ByteBuffer *own = entry ? entry->pointer : NULL;
    for (size_t i = 0; own && i < BUFFER_COUNT(own, int64_t); i++)
        add_position(rows, BUFFER_ITEMS(own, int64_t)[i]);
}
