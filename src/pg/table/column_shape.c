#include "pg/table/column_shape.h"

#include "pg/table/shape_steps.h"

typedef struct Search {
    Scratch *memory;
    Place place;
    bool is_in_list;
} Search;

static bool narrow_to(Search search, Shape *shape, Bytes name);

/* Narrows a shape to the one of its fields, or to the key of a map, that `name` is. */
static bool take_member(Search search, Shape *shape, Bytes name, Bytes rest) {
    Shape member;
    if (shape->kind == SHAPE_STRUCT) {
        int matches;
        const Shape *field = shape_find_field(shape, name, &matches);
        if (matches > 1)
            host_fail(FAIL_AMBIGUOUS, search.place, "field name \"%.*s\" matches several fields",
                      (int)name.size, (const char *)name.data);
        if (!field)
            return false;
        member = *field;
    } else {
        member = shape->children[1];
    }
    Scalar key;
    if (shape->kind == SHAPE_MAP && !map_key_for(shape, scratch_copy(search.memory, name), &key))
        return false;
    search.is_in_list |= shape->kind == SHAPE_MAP;
    if (rest.data && !narrow_to(search, &member, rest))
        return false;
    if (shape->kind == SHAPE_STRUCT) {
        *shape = member;
    } else {
        shape->kind = SHAPE_ENTRY;
        shape->key = key;
        shape->children[1] = member;
    }
    return true;
}

/* A name or a key may hold dots itself, so each dot is tried as its end. */
static bool narrow_to(Search search, Shape *shape, Bytes name) {
    if (shape->kind == SHAPE_LIST) {
        search.is_in_list = true;
        return narrow_to(search, shape->children, name);
    }
    bool is_map = shape->kind == SHAPE_MAP && shape->child_count == 2 && !search.is_in_list;
    if (shape->kind != SHAPE_STRUCT && !is_map)
        return false;
    if (!is_map && take_member(search, shape, name, (Bytes){0}))
        return true;
    for (size_t dot = 0; dot < name.size; dot++)
        if (name.data[dot] == '.' &&
            take_member(search, shape, (Bytes){name.data, dot}, bytes_after(name, dot + 1)))
            return true;
    return is_map && take_member(search, shape, name, (Bytes){0});
}

bool shape_within_collection(Schema *schema, Bytes name, Scratch *memory, Place place,
                             Shape *shape) {
    for (size_t dot = 0; dot < name.size; dot++) {
        const SchemaNode *top =
            name.data[dot] == '.'
                ? schema_find_child(schema, schema->nodes, (Bytes){name.data, dot}, place)
                : NULL;
        if (!top || top->leaf_count == 0)
            continue;
        *shape = shape_of(top, memory, place);
        if (narrow_to((Search){memory, place}, shape, bytes_after(name, dot + 1)) &&
            (shape->kind == SHAPE_LIST || shape->kind == SHAPE_ENTRY))
            return true;
    }
    return false;
}
