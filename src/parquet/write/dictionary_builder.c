#include "parquet/write/dictionary_builder.h"

#include "base/hash.h"

#define FIRST_SLOT_COUNT 64

typedef struct Slot {
    uint64_t key;           /* a value of 4 or 8 bytes itself, and the hash of any other */
    uint32_t code_from_one; /* 0 in an empty slot */
    uint32_t offset;        /* of the entry */
} Slot;

static size_t first_slot(uint64_t key, size_t slot_count) {
    return hash_word(0, key) & (slot_count - 1);
}

static void grow(DictionaryBuilder *dictionary) {
    ByteBuffer old = dictionary->slots;
    size_t slot_count = GREATER(2 * BUFFER_COUNT(&old, Slot), FIRST_SLOT_COUNT),
           size = slot_count * sizeof(Slot);
    dictionary->slots = buffer_in(old.arena);
    Slot *slots = memset(buffer_replace(&dictionary->slots, size), 0, size);
    for (size_t i = 0; i < BUFFER_COUNT(&old, Slot); i++) {
        Slot moved = BUFFER_ITEMS(&old, Slot)[i];
        if (!moved.code_from_one)
            continue;
        size_t at = first_slot(moved.key, slot_count);
        while (slots[at].code_from_one)
            at = (at + 1) & (slot_count - 1);
        slots[at] = moved;
    }
    buffer_release(&old);
}

/* Returns the value's slot, or the empty one that it belongs in. */
ALWAYS_INLINE Slot *find(const DictionaryBuilder *dictionary, uint64_t key, Bytes value,
                         size_t width, bool is_own_key) {
    Slot *slots = BUFFER_ITEMS(&dictionary->slots, Slot);
    size_t slot_count = BUFFER_COUNT(&dictionary->slots, Slot);
    for (size_t at = first_slot(key, slot_count);; at = (at + 1) & (slot_count - 1)) {
        if (!slots[at].code_from_one)
            return &slots[at];
        if (slots[at].key != key)
            continue;
        const uint8_t *entry = dictionary->entries.data + slots[at].offset;
        if (is_own_key || bytes_equal_with_slack(take_plain_value(&entry, width), value))
            return &slots[at];
    }
}

ALWAYS_INLINE bool encode(DictionaryBuilder *dictionary, PlainValues values, uint32_t *codes,
                          size_t width, bool is_own_key) {
    const uint8_t *at = values.bytes.data;
    for (size_t i = 0; i < values.count; i++) {
        const uint8_t *start = at;
        Bytes value = take_plain_value(&at, width);
        uint64_t key = !is_own_key  ? hash_of_bytes(value)
                       : width == 4 ? load_u32(start)
                                    : load_u64(start);
        Slot *slot = find(dictionary, key, value, width, is_own_key);
        if (slot->code_from_one) {
            codes[i] = slot->code_from_one - 1;
            continue;
        }
        if (dictionary->entries.size + (size_t)(at - start) > LARGEST_DICTIONARY_BYTES)
            return false;
        codes[i] = dictionary->count++;
        *slot = (Slot){key, dictionary->count, (uint32_t)dictionary->entries.size};
        buffer_append(&dictionary->entries, start, (size_t)(at - start));
        if (2 * (size_t)dictionary->count > BUFFER_COUNT(&dictionary->slots, Slot))
            grow(dictionary);
    }
    return true;
}

bool dictionary_builder_encode(DictionaryBuilder *dictionary, PlainValues values, uint32_t *codes) {
    uint32_t count = dictionary->count;
    size_t size = dictionary->entries.size;
    if (dictionary->slots.size == 0)
        grow(dictionary);
    bool fits = values.width == 4   ? encode(dictionary, values, codes, 4, true)
                : values.width == 8 ? encode(dictionary, values, codes, 8, true)
                                    : encode(dictionary, values, codes, values.width, false);
    if (!fits) {
        dictionary->count = count;
        dictionary->entries.size = size;
        buffer_release(&dictionary->slots);
    }
    return fits;
}
