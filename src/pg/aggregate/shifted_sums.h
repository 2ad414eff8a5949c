/*
 * Many sums of one integer plus a constant, as in sum(x + 1), sum(x + 2) and so on, need only the
 * sum of x and its count. But x + c may overflow, which must raise its error. It does so for some
 * constant only if it does for the least or the greatest, so those two are still computed for every
 * row.
 */
#ifndef FDW_SHIFTED_SUMS_H
#define FDW_SHIFTED_SUMS_H

#include "pg/host/compat.h"

#include "nodes/primnodes.h"

typedef struct ShiftedSum {
    Expr *base; /* NULL if the call is to be computed as it stands */
    int64 shift;
} ShiftedSum;

/* Returns an element for each of the Aggrefs. */
ShiftedSum *shifted_sums_among(List *aggregates);

#endif
