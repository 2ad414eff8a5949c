#include "pg/values/leaf_maker.h"

#include "catalog/pg_type.h"
#include "parser/parse_coerce.h"

#include "engine/kernels/cast.h"
#include "parquet/metadata/arrow_schema.h"

/*
 * Returns the type that the leaf's conversion should aim for. Binary data is read as text when the
 * declared type is a string, or has no cast from bytea.
 */
static TypeId wanted_reading(const BindContext *context, const SchemaNode *leaf, SqlType declared,
                             SqlType base, ValueType type) {
    TypeId natural = natural_type(leaf).id;
    if (base.id == INTERVALOID)
        return natural == TYPE_BYTEA ? TYPE_TEXT : TYPE_DURATION;
    if (natural == TYPE_JSON && base.id != JSONBOID &&
        (base.id == JSONOID || TypeCategory(base.id) == TYPCATEGORY_STRING))
        return TYPE_TEXT;
    if (natural != TYPE_BYTEA || type.id == TYPE_BYTEA ||
        (type.id == TYPE_UUID && leaf_width(leaf) == 16))
        return type.id;
    /* Servers from 18 on cast bytea to integers, which would make answers depend on the version. */
    bool reads_text = natural_type_with(leaf, context->text.binary_as_text).id == TYPE_TEXT ||
                      type.id != TYPE_OPAQUE || TypeCategory(base.id) == TYPCATEGORY_STRING ||
                      !sql_cast_find(context->casts, (SqlType){BYTEAOID, -1}, declared)->exists;
    return reads_text ? TYPE_TEXT : TYPE_BYTEA;
}

static bool may_round(ValueType stored, SqlType base) {
    bool is_exact = type_is_exact(stored) || stored.id == TYPE_LONG_DECIMAL;
    if (base.id == NUMERICOID && base.typmod < 0)
        return !is_exact;
    return cast_may_round(stored, value_type_of(base));
}

LeafMaker leaf_maker_from(const BindContext *context, Conversion conversion, SqlType declared,
                          SqlType base, ValueType type) {
    /*
     * A numeric whose modifier the kernels cannot apply is a loose decimal to the engine, so
     * PostgreSQL must do that cast.
     */
    bool kernels_know_type = !(type.is_loose && base.typmod >= 0);
    /* A file's values may exceed their stated precision, so the cast must not rely on it. */
    SqlType stored = {sql_type_of(conversion.type).id, -1};
    return (LeafMaker){conversion,
                       type,
                       kernels_know_type && cast_exists(conversion.type, type),
                       type_has_constraints(declared.id),
                       context->refuses_rounding && may_round(conversion.type, base),
                       sql_cast_find(context->casts, stored, declared)};
}

LeafMaker leaf_maker_for(const BindContext *context, const SchemaNode *leaf, SqlType declared,
                         SqlType base, ValueType type) {
    TypeId wanted = wanted_reading(context, leaf, declared, base, type);
    if (wanted == TYPE_DURATION && context->source && leaf_may_be_duration(leaf))
        arrow_schema_load_durations(context->footer, context->source);
    TextRules text = context->text;
    text.is_json = base.id == JSONBOID || base.id == JSONOID;
    Conversion conversion = conversion_for(context->footer, leaf, wanted, text, context->unit);
    return leaf_maker_from(context, conversion, declared, base, type);
}

ColumnBinding leaf_maker_binding(const LeafMaker *maker, BindingKind kind, const SchemaNode *node) {
    return (ColumnBinding){kind,
                           node,
                           maker->conversion,
                           maker->has_cast_kernel,
                           maker->has_cast_kernel || maker->cast->keeps_nulls,
                           maker->refuses_rounding};
}

bool leaf_maker_may_fail(const LeafMaker *maker) {
    const Conversion *conversion = &maker->conversion;
    ValueType from = conversion->type, to = maker->type;
    if (maker->has_constraints || maker->refuses_rounding || !maker->has_cast_kernel)
        return true;
    if (from.id == TYPE_INT4 || from.id == TYPE_INT8)
        return (conversion->leaf && conversion->leaf->physical == PHYSICAL_INT96) ||
               !(type_is_float(to) || (type_is_integer(to) && to.id >= from.id));
    if (type_is_float(from))
        return !type_is_float(to) || to.id < from.id;
    return from.id != TYPE_BOOL && from.id != TYPE_BYTEA && from.id != TYPE_UUID;
}

Datum leaf_maker_make(const LeafMaker *maker, const ColumnVectors *vectors, uint32_t position,
                      bool *is_null, Scratch *memory) {
    *is_null = vector_flag(&vectors->natural, position) == FLAG_NULL;
    if (*is_null)
        return maker->has_constraints ? sql_cast_apply(maker->cast, 0, is_null) : 0;
    if (maker->has_cast_kernel && !maker->has_constraints &&
        !vector_flag(&vectors->typed, position))
        return datum_at(maker->type, &vectors->typed, position, memory);
    Datum stored = datum_of_converted(&maker->conversion, &vectors->natural, position, memory),
          value = sql_cast_apply(maker->cast, stored, is_null);
    if (maker->refuses_rounding && !*is_null)
        sql_cast_require_unrounded(maker->cast, stored, value);
    return value;
}

NullableDatum leaf_maker_make_plain(const LeafMaker *maker, Bytes plain, Scratch *memory) {
    uint8_t null = FLAG_NULL;
    LeafMaker by_postgresql = *maker;
    by_postgresql.has_cast_kernel = false;
    ColumnVectors vectors = {plain.data ? conversion_of_plain(&maker->conversion, plain, memory)
                                        : (Vector){.flags = &null}};
    NullableDatum result;
    result.value = leaf_maker_make(&by_postgresql, &vectors, 0, &result.isnull, memory);
    return result;
}

void require_scalar_default(const SchemaNode *field) {
    if (!node_is_leaf(field))
        host_fail(FAIL_UNSUPPORTED, place_of_file(NULL),
                  "cannot read the initial-default of the nested field \"%s\"",
                  (const char *)field->name.data);
}
