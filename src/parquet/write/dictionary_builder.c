#include "parquet/write/dictionary_builder.h"

#include "base/hash.h"

#define FIRST_SLOT_COUNT 256
#define VALUES_AHEAD 32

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

/* Works out the keys of the next values, and has their slots fetched into the cache. */
ALWAYS_INLINE void look_ahead(const DictionaryBuilder *dictionary, const uint8_t *at, size_t count,
                              size_t width, bool is_own_key, uint64_t *keys) {
    for (size_t i = 0; i < count; i++) {
        Bytes value = take_plain_value(&at, width);
        keys[i] = !is_own_key  ? hash_of_bytes(value)
                  : width == 4 ? load_u32(value.data)
                               : load_u64(value.data);
        __builtin_prefetch(BUFFER_ITEMS(&dictionary->slots, Slot) +
                           first_slot(keys[i], BUFFER_COUNT(&dictionary->slots, Slot)));
    }
}

ALWAYS_INLINE bool encode(DictionaryBuilder *dictionary, PlainValues values, uint32_t *codes,
                          size_t width, bool is_own_key) {
    const uint8_t *at = values.bytes.data;
    uint64_t keys[VALUES_AHEAD] = {0};
    for (size_t i = 0; i < values.count; i++) {
        if (i % VALUES_AHEAD == 0)
            look_ahead(dictionary, at, LESSER(values.count - i, VALUES_AHEAD), width, is_own_key,
                       keys);
        const uint8_t *start = at;
        uint64_t key = keys[i % VALUES_AHEAD];
        Slot *slot = find(dictionary, key, take_plain_value(&at, width), width, is_own_key);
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
