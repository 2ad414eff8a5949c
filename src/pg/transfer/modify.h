/*
 * The callbacks for statements that change rows. INSERT adds files to a writable table. UPDATE and
 * DELETE are accepted on a partition, so that they work on its heap siblings, and fail at the first
 * Parquet row that they would change.
 */
#ifndef FDW_MODIFY_H
#define FDW_MODIFY_H

#include "pg/host/compat.h"

#include "foreign/fdwapi.h"

void modify_set_callbacks(FdwRoutine *routine);

#endif
