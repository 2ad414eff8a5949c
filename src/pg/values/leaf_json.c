#include "pg/values/leaf_json.h"

#include "utils/fmgrprotos.h"

#include "base/utf8.h"

JsonbValue leaf_json_text(const NestedColumn *column, Bytes name) {
    if (utf8_all_ascii(&name, 1))
        return json_string(name);
    if (column->text.replace_invalid && !utf8_is_valid(name))
        name = utf8_repair(name, column->memory);
    return json_string(text_for_database(name));
}

static JsonbValue json_of_scalar(NestedColumn *column, const NestedLeaf *leaf) {
    const Conversion *conversion = &leaf->maker.conversion;
    const Vector *values = &leaf->values.natural;
    uint32_t position = column->current_position;
    if (vector_flag(values, position) == FLAG_NULL)
        return json_null();
    if (conversion->type.id == TYPE_TEXT && !vector_flag(values, position))
        return json_string(((const Bytes *)values->values)[position]);
    JsonbValue value = json_of_datum(
        conversion->type.id, datum_of_converted(conversion, values, position, column->memory),
        column->memory);
    int scale = conversion->leaf->widened_scale;
    if (scale > 0 && value.type == jbvNumeric)
        value.val.numeric = DatumGetNumeric(DirectFunctionCall2(
            numeric_round, NumericGetDatum(value.val.numeric), Int32GetDatum(scale)));
    return value;
}

JsonbValue leaf_json_take(NestedColumn *column, const Shape *shape) {
    JsonbValue value = json_of_scalar(column, nested_start_scalar(column, shape));
    nested_end_scalar(column);
    return value;
}

JsonbValue leaf_json_of_absent(const NestedColumn *column, const AbsentField *absent) {
    if (!absent->value.data)
        return json_null();
    require_scalar_default(absent->field);
    Conversion conversion = conversion_for(&(Footer){0}, absent->field,
                                           natural_type(absent->field).id, column->text, UNIT_NONE);
    Vector value = conversion_of_plain(&conversion, absent->value, column->memory);
    return json_of_datum(conversion.type.id,
                         datum_of_converted(&conversion, &value, 0, column->memory),
                         column->memory);
}
