#include "parquet/write/rle_encoder.h"

#include "parquet/write/thrift_writer.h"

/* Bits are packed in groups of so many values. */
#define GROUP 8
/* A run takes about this many bits with the header of the packed values after it. */
#define RUN_BITS 32

typedef struct Numbers {
    const void *data;
    bool are_bytes;
    size_t count;
} Numbers;

ALWAYS_INLINE uint32_t number_at(Numbers numbers, size_t i) {
    return numbers.are_bytes ? ((const uint8_t *)numbers.data)[i]
                             : ((const uint32_t *)numbers.data)[i];
}

/* Fills the last group with zeros. It stores whole words, and so relies on the buffer's slack. */
ALWAYS_INLINE void pack(ByteBuffer *to, Numbers numbers, size_t first, size_t end, int bit_width) {
    size_t size = (end - first + GROUP - 1) / GROUP * (size_t)bit_width;
    uint8_t *at = buffer_extend(to, size), *stop = at + size;
    uint64_t bits = 0;
    int bit_count = 0;
    for (size_t i = first; i < end; i++) {
        bits |= (uint64_t)number_at(numbers, i) << bit_count;
        bit_count += bit_width;
        memcpy(at, &bits, sizeof bits);
        at += bit_count / 8;
        bits >>= bit_count & ~7;
        bit_count &= 7;
    }
    at += bit_count > 0;
    memset(at, 0, (size_t)(stop - at));
}

ALWAYS_INLINE void put_packed(ByteBuffer *to, Numbers numbers, size_t first, size_t end,
                              int bit_width) {
    if (first == end)
        return;
    append_varint(to, (end - first + GROUP - 1) / GROUP << 1 | 1);
    pack(to, numbers, first, end, bit_width);
}

/* A run may start only after whole groups, since no group but the last can be short. */
ALWAYS_INLINE void encode(ByteBuffer *to, Numbers numbers, int bit_width) {
    size_t packed_from = 0, shortest_run = GREATER(GROUP, 2 * RUN_BITS / (size_t)bit_width);
    for (size_t at = 0; at < numbers.count;) {
        uint32_t value = number_at(numbers, at);
        size_t end = at + 1;
        while (end < numbers.count && number_at(numbers, end) == value)
            end++;
        if (end - at < shortest_run) {
            at += GROUP;
            continue;
        }
        put_packed(to, numbers, packed_from, at, bit_width);
        append_varint(to, (end - at) << 1);
        buffer_append(to, &value, ((size_t)bit_width + 7) / 8);
        packed_from = at = end;
    }
    put_packed(to, numbers, packed_from, numbers.count, bit_width);
}

void rle_encode_levels(ByteBuffer *to, const uint8_t *levels, size_t count, int bit_width) {
    encode(to, (Numbers){levels, true, count}, bit_width);
}

void rle_encode_codes(ByteBuffer *to, const uint32_t *codes, size_t count, int bit_width) {
    encode(to, (Numbers){codes, false, count}, bit_width);
}

void pack_booleans(ByteBuffer *to, const uint8_t *values, size_t count) {
    pack(to, (Numbers){values, true, count}, 0, count, 1);
}
