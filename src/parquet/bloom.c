#include "parquet/bloom.h"

#include "base/hash.h"

#define BLOCK_BYTES 32
#define HEADER_PROBE_BYTES 64
#define LARGEST_FILTER_BYTES (128 << 20)

uint64_t bloom_hash(Bytes stored) {
    return stored.data ? XXH64(stored.data, stored.size, 0) : XXH64("", 0, 0);
}

/* The place of the bit set; empty when there is no filter of a kind that we know. */
static FileRange find_bits(ChunkRef ref) {
    int64_t offset = chunk_of(ref)->bloom_filter.offset;
    if (offset < MAGIC_BYTES || offset >= ref.source->size || chunk_of(ref)->is_encrypted)
        return (FileRange){0};

    uint8_t header[HEADER_PROBE_BYTES];
    size_t size = (size_t)LESSER(ref.source->size - offset, HEADER_PROBE_BYTES);
    source_read(ref.source, offset, size, header);

    Thrift in = thrift_over((Bytes){header, size});
    FileRange bits = {0};
    unsigned known = 0; /* algorithm, hash and compression each have one known member, the first */
    for (ThriftField field = {0}; thrift_next_field(&in, &field);) {
        if (thrift_key(field) == FIELD(1, I32))
            bits.size = thrift_i32(&in);
        else if (field.type == THRIFT_STRUCT && field.id >= 2 && field.id <= 4)
            known |= (unsigned)(thrift_union_member(&in) == 1) << (field.id - 2);
        else
            thrift_skip(&in, field.type);
    }
    bits.offset = offset + (in.at - header);
    int64_t stated_size = chunk_of(ref)->bloom_filter.size;
    bool is_usable = !in.failed && known == 7 && bits.size % BLOCK_BYTES == 0 &&
                     bits.size <= LARGEST_FILTER_BYTES &&
                     source_holds(ref.source, bits.offset, bits.size) &&
                     (stated_size == 0 || stated_size == bits.offset + bits.size - offset);
    return is_usable ? bits : (FileRange){0};
}

static bool block_holds(const uint8_t *block, uint32_t key) {
    static const uint32_t salts[8] = {0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d,
                                      0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31};
    for (size_t word = 0; word < 8; word++)
        if (!(load_u32(block + 4 * word) >> (key * salts[word] >> 27) & 1))
            return false;
    return true;
}

bool bloom_may_hold_any(ChunkRef ref, const uint64_t *hashes, size_t count, Scratch *scratch) {
    FileRange bits = find_bits(ref);
    if (bits.size == 0)
        return true;

    uint8_t *whole = NULL;
    if (count > 1 && count * BYTES_WORTH_A_READ > (size_t)bits.size) {
        whole = scratch_alloc(scratch, (size_t)bits.size);
        source_read(ref.source, bits.offset, (size_t)bits.size, whole);
    }
    for (size_t i = 0; i < count; i++) {
        int64_t at =
            (int64_t)((hashes[i] >> 32) * (uint64_t)(bits.size / BLOCK_BYTES) >> 32) * BLOCK_BYTES;
        uint8_t block[BLOCK_BYTES];
        if (!whole)
            source_read(ref.source, bits.offset + at, BLOCK_BYTES, block);
        if (block_holds(whole ? whole + at : block, (uint32_t)hashes[i]))
            return true;
    }
    return false;
}
