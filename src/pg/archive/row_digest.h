/* Sums a 128-bit hash of each row, by which two sets of rows are compared in any order. */
#ifndef FDW_ROW_DIGEST_H
#define FDW_ROW_DIGEST_H

#include "pg/host/compat.h"

#include "executor/tuptable.h"
#include "lib/stringinfo.h"

#include "base/bytes.h"

typedef struct RowDigest {
    int64 count;
    UInt128 sum;
    FmgrInfo *outputs;
    StringInfoData image;
    MemoryContext row_context;
} RowDigest;

RowDigest row_digest_for(TupleDesc descriptor);

/* Two rows get the same hash only if each of their values prints alike. */
void row_digest_add(RowDigest *digest, TupleTableSlot *row);

#endif
