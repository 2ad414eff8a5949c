/* The server's side of stored rows: taking them from a pass, and making Datums of them again. */
#ifndef FDW_STORED_INPUT_H
#define FDW_STORED_INPUT_H

#include "engine/rows/row_capture.h"
#include "engine/rows/stored_batch.h"
#include "pg/expr/pass.h"

/* `columns` has a Var for each column of the pass that is to be stored. */
RowCapture row_capture_for(Pass *pass, List *columns);

/* Returns a Var for each column of the layout's batches. */
List *columns_of_layout(const BatchLayout *layout);

/* Returns an input for a source whose batch is a StoredBatch. */
BatchInput stored_input_for(BatchLayout *layout, BatchSource *source, Arena *arena);

#endif
