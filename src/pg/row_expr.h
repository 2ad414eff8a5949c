/* PostgreSQL's own evaluation, one row at a time, for what kernels have deferred. */
#ifndef FDW_ROW_EXPR_H
#define FDW_ROW_EXPR_H

#include "pg/reader.h"

/* An EXPR_SETTLED node over a translated expression. */
BatchExpr *row_expr_over(TableReader *reader, BatchExpr *expr);

/*
 * As row_expr_over(), and also settles the unknown parts that PostgreSQL is sure to evaluate, so
 * that kernels and dictionaries can do the rest.
 */
BatchExpr *row_expr_over_parts(TableReader *reader, BatchExpr *expr);

/* The value for one row of the batch. It lasts until the next evaluation. */
Datum row_expr_datum(const BatchExpr *settled, uint32_t row, bool *is_null);

ExprState *row_expr_state(const BatchExpr *settled);

/* One column of one row of the batch. May fail. The Datum is in `memory` or the current context. */
Datum column_datum(TableReader *reader, int column, uint32_t row, bool *is_null, Scratch *memory);

/* The column's remembered Datums, emptied if they were for another dictionary. */
EntryDatums *entry_datums_for(TableReader *reader, int column, const Vector *vector);

#endif
