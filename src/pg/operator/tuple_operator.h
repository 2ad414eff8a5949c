/* Turns its input's batches into tuples. The node puts it on top of a tree that gives batches. */
#ifndef FDW_TUPLE_OPERATOR_H
#define FDW_TUPLE_OPERATOR_H

#include "pg/operator/field_output.h"
#include "pg/operator/operator_state.h"

/* `fields` may be NULL. */
OperatorState *tuple_operator_begin(OperatorState base, const FieldOutput *fields);

#endif
