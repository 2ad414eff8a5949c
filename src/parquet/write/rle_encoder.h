/*
 * Writes levels, dictionary codes and booleans: as runs and packed bits, or as packed bits alone.
 */
#ifndef PARQUET_RLE_ENCODER_H
#define PARQUET_RLE_ENCODER_H

#include "base/buffer.h"

/* Returns the bits that the numbers up to `highest` need, and at least one. */
static inline int bit_width_for(uint32_t highest) {
    return 32 - __builtin_clz(highest | 1);
}

/* These append the RLE encoding, without a length or a width before it. */
void rle_encode_levels(ByteBuffer *to, const uint8_t *levels, size_t count, int bit_width);
void rle_encode_codes(ByteBuffer *to, const uint32_t *codes, size_t count, int bit_width);

/* Appends the PLAIN encoding of booleans, which are given as bytes of 0 or 1. */
void pack_booleans(ByteBuffer *to, const uint8_t *values, size_t count);

#endif
