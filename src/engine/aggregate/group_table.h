/*
 * A hash table of groups. Each group is one row of fixed size:
 *
 *     the keys' flags | keys that are numbers | keys that are strings | the accumulators' states
 *
 * The keys that are looked up have the same form as the start of a row, so spilled rows can be
 * merged as they are. A row holds only a pointer and a size for each string. The table has no
 * memory limit of its own; grouping.h adds that.
 */
#ifndef ENGINE_GROUP_TABLE_H
#define ENGINE_GROUP_TABLE_H

#include "base/buffer.h"
#include "base/vector.h"

/* The flags take two bits for each key, in one word. */
#define MOST_GROUP_KEYS 32

typedef struct GroupLayout {
    int key_count;
    ValueForm key_forms[MOST_GROUP_KEYS];
    size_t key_offset[MOST_GROUP_KEYS];
    size_t numbers_end; /* where the string keys start */
    size_t keys_end;
    size_t row_size;
    ByteBuffer string_offsets; /* of size_t: every Bytes field, in keys and states alike */
} GroupLayout;

/*
 * Lays out the keys. accumulator_place() then adds each state, by raising `row_size` and adding the
 * state's strings to `string_offsets`.
 */
GroupLayout group_layout_of(const ValueForm *keys, int key_count, Arena *arena);

/* Packs flat vectors into rows of `keys_end` bytes. Equal floats get equal bits. */
uint8_t *group_keys_pack(const GroupLayout *layout, const Vector *keys, uint32_t count,
                         Scratch *scratch);

/* Packs the keys of consecutive rows of a table, with NULL for each whose bit is in `nulled`. */
void group_keys_copy(const GroupLayout *layout, const uint8_t *rows, uint32_t count,
                     uint32_t nulled, uint8_t *to);

/* Returns one key of `count` consecutive rows of a table, as a flat vector. */
Vector group_keys_unpack(const GroupLayout *layout, int key, const uint8_t *rows, uint32_t count,
                         Scratch *scratch);

void group_keys_hash(const GroupLayout *layout, const uint8_t *rows, size_t stride, uint32_t count,
                     uint64_t *hashes);

static inline uint8_t group_key_flag(const uint8_t *row, int key) {
    return load_u64(row) >> (2 * key) & 3;
}

typedef struct GroupTable {
    const GroupLayout *layout;
    ByteBuffer rows;
    uint32_t count;
    uint64_t *slots; /* each is (low half of the hash) << 32 | (row's index + 1), or 0 if free */
    size_t slot_count;
    Scratch strings;
    uint64_t generation; /* changes when groups are removed */
} GroupTable;

GroupTable group_table_in(const GroupLayout *layout, Arena *arena);

/*
 * Finds or adds a group for each of up to BATCH_ROWS packed keys, which lie `stride` bytes apart,
 * and stores its index in `groups`. A new group's states are zero. The table's rows may move in
 * memory.
 */
void group_table_find(GroupTable *table, const uint8_t *keys, size_t stride, uint32_t count,
                      uint32_t *groups);

/*
 * Works like group_table_find(), but adds a group for every key without looking for it. No key can
 * then be looked up in the table until it is cleared.
 */
void group_table_append(GroupTable *table, const uint8_t *keys, size_t stride, uint32_t count,
                        uint32_t *groups);

static inline uint8_t *group_row(const GroupTable *table, uint32_t group) {
    return table->rows.data + group * table->layout->row_size;
}

/* Returns the most memory that the table may use while it takes one more batch. */
size_t group_table_footprint(const GroupTable *table);

/* Removes every group. With `shrinks`, also gives the memory back. */
void group_table_clear(GroupTable *table, bool shrinks);

/* A state's string that grows. A spilled row's `capacity` means nothing. */
typedef struct GrowingBytes {
    Bytes bytes;
    size_t capacity;
} GrowingBytes;

void group_table_grow(GroupTable *table, GrowingBytes *field, size_t needed);

/* Adds `size` undefined bytes, and returns their start. */
static inline void *group_table_extend(GroupTable *table, GrowingBytes *field, size_t size) {
    if (RARELY(field->bytes.size + size > field->capacity))
        group_table_grow(table, field, field->bytes.size + size);
    field->bytes.size += size;
    return (uint8_t *)field->bytes.data + field->bytes.size - size;
}

/* Copies a string into a state, reusing the old one's room if it can. */
void group_table_keep(GroupTable *table, Bytes *field, Bytes string);

#endif
