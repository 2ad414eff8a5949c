/*
 * Collects the distinct values of a chunk, and gives each its code. Values are equal by their
 * bytes.
 */
#ifndef PARQUET_DICTIONARY_BUILDER_H
#define PARQUET_DICTIONARY_BUILDER_H

#include "base/buffer.h"
#include "parquet/write/plain_values.h"

/* Readers expand a whole dictionary to read any page of its chunk, so it stays this small. */
#define LARGEST_DICTIONARY_BYTES (1 << 20)

typedef struct DictionaryBuilder {
    ByteBuffer entries; /* the body of the dictionary page */
    uint32_t count;
    ByteBuffer slots; /* a hash table with linear probing, at most half full */
} DictionaryBuilder;

static inline DictionaryBuilder dictionary_builder_in(Arena *arena) {
    return (DictionaryBuilder){buffer_in(arena), 0, buffer_in(arena)};
}

/*
 * Sets a code for each value. Returns false if the dictionary would grow too large. It then has the
 * entries that it had before, and can take no more values.
 */
bool dictionary_builder_encode(DictionaryBuilder *dictionary, PlainValues values, uint32_t *codes);

#endif
