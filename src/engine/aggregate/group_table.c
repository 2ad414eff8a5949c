#include "engine/aggregate/group_table.h"

#include "base/hash.h"

#define FEWEST_SLOTS 1024
/* A table with more groups than this is taken to be out of the processor's cache. */
#define CACHED_GROUPS 8192
/* Keys are hashed, brought into the cache and looked up this many at a time. */
#define TOUCHED_TOGETHER 128
#define TOUCH(address) ((void)*(const volatile uint8_t *)(address))

GroupLayout group_layout_of(const ValueForm *keys, int key_count, Arena *arena) {
    GroupLayout layout = {
        .key_count = key_count, .keys_end = sizeof(uint64_t), .string_offsets = buffer_in(arena)};
    for (int takes_strings = 0; takes_strings <= 1; takes_strings++) {
        layout.numbers_end = layout.keys_end;
        for (int key = 0; key < key_count; key++) {
            if ((keys[key] == FORM_BYTES) != takes_strings)
                continue;
            layout.key_forms[key] = keys[key];
            layout.key_offset[key] = layout.keys_end;
            if (takes_strings)
                *BUFFER_PUSH(&layout.string_offsets, size_t) = layout.keys_end;
            layout.keys_end += form_width(keys[key]);
        }
    }
    layout.row_size = layout.keys_end;
    return layout;
}

static void pack_key(uint8_t *restrict to, size_t stride, ValueForm form, const void *values,
                     uint32_t count) {
    if (form == FORM_INT)
        for (size_t i = 0; i < count; i++)
            memcpy(to + i * stride, (const int64_t *)values + i, 8);
    else if (form == FORM_FLOAT)
        for (size_t i = 0; i < count; i++)
            *(double *)(to + i * stride) = canonical_float(((const double *)values)[i]);
    else
        for (size_t i = 0; i < count; i++)
            memcpy(to + i * stride, (const Scalar *)values + i, 16);
}

uint8_t *group_keys_pack(const GroupLayout *layout, const Vector *keys, uint32_t count,
                         Scratch *scratch) {
    size_t stride = layout->keys_end;
    uint8_t *rows = scratch_alloc_zeroed(scratch, stride * count);
    for (int key = 0; key < layout->key_count; key++) {
        ValueForm form = layout->key_forms[key];
        const uint8_t *flags = keys[key].flags;
        pack_key(rows + layout->key_offset[key], stride, form, keys[key].values, count);
        for (size_t i = 0; flags && i < count; i++) {
            if (!flags[i])
                continue;
            *(uint64_t *)(rows + i * stride) |= (uint64_t)flags[i] << (2 * key);
            if (flags[i] == FLAG_NULL)
                values_set(rows + i * stride + layout->key_offset[key], form, 0,
                           scalar_placeholder(form));
        }
    }
    return rows;
}

void group_keys_copy(const GroupLayout *layout, const uint8_t *rows, uint32_t count,
                     uint32_t nulled, uint8_t *to) {
    size_t stride = layout->keys_end;
    for (size_t i = 0; i < count; i++)
        memcpy(to + i * stride, rows + i * layout->row_size, stride);
    for (int key = 0; key < layout->key_count; key++) {
        Scalar placeholder = scalar_placeholder(layout->key_forms[key]);
        for (size_t i = 0; (nulled >> key & 1) && i < count; i++) {
            uint64_t *flags = (uint64_t *)(to + i * stride);
            *flags = (*flags & ~((uint64_t)3 << (2 * key))) | (uint64_t)FLAG_NULL << (2 * key);
            values_set(to + i * stride + layout->key_offset[key], layout->key_forms[key], 0,
                       placeholder);
        }
    }
}

Vector group_keys_unpack(const GroupLayout *layout, int key, const uint8_t *rows, uint32_t count,
                         Scratch *scratch) {
    ValueForm form = layout->key_forms[key];
    Vector vector = vector_allocate(form, count, scratch);
    vector.flags = scratch_alloc(scratch, count);
    for (size_t i = 0; i < count; i++, rows += layout->row_size) {
        values_set(vector.values, form, i, values_get(rows + layout->key_offset[key], form, 0));
        vector.flags[i] = group_key_flag(rows, key);
    }
    return vector;
}

/*
 * Calls an inline function with the layout's `numbers_end` and `keys_end`. They are constants for
 * the two commonest layouts, one 64-bit number and one string, so that the compiler specialises its
 * loops.
 */
#define FOR_KEY_SHAPE(layout, function, ...)                                  \
    do {                                                                      \
        if ((layout)->numbers_end == 16 && (layout)->keys_end == 16)          \
            function(16, 16, __VA_ARGS__);                                    \
        else if ((layout)->numbers_end == 8 && (layout)->keys_end == 24)      \
            function(8, 24, __VA_ARGS__);                                     \
        else                                                                  \
            function((layout)->numbers_end, (layout)->keys_end, __VA_ARGS__); \
    } while (0)

ALWAYS_INLINE void hash_rows(size_t numbers_end, size_t keys_end, const uint8_t *rows,
                             size_t stride, uint32_t count, uint64_t *restrict hashes) {
    for (size_t i = 0; i < count; i++, rows += stride) {
        uint64_t hash = load_u64(rows);
        for (size_t at = 8; at < numbers_end; at += 8)
            hash = hash_word(hash, load_u64(rows + at));
        for (size_t at = numbers_end; at < keys_end; at += sizeof(Bytes))
            hash = hash * 31 + hash_of_bytes(*(const Bytes *)(rows + at));
        hashes[i] = hash;
    }
}

void group_keys_hash(const GroupLayout *layout, const uint8_t *rows, size_t stride, uint32_t count,
                     uint64_t *hashes) {
    FOR_KEY_SHAPE(layout, hash_rows, rows, stride, count, hashes);
}

GroupTable group_table_in(const GroupLayout *layout, Arena *arena) {
    return (GroupTable){layout, buffer_in(arena), .strings = scratch_in(arena), .generation = 1};
}

/* Returns the slots needed with `added` more groups, so that at most five in eight are in use. */
static size_t slots_for(const GroupTable *table, size_t added) {
    size_t slot_count = GREATER(table->slot_count, FEWEST_SLOTS);
    while (slot_count * 5 < (table->count + added) * 8)
        slot_count *= 2;
    return slot_count;
}

static void make_room(GroupTable *table, uint32_t added) {
    size_t slot_count = slots_for(table, added), mask = slot_count - 1,
           needed = ((size_t)table->count + added) * table->layout->row_size;
    if (needed > table->rows.capacity)
        buffer_grow(&table->rows, needed);
    if (slot_count == table->slot_count)
        return;

    uint64_t *slots = ARENA_NEW(table->rows.arena, uint64_t, slot_count);
    for (size_t old = 0; old < table->slot_count; old++) {
        if (!table->slots[old])
            continue;
        size_t slot = table->slots[old] >> 32 & mask;
        while (slots[slot])
            slot = (slot + 1) & mask;
        slots[slot] = table->slots[old];
    }
    if (table->slots)
        arena_free(table->slots);
    table->slots = slots;
    table->slot_count = slot_count;
}

ALWAYS_INLINE bool keys_equal(size_t numbers_end, size_t keys_end, const uint8_t *a,
                              const uint8_t *b) {
    uint64_t difference = 0;
    for (size_t at = 0; at < numbers_end; at += 8)
        difference |= load_u64(a + at) ^ load_u64(b + at);
    for (size_t at = numbers_end; at < keys_end; at += sizeof(Bytes))
        if (!bytes_equal_with_slack(*(const Bytes *)(a + at), *(const Bytes *)(b + at)))
            return false;
    return difference == 0;
}

ALWAYS_INLINE void add_group(size_t numbers_end, size_t keys_end, GroupTable *table,
                             const uint8_t *key) {
    uint8_t *row = group_row(table, table->count++);
    for (size_t at = 0; at < numbers_end; at += 8)
        memcpy(row + at, key + at, 8);
    for (size_t at = numbers_end; at < keys_end; at += sizeof(Bytes))
        *(Bytes *)(row + at) = scratch_copy(&table->strings, *(const Bytes *)(key + at));
    /*
     * Clearing a fixed 32 bytes saves a call for small states. It may run on into the next row,
     * which is not in use yet, or into the slack.
     */
    if (table->layout->row_size - keys_end <= 32)
        memset(row + keys_end, 0, 32);
    else
        memset(row + keys_end, 0, table->layout->row_size - keys_end);
}

ALWAYS_INLINE void probe_rows(size_t numbers_end, size_t keys_end, GroupTable *table,
                              const uint8_t *keys, size_t stride, uint32_t count,
                              const uint64_t *hashes, uint32_t *restrict groups) {
    uint64_t *slots = table->slots;
    const uint8_t *rows = table->rows.data;
    size_t mask = table->slot_count - 1, row_size = table->layout->row_size;
    for (size_t i = 0; i < count; i++, keys += stride) {
        for (size_t slot = (uint32_t)hashes[i] & mask;; slot = (slot + 1) & mask) {
            if (!slots[slot]) {
                add_group(numbers_end, keys_end, table, keys);
                slots[slot] = hashes[i] << 32 | table->count;
                groups[i] = table->count - 1;
                break;
            }
            groups[i] = (uint32_t)slots[slot] - 1;
            if (slots[slot] >> 32 == (uint32_t)hashes[i] &&
                keys_equal(numbers_end, keys_end, keys, rows + groups[i] * row_size))
                break;
        }
    }
}

/*
 * Brings into the processor's cache each key's slot, then the row that it probably leads to, and
 * then that row's first string. The loads of each loop overlap, because none depends on another.
 * They are real loads, since prefetch hints get dropped on TLB misses.
 */
static void touch_groups(const GroupTable *table, const uint64_t *hashes, uint32_t count) {
    const GroupLayout *layout = table->layout;
    const uint64_t *slots = table->slots;
    const uint8_t *likely[TOUCHED_TOGETHER];
    size_t mask = table->slot_count - 1;
    for (size_t i = 0; i < count; i++)
        TOUCH(&slots[(uint32_t)hashes[i] & mask]);
    for (size_t i = 0; i < count; i++) {
        uint32_t hash = (uint32_t)hashes[i];
        uint64_t first = slots[hash & mask], second = slots[(hash + 1) & mask],
                 third = slots[(hash + 2) & mask];
        uint64_t entry = (first & -(uint64_t)(first >> 32 == hash)) |
                         (second & -(uint64_t)(second >> 32 == hash)) |
                         (third & -(uint64_t)(third >> 32 == hash));
        likely[i] = group_row(table, LESSER((uint32_t)entry - (entry != 0), table->count - 1));
    }
    for (size_t i = 0, last = layout->row_size - 1; i < count; i++) {
        TOUCH(likely[i]);
        TOUCH(likely[i] + last);
    }
    for (size_t i = 0, at = layout->numbers_end; at < layout->keys_end && i < count; i++) {
        Bytes string = *(const Bytes *)(likely[i] + at);
        TOUCH(string.data);
        TOUCH(string.data + string.size);
    }
}

void group_table_find(GroupTable *table, const uint8_t *keys, size_t stride, uint32_t count,
                      uint32_t *groups) {
    make_room(table, count);
    for (uint32_t first = 0; first < count;
         first += TOUCHED_TOGETHER, keys += TOUCHED_TOGETHER * stride) {
        uint64_t hashes[TOUCHED_TOGETHER];
        uint32_t step = LESSER(count - first, TOUCHED_TOGETHER);
        group_keys_hash(table->layout, keys, stride, step, hashes);
        if (table->count > CACHED_GROUPS)
            touch_groups(table, hashes, step);
        FOR_KEY_SHAPE(table->layout, probe_rows, table, keys, stride, step, hashes, groups + first);
    }
    table->rows.size = table->count * table->layout->row_size;
}

ALWAYS_INLINE void append_rows(size_t numbers_end, size_t keys_end, GroupTable *table,
                               const uint8_t *keys, size_t stride, uint32_t count,
                               uint32_t *restrict groups) {
    for (size_t i = 0; i < count; i++) {
        groups[i] = table->count;
        add_group(numbers_end, keys_end, table, keys + i * stride);
    }
}

void group_table_append(GroupTable *table, const uint8_t *keys, size_t stride, uint32_t count,
                        uint32_t *groups) {
    make_room(table, count);
    FOR_KEY_SHAPE(table->layout, append_rows, table, keys, stride, count, groups);
    table->rows.size = table->count * table->layout->row_size;
}

size_t group_table_footprint(const GroupTable *table) {
    size_t slot_count = slots_for(table, BATCH_ROWS),
           while_growing = slot_count > table->slot_count ? table->slot_count : 0;
    if (slot_count > INT32_MAX)
        return SIZE_MAX;
    return (slot_count + while_growing) * sizeof(uint64_t) + table->rows.size +
           BATCH_ROWS * table->layout->row_size + table->strings.capacity +
           scratch_next_growth(&table->strings);
}

void group_table_clear(GroupTable *table, bool shrinks) {
    table->count = 0;
    table->rows.size = 0;
    table->generation++;
    scratch_release(&table->strings);
    if (!table->slots)
        return;
    if (!shrinks) {
        memset(table->slots, 0, table->slot_count * sizeof *table->slots);
        return;
    }
    buffer_release(&table->rows);
    arena_free(table->slots);
    table->slots = NULL;
    table->slot_count = 0;
}

void group_table_keep(GroupTable *table, Bytes *field, Bytes string) {
    /* scratch_copy() rounds its memory up to whole words, so the old string has this much room. */
    if (field->data && string.size <= (field->size | 7))
        *field = (Bytes){memmove((uint8_t *)field->data, string.data, string.size), string.size};
    else
        *field = scratch_copy(&table->strings, string);
}

void group_table_grow(GroupTable *table, GrowingBytes *field, size_t needed) {
    field->capacity = GREATER(2 * field->capacity, needed);
    uint8_t *larger = scratch_alloc(&table->strings, field->capacity);
    if (field->bytes.size > 0)
        memcpy(larger, field->bytes.data, field->bytes.size);
    field->bytes.data = larger;
}
