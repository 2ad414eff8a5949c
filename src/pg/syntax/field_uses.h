/*
 * Finds the parts of nested columns that expressions depend on. A scan builds such a column from
 * those parts alone, and the expressions then give what they would give for the whole value.
 */
#ifndef FDW_FIELD_USES_H
#define FDW_FIELD_USES_H

#include "pg/syntax/field_path.h"

typedef struct FieldUse {
    FieldPath path;
    /*
     * If this is false, it matters only what kind of value the path leads to, how many elements an
     * array there has, and what a scalar is.
     */
    bool needs_whole;
} FieldUse;

/*
 * Returns a FieldUse for each reference to a column that has fields. A whole row is not among them.
 */
List *field_uses_in(Node *expressions);

#endif
