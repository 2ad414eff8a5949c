/* The frame of a kernel that maps each position of a flat vector to a new value, or defers it. */
#ifndef ENGINE_MAPPING_H
#define ENGINE_MAPPING_H

#include "engine/type.h"

typedef struct Mapping {
    Vector result;
    uint32_t count;
    Scratch *scratch;
    bool owns_flags;
} Mapping;

/* The result has undefined values, and starts out sharing `flags`, which may be NULL. */
static inline Mapping mapping_to(Storage storage, uint8_t *flags, uint32_t count,
                                 Scratch *scratch) {
    Mapping mapping = {vector_allocate(storage, count, scratch), count, scratch};
    mapping.result.flags = flags;
    return mapping;
}

/* The result is `input`, until it is flagged. */
static inline Mapping mapping_over(const Vector *input, uint32_t count, Scratch *scratch) {
    return (Mapping){*input, count, scratch};
}

/* A position that is already flagged stays as it is: its value was never real. */
static inline void mapping_flag(Mapping *mapping, uint32_t position, uint8_t flag) {
    if (vector_flag(&mapping->result, position))
        return;
    if (!mapping->owns_flags)
        vector_own_flags(&mapping->result, mapping->count, mapping->scratch);
    mapping->owns_flags = true;
    mapping->result.flags[position] = flag;
}

static inline void mapping_defer(Mapping *mapping, uint32_t position) {
    mapping_flag(mapping, position, FLAG_DEFERRED);
}

/* Whether all values lie in [low, high]. */
bool integers_within(const int64_t *values, uint32_t count, int64_t low, int64_t high);

/* Defers the results that lie outside [low, high]. */
void mapping_require_range(Mapping *mapping, int64_t low, int64_t high);

/* Sets each result to the input times `factor` plus `shift`, wrapping on overflow. */
void mapping_scale(Mapping *mapping, const int64_t *input, int64_t factor, int64_t shift);

/* A vector of `type` in which every position that is not NULL in `flags` is deferred. */
Vector vector_deferred(ValueType type, const uint8_t *flags, uint32_t count, Scratch *scratch);

#endif
