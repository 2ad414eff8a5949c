/*
 * Keeps rows within work_mem or in temporary files, and gives them back by folder and then in
 * order.
 */
#ifndef FDW_HELD_ROWS_H
#define FDW_HELD_ROWS_H

#include "pg/host/compat.h"

#include "executor/tuptable.h"

typedef struct HeldRows HeldRows;

HeldRows *held_rows_create(TupleDesc descriptor);
void held_rows_add(HeldRows *held, const TupleTableSlot *row, int folder);

/* Returns the next row with its attributes extracted, or NULL once all is freed. */
const TupleTableSlot *held_rows_next(HeldRows *held, int *folder);

#endif
