/*
 * A binding says where a table's column, or a field of one, comes from in one file, and how its
 * values get the table's type. pg/table makes the bindings when it opens a file.
 */
#ifndef ENGINE_COLUMN_BINDING_H
#define ENGINE_COLUMN_BINDING_H

#include "engine/batch/batch.h"
#include "engine/file/pick.h"
#include "engine/file/variant_field.h"
#include "engine/functions/function.h"
#include "engine/kernels/conversion.h"

typedef enum BindingKind {
    BOUND_TO_LEAF,   /* which has one value or NULL in each row */
    BOUND_TO_NESTED, /* whose values only the host can build */
    BOUND_TO_CONSTANT,
    BOUND_TO_ROW_NUMBER,
    BOUND_TO_PICK,    /* something that the levels of a leaf tell or lead to */
    BOUND_TO_VARIANT, /* a field that is NULL wherever `variant` does not have it */
    BOUND_TO_HOST     /* a field that no kernel can give, so that every row is deferred */
} BindingKind;

typedef struct ColumnBinding {
    BindingKind kind;
    const SchemaNode *node; /* the leaf of the values, or the top of a nested column; or NULL */
    Conversion conversion;  /* for a leaf; a row number uses only its `type` */
    bool has_cast_kernel;   /* a kernel casts from the conversion's type to the column's */
    bool keeps_nulls;       /* the cast gives NULL for NULL, and for nothing else */
    bool refuses_rounding;  /* a value that the cast would round is left to the host */
    /*
     * If it has a kernel, this takes the place of the cast. With `has_cast_kernel`, it gives values
     * equal to those of the cast, so that bounds still hold.
     */
    Function instead_of_cast;
    Cell constant; /* for BOUND_TO_CONSTANT, in the column's type */
    Pick pick;     /* for BOUND_TO_PICK */
    /* For a field of a VARIANT: where rows have it that `node` does not. May be NULL. */
    const VariantField *variant;

    /*
     * The schema's numbers of the leaves that are read. Those of a pick are its keys', if it has
     * any, and then `node`. Those of `variant`, its metadata and its values, come last.
     */
    const int *leaves;
    int leaf_count;
    /*
     * The query uses only fields of this column, so it is loaded only for tuples and deferred rows.
     */
    bool is_fallback;
    bool is_screened; /* a value may not fit the column, and is then no error; see screening.h */
} ColumnBinding;

#endif
