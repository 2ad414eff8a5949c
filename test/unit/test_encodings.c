#include <snappy-c.h>

#include "check.h"
#include "parquet/bit_unpack.h"
#include "parquet/delta.h"
#include "parquet/rle.h"
#include "parquet/snappy_blocks.h"
#include "parquet/thrift.h"

#define VALUES 200

static uint8_t *random_bytes(size_t size) {
    uint8_t *bytes = arena_alloc(test_memory->arena, size + SLACK_BYTES);
    for (size_t i = 0; i < size + SLACK_BYTES; i++)
        bytes[i] = (uint8_t)test_random();
    return bytes;
}

static uint64_t bit_by_bit(const uint8_t *packed, int width, int index) {
    uint64_t value = 0;
    for (int bit = 0, at = index * width; bit < width; bit++, at++)
        value |= (uint64_t)(packed[at / 8] >> at % 8 & 1) << bit;
    return value;
}

TEST(every_width_unpacks) {
    for (int width = 0; width <= 64; width++) {
        const uint8_t *packed = random_bytes((size_t)(VALUES / 8) * (size_t)width);
        uint64_t wide[VALUES];
        uint32_t middle[VALUES];
        uint8_t narrow[VALUES];
        bool has_middle = width <= 32, has_narrow = width >= 1 && width <= 8;
        unpack_64(packed, width, VALUES / 8, wide);
        if (has_middle)
            unpack_32(packed, width, VALUES / 8, middle);
        if (has_narrow)
            unpack_8(packed, width, VALUES / 8, narrow);
        for (int i = 0; i < VALUES; i++)
            CHECK(wide[i] == bit_by_bit(packed, width, i) &&
                  (!has_middle || middle[i] == wide[i]) && (!has_narrow || narrow[i] == wide[i]));
    }
}

TEST(packed_runs_read_and_skip_in_any_steps) {
    for (int width = 1; width <= 32; width++) {
        Bytes packed = {random_bytes((size_t)(VALUES / 8) * (size_t)width),
                        (size_t)(VALUES / 8) * (size_t)width};
        RleDecoder decoder = rle_over_packed(packed, width);
        uint32_t values[VALUES];
        for (int at = 0, step; at < VALUES; at += step) {
            step = (int)(test_random() % 20);
            step = LESSER(step, VALUES - at);
            bool skips = test_random() & 1;
            CHECK(skips ? rle_skip(&decoder, step) : rle_read_32(&decoder, step, values));
            for (int i = 0; i < step && !skips; i++)
                CHECK(values[i] == bit_by_bit(packed.data, width, at + i));
        }
        CHECK(!rle_read_32(&decoder, 1, values));
    }
}

TEST(empty_runs_and_a_short_last_run) {
    static const uint8_t runs[8 + SLACK_BYTES] = {0, 9, 1, 3 << 1, 7, 1 << 1 | 1, 5, 6};
    RleDecoder decoder = rle_over((Bytes){runs, 8}, 8);
    uint8_t values[5];
    CHECK(!rle_skip_if_all(&decoder, 4, 7));
    CHECK(rle_read_8(&decoder, 5, values) && memcmp(values, "\7\7\7\5\6", 5) == 0);
    CHECK(!rle_skip(&decoder, 1));
}

TEST(deltas_end_after_their_padding) {
    /* 7 5 3 1 2 3 4 5, in blocks of 128 with 4 miniblocks: one of 32 two-bit values is in use. */
    static const uint8_t stream[19 + SLACK_BYTES] = {0x80, 1,  4,  8,    14,   3,         2,
                                                     99,   99, 99, 0xc0, 0x3f, [18] = '!'};
    DeltaDecoder decoder;
    Bytes rest;
    int64_t values[7];
    CHECK(delta_start(&decoder, (Bytes){stream, 19}) && delta_find_end(&decoder, &rest) &&
          rest.size == 1 && rest.data[0] == '!');
    CHECK(delta_read(&decoder, 1, NULL) && delta_read(&decoder, 7, values));
    CHECK(memcmp(values, (int64_t[]){5, 3, 1, 2, 3, 4, 5}, sizeof values) == 0);
    CHECK(!delta_read(&decoder, 1, values));
}

TEST(thrift_skips_whole_structs_and_notices_every_cut) {
    static const uint8_t bytes[] = {0x15, 0x82, 1,   0x11, 0x19, 0x21, 1,    2, 0x1c, 0x18,
                                    2,    'h',  'i', 0,    0x08, 0xff, 0xff, 1, 0,    0};
    for (size_t size = 0; size <= sizeof bytes; size++) {
        Thrift in =
            thrift_over((Bytes){memcpy(arena_alloc(test_memory->arena, size), bytes, size), size});
        thrift_skip(&in, THRIFT_STRUCT);
        CHECK(in.failed == (size < sizeof bytes) && in.at == in.end);
    }
}

TEST(similar_structs_skip_as_far_as_any_others) {
    static const uint8_t model[] = {0x16, 0x82, 1,    0x18, 2,    'h', 'i', 0x19, 0x25,
                                    1,    2,    0x1c, 0x11, 0x13, 7,   0,   0};
    enum { COPIES = 400, SIZE = COPIES * sizeof model };
    for (int trial = 0; trial < 300; trial++) {
        uint8_t *bytes = arena_alloc(test_memory->arena, SIZE);
        for (size_t i = 0; i < SIZE; i++)
            bytes[i] = model[i % sizeof model] ^ (test_random() % 200 ? 0 : 1 << test_random() % 8);
        Thrift quick = thrift_over((Bytes){bytes, SIZE}), plain = quick;
        StructPatterns known = {0};
        while (plain.at < plain.end) {
            thrift_skip_similar(&quick, &known);
            thrift_skip(&plain, THRIFT_STRUCT);
            CHECK(quick.at == plain.at && quick.failed == plain.failed);
        }
        CHECK(trial > 0 || known.hits > 0);
    }
}

TEST(snappy_blocks_expand_alone) {
    enum { SIZE = 5 * SNAPPY_BLOCK_BYTES + 100 };
    uint8_t *original = random_bytes(SIZE), *page = arena_alloc_zeroed(test_memory->arena, SIZE),
            *stored = random_bytes(2 * SIZE);
    size_t stored_size = 2 * SIZE;
    for (size_t i = 1000; i < SIZE; i++)
        original[i] = i % 8 < 2 ? original[i] : original[i % 700];
    CHECK(snappy_compress((const char *)original, SIZE, (char *)stored, &stored_size) == SNAPPY_OK);

    SnappyBlocks blocks;
    ByteBuffer spare = buffer_in(test_memory->arena);
    CHECK(!snappy_blocks_open(&blocks, (Bytes){stored, stored_size}, SIZE + 1));
    CHECK(snappy_blocks_open(&blocks, (Bytes){stored, stored_size}, SIZE));
    CHECK(snappy_blocks_expand(&blocks, snappy_blocks_holding(SIZE - 101, 8), page, &spare));
    CHECK(load_u64(page) == 0 && memcmp(page + SIZE - 5000, original + SIZE - 5000, 5000) == 0);
    CHECK(snappy_blocks_expand(&blocks, 0x3f, page, &spare) && memcmp(page, original, SIZE) == 0);
    CHECK(snappy_blocks_open(&blocks, (Bytes){stored, stored_size - 1}, SIZE) &&
          !snappy_blocks_expand(&blocks, 0x20, page, &spare));
}
