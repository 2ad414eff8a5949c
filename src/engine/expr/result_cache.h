/*
 * A ResultCache remembers what the host has computed from each value of one column, for a whole
 * pass. A regular expression thus runs once for each distinct text, though every row group has a
 * dictionary of its own, or has none.
 *
 * Nothing is ever evicted. A full cache keeps the values that came first, which tend to be the
 * common ones. It counts its hits, and gives up where values seldom repeat, or where the function
 * is quicker than a look-up.
 */
#ifndef ENGINE_RESULT_CACHE_H
#define ENGINE_RESULT_CACHE_H

#include "engine/batch/batch.h"

typedef struct ResultCache ResultCache;

ResultCache *result_cache_create(const Batch *batch, int column, ValueType result,
                                 size_t memory_limit, Arena *arena);

/* Returns false once the cache has given up. */
bool result_cache_pays(const ResultCache *cache);

/*
 * Looks up the value that the cache's column has in a row, where it must have no flag. The bytes of
 * a result last as long as the cache.
 */
bool result_cache_find(ResultCache *cache, const Batch *batch, uint32_t row, Cell *result);

/* Adds the result for the value that has just been missed, if there is room. */
void result_cache_add(ResultCache *cache, Cell result);

#endif
