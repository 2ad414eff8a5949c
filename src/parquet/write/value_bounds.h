/* Finds the minimum and the maximum that a new page or chunk states, in the order of its type. */
#ifndef PARQUET_VALUE_BOUNDS_H
#define PARQUET_VALUE_BOUNDS_H

#include "parquet/metadata/schema.h"
#include "parquet/write/plain_values.h"

/* A longer value is cut, so that it is still a bound but no longer an exact one. */
#define LONGEST_BOUND 64

typedef struct NewBound {
    uint8_t bytes[LONGEST_BOUND];
    uint8_t size;
    bool is_exact;
} NewBound;

typedef struct ValueBounds {
    NewBound min, max; /* set only if there are values, and they are not unbounded */
    bool has_values;
    /*
     * No bounds may be stated. JSON has none, since a part of it is not JSON. Floats have none
     * where there is a NaN, since some readers take bounds to cover every value.
     */
    bool is_unbounded;
    int64_t nan_count;
} ValueBounds;

ValueBounds bounds_of_values(const SchemaNode *leaf, PlainValues values);
void bounds_widen(const SchemaNode *leaf, ValueBounds *bounds, const ValueBounds *other);
int new_bound_compare(const SchemaNode *leaf, const NewBound *a, const NewBound *b);

static inline Bytes new_bound_bytes(const NewBound *bound) {
    return (Bytes){bound->bytes, bound->size};
}

#endif
