/*
 * Lets a table's rows reach PostgreSQL with the values of fields, and without their nested columns.
 *
 * The node's quals and target list have expressions such as ctx->>'os', for which each tuple would
 * need a jsonb value, only to have it taken apart again. So when the node starts, each is replaced
 * by
 *
 *     COALESCE(<a further attribute of our tuples>, ctx->>'os')
 *
 * Kernels fill that attribute, and the tuple has NULL for ctx, so the second argument is NULL too.
 * Where a kernel defers a row it is the other way round, and PostgreSQL computes the expression, or
 * raises its error, just when it otherwise would. The plan, and so EXPLAIN, stays as it was.
 */
#ifndef FDW_FIELD_OUTPUT_H
#define FDW_FIELD_OUTPUT_H

#include "engine/expr/expr.h"
#include "pg/expr/batch_layout.h"

typedef struct FieldOutput {
    TupleDesc descriptor; /* the table's attributes, and then one for each of `values` */
    List *values;         /* of BatchExpr; each is a column, or of a type that is its own Datum */
    Bitmapset *spared; /* the batch's columns that a tuple has only if one of those is deferred */
} FieldOutput;

/*
 * Changes what the node evaluates, and returns what its tuples must then have. Returns NULL, and
 * changes nothing, if no column can be spared. `outputs` is as in ScanOperator.
 */
FieldOutput *field_output_install(ScanState *node, BatchLayout *layout, List *outputs);

#endif
