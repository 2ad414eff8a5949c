/*
 * Works out which leaves of a nested column a file must give, for the uses that a query makes of
 * it.
 */
#ifndef FDW_NEEDED_LEAVES_H
#define FDW_NEEDED_LEAVES_H

#include "parquet/columns/shape.h"
#include "pg/syntax/field_uses.h"

/*
 * Sets `is_needed`, which is indexed as the schema's leaves are, such that shape_keep_leaves()
 * leaves a value in which each FieldUse finds what it would in the whole. Without uses, all are
 * needed.
 */
void mark_needed_leaves(const Shape *shape, List *uses, uint8_t *is_needed);

#endif
