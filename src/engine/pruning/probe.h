/*
 * A probe is a test that a column equals one of some constants. Only such a test can be answered
 * from the hashes of stored values, as in a Bloom filter or an Iceberg bucket.
 */
#ifndef ENGINE_PROBE_H
#define ENGINE_PROBE_H

#include "engine/expr/range.h"
#include "engine/file/column_binding.h"

typedef struct Probe {
    int column;
    const Scalar *values;
    size_t count;
    const ValueSet *set; /* NULL for a single constant */
} Probe;

/* Fills `probe`, and returns true, if `expr` is such a test. */
bool probe_of(const BatchExpr *expr, Probe *probe);

/* Tells whether equal values of a column of this type come only from equal stored ones. */
bool probe_suits(const ColumnBinding *binding, ValueType type);

/*
 * Finds the PLAIN bytes of those constants that lie in the column's range. Returns false if they
 * are more than `most`, or if one might be stored in several ways.
 */
bool probe_stored_values(Probe probe, const ColumnBinding *binding, ValueType type,
                         ValueRange range, size_t most, Bytes **stored, size_t *count,
                         Scratch *scratch);

#endif
