/*
 * Decides where a field of a nested column comes from in one file. The best case is a leaf under
 * structs, which is then read, pruned and probed just as a flat column is. The worst is that every
 * row is left to PostgreSQL.
 */
#ifndef FDW_FIELD_BINDING_H
#define FDW_FIELD_BINDING_H

#include "pg/expr/batch_layout.h"
#include "pg/values/leaf_maker.h"

/* `shape` is that of the field's column, with at least the leaves that the field's uses need. */
ColumnBinding field_bind(const BindContext *context, const FieldColumn *field, const Shape *shape,
                         BatchLayout *layout);

/* Returns the binding of a field that is NULL in every row. */
ColumnBinding field_bind_null(ValueType type);

/* Makes a binding read one more leaf, after those that it has. */
void binding_add_leaf(ColumnBinding *binding, const SchemaNode *leaf, Scratch *memory);

#endif
