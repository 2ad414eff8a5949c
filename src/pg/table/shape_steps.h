/*
 * Follows a FieldPath through the shape that a column has in one file. Files differ: what is a
 * struct in one may be a map or a VARIANT in another, or lack the field.
 */
#ifndef FDW_SHAPE_STEPS_H
#define FDW_SHAPE_STEPS_H

#include "parquet/columns/shape.h"
#include "pg/syntax/field_path.h"

typedef enum StepOutcome {
    ARRIVES,       /* at `shape` */
    FINDS_NOTHING, /* the step leads to SQL NULL in every row */
    CANNOT_TELL    /* only the whole of `shape`, as PostgreSQL gets it, can tell */
} StepOutcome;

/* Where a walk along a path stands. */
typedef struct ShapePlace {
    const Shape *shape;
    bool is_in_json; /* a NULL here is a JSON null, and a scalar is a JSON scalar */
    bool is_variant; /* `shape` is a VARIANT, or a shredded part of one */
} ShapePlace;

ShapePlace shape_place_at(const Shape *shape);

/*
 * Takes one step, and moves `at` only if it arrives. In a VARIANT it arrives only at what has been
 * shredded, and finds nothing where the rest of the path lies in the binary value.
 */
StepOutcome shape_take_step(ShapePlace *at, const FieldStep *step);

/* Finds how a map stores a key. Returns false if it has no such form, or that is hard to tell. */
bool map_key_for(const Shape *map, Bytes name, Scalar *key);

#endif
