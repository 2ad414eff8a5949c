/*
 * Finds the shape of a column whose name leads into a list or a map. "items.sku" is a list of that
 * field of each element, and "props.plan" is the value of that key.
 */
#ifndef FDW_COLUMN_SHAPE_H
#define FDW_COLUMN_SHAPE_H

#include "parquet/columns/shape.h"

/* Returns false if the name, which must end in a NUL byte, has no such meaning in the schema. */
bool shape_within_collection(Schema *schema, Bytes name, Scratch *memory, Place place,
                             Shape *shape);

#endif
