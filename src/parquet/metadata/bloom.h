/*
 * Probes a chunk's split-block Bloom filter, so that pruning can rule out a row group that lacks
 * the values sought. A filter that is faulty or of an unknown kind is ignored, but an encrypted one
 * that fails authentication is an error.
 */
#ifndef PARQUET_BLOOM_H
#define PARQUET_BLOOM_H

#include "parquet/metadata/page_index.h"

#define BLOOM_BLOCK_BYTES 32
#define LARGEST_BLOOM_FILTER_BYTES (128 << 20)

/* Hashes a value's PLAIN bytes, which must be given without any length prefix. */
uint64_t bloom_hash(Bytes stored);

/* Adds a value to the bits of a new filter. */
void bloom_insert(uint8_t *bits, size_t size, uint64_t hash);

/* Returns false only when the chunk has a usable filter that rules out every one of the hashes. */
bool bloom_may_hold_any(ChunkRef ref, const uint64_t *hashes, size_t count, Scratch *scratch);

#endif
