/*
 * The writer holds a leaf's values in the PLAIN encoding, except that a boolean takes a whole byte.
 * Their buffer ends in slack.
 */
#ifndef PARQUET_PLAIN_VALUES_H
#define PARQUET_PLAIN_VALUES_H

#include "base/bytes.h"

typedef struct PlainValues {
    Bytes bytes;
    size_t count;
    size_t width; /* of each value; 0 if each starts with its length */
} PlainValues;

/* Returns the value at `*at` without its length, and steps past it. */
ALWAYS_INLINE Bytes take_plain_value(const uint8_t **at, size_t width) {
    Bytes value = width ? (Bytes){*at, width} : (Bytes){*at + sizeof(uint32_t), load_u32(*at)};
    *at = value.data + value.size;
    return value;
}

#endif
