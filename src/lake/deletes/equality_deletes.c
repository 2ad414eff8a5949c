#include "lake/deletes/equality_deletes.h"

#include "base/calendar.h"
#include "base/decimal.h"
#include "lake/deletes/row_walk.h"
#include "lake/snapshot/file_view.h"
#include "lake/snapshot/plain_values.h"
#include "lake/snapshot/table_paths.h"
#include "parquet/encodings/plain.h"

#define NANOS_PER_DAY (1000 * MICROS_PER_DAY)
#define JULIAN_DAY_OF_1970 (JULIAN_DAY_OF_2000 - DAYS_FROM_1970_TO_2000)

/* Reads the keys of a delete file's rows, or of a data file's. */
typedef struct KeyReader {
    RowWalk *walk;
    ByteBuffer key;
    ByteBuffer *constants; /* the part of the key for each column that the file lacks */
} KeyReader;

/* Returns false for a value that is no number. Times are in nanoseconds, so that units do not
 * matter. */
static bool as_number(const SchemaNode *leaf, Scalar value, Int128 *number) {
    LogicalKind kind = leaf->meaning.kind;
    if (leaf->physical == PHYSICAL_INT96) {
        *number = (Int128)(load_i32(value.bytes.data + 8) - JULIAN_DAY_OF_1970) * NANOS_PER_DAY +
                  load_i64(value.bytes.data);
        return true;
    }
    if (leaf_form(leaf) == FORM_BYTES)
        return kind == LOGICAL_DECIMAL && decimal_from_big_endian(value.bytes, number);
    if (leaf_form(leaf) == FORM_FLOAT)
        value.real = value.real == value.real ? value.real : __builtin_nan("");
    bool is_time = kind == LOGICAL_TIME || kind == LOGICAL_TIMESTAMP;
    *number = (Int128)value.integer * (kind == LOGICAL_DATE ? NANOS_PER_DAY
                                       : is_time ? 1000000000 / units_in_second(leaf->meaning.unit)
                                                 : 1);
    return true;
}

/* Equal values give equal bytes, also where a field's type was promoted between two files. */
static void add_to_key(ByteBuffer *key, const SchemaNode *leaf, const Scalar *value) {
    enum { IS_NULL, IS_SHORT_NUMBER, IS_LONG_NUMBER, IS_BYTES };
    Int128 number;
    if (!value) {
        *BUFFER_PUSH(key, uint8_t) = IS_NULL;
    } else if (as_number(leaf, *value, &number)) {
        bool is_short = number == (int64_t)number;
        *BUFFER_PUSH(key, uint8_t) = is_short ? IS_SHORT_NUMBER : IS_LONG_NUMBER;
        buffer_append(key, &number, is_short ? sizeof(int64_t) : sizeof number);
    } else {
        *BUFFER_PUSH(key, uint8_t) = IS_BYTES;
        buffer_append(key, &(uint32_t){(uint32_t)value->bytes.size}, sizeof(uint32_t));
        buffer_append(key, value->bytes.data, value->bytes.size);
    }
}

/* A data file may lack a key's column because it is a partition's, or was added later. */
static void add_constant(ByteBuffer *key, const DataFile *file, int32_t id) {
    const TableSchema *schema = &file->snapshot->schema;
    const SchemaNode *field = table_schema_field(schema, id);
    const PartitionValue *partition = field ? data_file_constant(file, field) : NULL;
    Bytes plain = partition ? partition->value
                  : field   ? notes_of(schema, field)->default_value
                            : (Bytes){0};
    Scalar value = plain.data ? plain_bound(field, plain) : (Scalar){0};
    add_to_key(key, field, plain.data ? &value : NULL);
}

static KeyReader open_keys(const char *path, const DeleteFile *deletes, const DataFile *file,
                           Store *store, Arena *arena) {
    ListedPath listed = listed_file(path);
    Scratch memory = scratch_in(arena);
    KeyReader reader = {row_walk_open(store_open(store, &listed, arena), deletes->key_count),
                        buffer_in(arena), ARENA_NEW(arena, ByteBuffer, deletes->key_count)};
    Schema schema =
        file_schema_with_ids(&file->snapshot->schema, &reader.walk->footer->schema, path, &memory);
    for (int key = 0; key < deletes->key_count; key++) {
        const SchemaNode **node = &reader.walk->leaves[key].node;
        host_poll();
        for (int i = 1; i < schema.node_count; i++)
            *node = schema.nodes[i].field_id == deletes->key_ids[key] ? &schema.nodes[i] : *node;
        if (!*node && path != file->path)
            host_fail(FAIL_CORRUPT, place_of_file(path),
                      "equality deletes lack the column with field id %d", deletes->key_ids[key]);
        reader.constants[key] = buffer_in(arena);
        if (!*node)
            add_constant(&reader.constants[key], file, deletes->key_ids[key]);
    }
    row_walk_start(reader.walk);
    return reader;
}

static Bytes current_key(KeyReader *reader) {
    const RowWalk *walk = reader->walk;
    reader->key.size = 0;
    for (int i = 0; i < walk->leaf_count; i++) {
        Scalar value;
        if (walk->leaves[i].node)
            add_to_key(&reader->key, walk->leaves[i].node,
                       row_walk_value(walk, i, &value) ? &value : NULL);
        else
            buffer_append(&reader->key, reader->constants[i].data, reader->constants[i].size);
    }
    return (Bytes){reader->key.data, reader->key.size};
}

static void delete_matching_rows(const BytesMap *keys, const DeleteFile *deletes,
                                 const DataFile *file, DeleteCache *cache, RowBitmap *rows) {
    Arena *arena = arena_create(cache->arena, "parquet keys");
    KeyReader reader = open_keys(file->path, deletes, file, cache->store, arena);
    if (reader.walk->footer->row_count != rows->row_count)
        host_fail(FAIL_CHANGED, place_of_file(file->path), "data changed during the scan");
    while (row_walk_next(reader.walk)) {
        const MapEntry *entry = bytes_map_find(keys, current_key(&reader));
        if (entry && entry->number > file->sequence)
            row_bitmap_add(rows, reader.walk->row);
    }
    arena_destroy(arena);
}

static Bytes key_ids_of(const DeleteFile *deletes) {
    return (Bytes){(const uint8_t *)deletes->key_ids, (size_t)deletes->key_count * sizeof(int32_t)};
}

/* Returns false if the keys did not all fit. The data file's rows for the earlier ones are then
 * deleted already. */
static bool load_keys(BytesMap *keys, const DeleteFile *first, const DataFile *file,
                      DeleteCache *cache, RowBitmap *rows) {
    bool has_all = true;
    for (const DeleteFile *deletes = first; deletes; deletes = deletes->next) {
        if (!bytes_equal(key_ids_of(deletes), key_ids_of(first)))
            continue;
        Arena *arena = arena_create(keys->memory.arena, "parquet keys");
        for (KeyReader reader = open_keys(deletes->path, deletes, file, cache->store, arena);
             row_walk_next(reader.walk);) {
            if (bytes_map_size(keys) > cache->limit) {
                delete_matching_rows(keys, first, file, cache, rows);
                bytes_map_clear(keys);
                has_all = false;
            }
            MapEntry *entry = bytes_map_enter(keys, current_key(&reader));
            entry->number = GREATER(entry->number, deletes->sequence);
        }
        arena_destroy(arena);
    }
    return has_all;
}

/* `first` is the first of its list that has these key columns, and stands for them all. */
static void apply_group(const DeleteFile *first, const DataFile *file, DeleteCache *cache,
                        RowBitmap *rows) {
    BytesMap *keys = delete_cache_find(cache, delete_key_of(&first));
    bool is_kept = true;
    if (!keys) {
        Arena *arena = delete_cache_begin(cache);
        keys = ARENA_NEW(arena, BytesMap, 1);
        *keys = bytes_map_in(arena);
        is_kept = load_keys(keys, first, file, cache, rows);
        if (is_kept)
            delete_cache_add(cache, delete_key_of(&first), keys, bytes_map_size(keys));
    }
    delete_matching_rows(keys, first, file, cache, rows);
    if (!is_kept)
        arena_destroy(keys->memory.arena);
}

void equality_deletes_read(const DeleteFile *list, const DataFile *file, DeleteCache *cache,
                           RowBitmap *rows, Scratch *memory) {
    BytesMap firsts = bytes_map_in(memory->arena), applied = bytes_map_in(memory->arena);
    for (const DeleteFile *deletes = list; deletes; deletes = deletes->next) {
        if (deletes->key_count == 0)
            continue;
        MapEntry *first = bytes_map_enter(&firsts, key_ids_of(deletes));
        first->pointer = first->pointer ? first->pointer : (void *)deletes;
        if (deletes->sequence > file->sequence &&
            bytes_map_enter(&applied, key_ids_of(deletes))->number++ == 0)
            apply_group(first->pointer, file, cache, rows);
    }
}
