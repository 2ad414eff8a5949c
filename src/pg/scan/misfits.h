/*
 * Deals with a misfit, which is a value that does not fit its column's type: it completes the
 * error, or finds such values for the engine's screening.
 */
#ifndef FDW_MISFITS_H
#define FDW_MISFITS_H

#include "pg/scan/reader_state.h"

/*
 * Completes the error that making a value of the current batch has raised, with its file, column,
 * row and value. The last two are left out for a user who may not see every row.
 */
ErrorData *misfit_describe(TableReader *reader, int column, uint32_t row, ErrorData *error);

/* Implements ScanSetup.find_misfits for a TableReader. */
bool misfits_find(void *reader, int column, uint8_t *fits);

/* Says how many values became NULL, or how many rows were left out, unless there were none. A user
 * who may not see every row is not told. */
void misfits_notice(const Table *table, int64 count);

#endif
