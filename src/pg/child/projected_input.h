/*
 * The server's side of the engine's Projection: a BatchInput whose columns are expressions over
 * another one. It computes a node's target list, and brings the branches of an Append to the same
 * types.
 */
#ifndef FDW_PROJECTED_INPUT_H
#define FDW_PROJECTED_INPUT_H

#include "engine/expr/projection.h"
#include "pg/expr/pass.h"

typedef struct ProjectedInput {
    BatchInput input; /* must be first, since its methods cast it to the ProjectedInput */
    Projection projection;
    Pass *origin;
} ProjectedInput;

/* The caller must give `input` a source, whose batch is the projection's. */
ProjectedInput *projected_input_create(BatchLayout *layout, Arena *arena);

/* `values` has a repeatable expression about the rows of `origin` for each column. */
void projected_input_use(ProjectedInput *projected, Pass *origin, List *values);

/*
 * Returns the engine's type for an expression about the columns of `layout`. It does not depend on
 * parameters, so the nodes above can know it before any pass starts.
 */
ValueType projected_type_of(BatchLayout *layout, Expr *value);

#endif
