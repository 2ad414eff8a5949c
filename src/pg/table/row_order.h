/* The order that the option `sorted` promises: its columns, and comparing rows by them. */
#ifndef FDW_ROW_ORDER_H
#define FDW_ROW_ORDER_H

#include "pg/host/compat.h"

#include "executor/tuptable.h"
#include "utils/sortsupport.h"

#include "base/scratch.h"

/*
 * Returns the numbers of the attributes that the option names, with spaces or commas between them.
 * The list ends before the first by which no writer can have sorted as PostgreSQL does.
 */
List *sorted_attributes(Oid relation, const char *option);

typedef struct RowOrder {
    int key_count;
    SortSupport keys;
    Oid *operators;
    bool has_last_row;
    NullableDatum *last_keys;
    Scratch last_key_memory;
} RowOrder;

/* The order is ascending, with NULLs last. It lives in the current memory context. */
RowOrder row_order_by(TupleDesc descriptor, List *attributes);

/* Compares `row` with `other`, or when that is NULL with the row that was remembered last. */
int row_order_compare(const RowOrder *order, const TupleTableSlot *row,
                      const TupleTableSlot *other);

void row_order_remember(RowOrder *order, const TupleTableSlot *row);

#endif
