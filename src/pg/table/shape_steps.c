#include "pg/table/shape_steps.h"

#include "base/byte_search.h"
#include "engine/kernels/conversion.h"

ShapePlace shape_place_at(const Shape *shape) {
    return (ShapePlace){shape, false, shape->kind == SHAPE_VARIANT};
}

/* With invalid_text 'replace', this character stands for any invalid bytes of a name. */
static bool may_be_repaired(Bytes name) {
    return bytes_find(name, bytes_of_string("\xef\xbf\xbd")) != NO_MATCH;
}

bool map_key_for(const Shape *map, Bytes name, Scalar *key) {
    const Shape *keys = map->children;
    /* A key that is NULL shows as this word. */
    if (keys->kind != SHAPE_SCALAR || may_be_repaired(name) ||
        (keys->present_level > map->filled_level && bytes_equal(name, bytes_of_string("null"))))
        return false;
    ValueType type = natural_type(keys->node);
    if (type.id == TYPE_TEXT) {
        key->bytes = name;
        return true;
    }
    key->integer = strtoll((const char *)name.data, NULL, 10);
    return type_is_integer(type) && !leaf_is_unsigned(keys->node) &&
           bytes_equal(name, bytes_of_string(psprintf(INT64_FORMAT, (int64)key->integer)));
}

static StepOutcome arrive(ShapePlace *at, const Shape *shape, bool is_in_json) {
    /* Such a number shows more digits than the file has. */
    if (is_in_json && shape->node->widened_scale > 0)
        return CANNOT_TELL;
    *at = (ShapePlace){shape, is_in_json, at->is_variant || shape->kind == SHAPE_VARIANT};
    return ARRIVES;
}

static StepOutcome step_into_struct(ShapePlace *at, const Shape *fields, Bytes key) {
    const uint8_t *last_bar = memrchr(key.data, '_', key.size);
    const Shape *found = NULL;
    int namesakes = 0;
    for (int i = fields->child_count - 1; i >= 0; i--) {
        Bytes name = fields->children[i].node->name;
        found = bytes_equal(name, key) ? &fields->children[i] : found;
        namesakes +=
            last_bar && bytes_equal(name, (Bytes){key.data, (size_t)(last_bar - key.data)});
    }
    /* In jsonb, the second of two fields that are called x becomes x_2. */
    if (namesakes > 1 || may_be_repaired(key) || (!found && shape_absent_field(fields, key)))
        return CANNOT_TELL;
    return found ? arrive(at, found, true) : FINDS_NOTHING;
}

static StepOutcome step_into_variant(ShapePlace *at, const FieldStep *step) {
    const Shape *typed = shape_field(at->shape, "typed_value");
    if (step->kind == STEP_ALL_IN_JSON)
        return typed && typed->kind == SHAPE_LIST ? CANNOT_TELL : FINDS_NOTHING;
    /* An index may apply to the binary value in one row, and to the shredded one in the next. */
    if (may_be_repaired(step->to.key) ||
        (typed && step->to.has_index && (typed->kind != SHAPE_SCALAR || !step->to.key.data)))
        return CANNOT_TELL;
    return typed && typed->kind == SHAPE_STRUCT ? step_into_struct(at, typed, step->to.key)
                                                : FINDS_NOTHING;
}

static StepOutcome step_in_json(ShapePlace *at, const FieldStep *step) {
    const Shape *shape = at->shape;
    bool takes_elements = step->kind == STEP_ALL_IN_JSON || step->to.has_index;
    if (at->is_variant)
        return step_into_variant(at, step);
    switch (shape->kind) {
    case SHAPE_STRUCT:
        return step->to.key.data ? step_into_struct(at, shape, step->to.key) : FINDS_NOTHING;
    case SHAPE_MAP:
        if (shape->child_count == 2)
            return step->to.key.data ? arrive(at, &shape->children[1], true) : FINDS_NOTHING;
        /* A map without values reads as a list of its keys. */
        return takes_elements ? arrive(at, shape->children, true) : FINDS_NOTHING;
    case SHAPE_LIST:
        return takes_elements ? arrive(at, shape->children, true) : FINDS_NOTHING;
    case SHAPE_SCALAR:
        /* It may be JSON text. And to the SQL operator -> with an integer, a scalar is an array. */
        return !at->is_in_json || natural_type(shape->node).id == TYPE_JSON ||
                       (step->to.has_index && !step->to.key.data)
                   ? CANNOT_TELL
                   : FINDS_NOTHING;
    default:
        return CANNOT_TELL;
    }
}

StepOutcome shape_take_step(ShapePlace *at, const FieldStep *step) {
    const Shape *shape = at->shape;
    if (step->kind == STEP_JSON || step->kind == STEP_ALL_IN_JSON)
        return step_in_json(at, step);
    if (shape->kind != (step->kind == STEP_ATTRIBUTE ? SHAPE_STRUCT : SHAPE_LIST))
        return CANNOT_TELL;
    if (step->kind != STEP_ATTRIBUTE)
        return arrive(at, shape->children, false);
    int matches;
    const Shape *field = shape_find_field(shape, step->to.key, &matches);
    if (matches > 1 || (!field && shape_absent_field(shape, step->to.key)))
        return CANNOT_TELL;
    return field ? arrive(at, field, false) : FINDS_NOTHING;
}
