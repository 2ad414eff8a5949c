#include "parquet/metadata/bloom.h"

#include "base/hash.h"

#define BLOCK_WORDS 8
#define HEADER_PROBE_BYTES 64
#define LONGEST_ENCRYPTED_HEADER (64 << 10)

uint64_t bloom_hash(Bytes stored) {
    return stored.data ? XXH64(stored.data, stored.size, 0) : XXH64("", 0, 0);
}

/* Returns the size of the bit set in bytes, or 0 unless the filter is of a kind that we know. */
static int64_t parse_header(Thrift *in) {
    int64_t size = 0;
    /* A bit for each of the unions algorithm, hash and compression. We know their first members. */
    unsigned known = 0;
    for (ThriftField field = {0}; thrift_next_field(in, &field);) {
        if (thrift_key(field) == FIELD(1, I32))
            size = thrift_i32(in);
        else if (field.type == THRIFT_STRUCT && field.id >= 2 && field.id <= 4)
            known |= (unsigned)(thrift_union_member(in) == 1) << (field.id - 2);
        else
            thrift_skip(in, field.type);
    }
    bool is_usable = !in->failed && known == 7 && size > 0 && size % BLOOM_BLOCK_BYTES == 0 &&
                     size <= LARGEST_BLOOM_FILTER_BYTES;
    return is_usable ? size : 0;
}

typedef struct BitSet {
    FileRange range;      /* its size is 0 when there is no usable filter */
    const uint8_t *whole; /* NULL when each block is read as it is needed */
} BitSet;

static BitSet find_plain_bits(ChunkRef ref, FileRange probe, size_t lookups, Scratch *scratch) {
    uint8_t header[HEADER_PROBE_BYTES];
    source_read(ref.source, probe.offset, (size_t)probe.size, header);
    Thrift in = thrift_over((Bytes){header, (size_t)probe.size});
    int64_t size = parse_header(&in), stated_size = chunk_of(ref)->bloom_filter.size;
    FileRange bits = {probe.offset + (in.at - header), size};
    if (size == 0 || !source_holds(ref.source, bits.offset, bits.size) ||
        (stated_size != 0 && stated_size != range_end(bits) - probe.offset))
        return (BitSet){0};
    bool reads_whole = lookups > 1 && lookups * BYTES_WORTH_A_READ > (size_t)size;
    return (BitSet){bits, reads_whole ? source_read_copy(ref.source, bits, scratch) : NULL};
}

/*
 * One authentication tag covers the whole bit set, so even a single look-up has to read all of it.
 */
static BitSet read_encrypted_bits(ChunkRef ref, FileRange probe, Scratch *scratch) {
    Module module = module_of(ref, MODULE_BLOOM_HEADER, scratch);
    int64_t overhead = (int64_t)module_overhead(module);
    Bytes header = module_read(module, ref.source, probe, LONGEST_ENCRYPTED_HEADER, scratch);
    if (!header.data)
        return (BitSet){0};
    Thrift in = thrift_over(header);
    int64_t size = parse_header(&in);
    FileRange stored = {probe.offset + (int64_t)header.size + overhead, size + overhead};
    if (size == 0 || !source_holds(ref.source, stored.offset, stored.size))
        return (BitSet){0};
    module.kind = MODULE_BLOOM_BITSET;
    Bytes bits = module_read(module, ref.source, stored, stored.size, scratch);
    return (int64_t)bits.size == size ? (BitSet){{stored.offset, size}, bits.data} : (BitSet){0};
}

static BitSet find_bits(ChunkRef ref, size_t lookups, Scratch *scratch) {
    const ColumnChunk *chunk = chunk_of(ref);
    int64_t offset = chunk->bloom_filter.offset;
    if (offset < MAGIC_BYTES || offset >= ref.source->size || chunk->is_locked)
        return (BitSet){0};
    FileRange probe = {offset, LESSER(ref.source->size - offset, HEADER_PROBE_BYTES)};
    return chunk->key ? read_encrypted_bits(ref, probe, scratch)
                      : find_plain_bits(ref, probe, lookups, scratch);
}

/* The upper half of a hash picks the block. Returns its offset. */
static int64_t block_for(uint64_t hash, size_t filter_size) {
    return (int64_t)((hash >> 32) * (filter_size / BLOOM_BLOCK_BYTES) >> 32) * BLOOM_BLOCK_BYTES;
}

/* The lower half picks a bit in each of the block's words. The specification fixes the salts. */
static size_t bit_for(uint64_t hash, size_t word) {
    static const uint32_t salts[BLOCK_WORDS] = {0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d,
                                                0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31};
    return 32 * word + ((uint32_t)hash * salts[word] >> 27);
}

static bool block_holds(const uint8_t *block, uint64_t hash) {
    for (size_t word = 0; word < BLOCK_WORDS; word++)
        if (!(block[bit_for(hash, word) / 8] >> bit_for(hash, word) % 8 & 1))
            return false;
    return true;
}

void bloom_insert(uint8_t *bits, size_t size, uint64_t hash) {
    uint8_t *block = bits + block_for(hash, size);
    for (size_t word = 0; word < BLOCK_WORDS; word++)
        block[bit_for(hash, word) / 8] |= 1 << bit_for(hash, word) % 8;
}

bool bloom_may_hold_any(ChunkRef ref, const uint64_t *hashes, size_t count, Scratch *scratch) {
    BitSet bits = find_bits(ref, count, scratch);
    if (bits.range.size == 0)
        return true;

    for (size_t i = 0; i < count; i++) {
        int64_t at = block_for(hashes[i], (size_t)bits.range.size);
        uint8_t block[BLOOM_BLOCK_BYTES];
        if (!bits.whole)
            source_read(ref.source, bits.range.offset + at, BLOOM_BLOCK_BYTES, block);
        if (block_holds(bits.whole ? bits.whole + at : block, hashes[i]))
            return true;
    }
    return false;
}
