/* Converts the scalars inside a nested or VARIANT value to jsonb. */
#ifndef FDW_LEAF_JSON_H
#define FDW_LEAF_JSON_H

#include "pg/values/json_value.h"
#include "pg/values/nested_column.h"

/* Consumes a scalar that assembly_take_null() has found not to be NULL. */
JsonbValue leaf_json_take(NestedColumn *column, const Shape *shape);

/* Returns the default of a field that the file lacks. */
JsonbValue leaf_json_of_absent(const NestedColumn *column, const AbsentField *absent);

/*
 * Makes a JSON string of a field's name, or of other text that no Conversion has checked. The bytes
 * must end in slack.
 */
JsonbValue leaf_json_text(const NestedColumn *column, Bytes name);

#endif
