#include "parquet/columns/shape.h"

#include "base/letter_case.h"

static Shape shape_of_field(const SchemaNode *node, Scratch *memory, Place place);

/* Returns the child of `group` if it is the only one and is repeated, or else NULL. */
static const SchemaNode *sole_repeated_child(const SchemaNode *group) {
    return group->child_count == 1 && group[1].repetition == REPETITION_REPEATED ? &group[1] : NULL;
}

static bool is_tuple_name(const SchemaNode *repeated, const SchemaNode *list) {
    return bytes_start_with(repeated->name, list->name) &&
           bytes_equal(bytes_after(repeated->name, list->name.size), bytes_of_string("_tuple"));
}

/*
 * Returns whether a list's repeated field is itself the element, as in older files, and not a
 * wrapper around it. These are the specification's rules for backward compatibility.
 */
static bool is_own_element(const SchemaNode *repeated, const SchemaNode *list) {
    return repeated->child_count != 1 || sole_repeated_child(repeated) ||
           node_is_named(repeated, "array") || is_tuple_name(repeated, list);
}

static Shape collection(ShapeKind kind, const SchemaNode *node, const SchemaNode *repeated) {
    return (Shape){.kind = kind,
                   .node = node,
                   .present_level = repeated->max_definition - 1,
                   .filled_level = repeated->max_definition,
                   .repeat_level = repeated->max_repetition};
}

static Shape with_element(Shape shape, Shape element, Scratch *memory) {
    shape.child_count = 1;
    shape.children = SCRATCH_ARRAY(memory, Shape, 1);
    shape.children[0] = element;
    return shape;
}

/* Gives `shape` the children of `group` as its fields, except those that have no leaves. */
static Shape with_fields(Shape shape, const SchemaNode *group, Scratch *memory, Place place) {
    shape.children = SCRATCH_ARRAY(memory, Shape, group->child_count);
    FOR_EACH_CHILD (child, group) {
        if (child->leaf_count == 0)
            continue;
        shape.children[shape.child_count] = shape_of_field(child, memory, place);
        shape.children[shape.child_count++].name = child->name;
    }
    return shape;
}

/* Returns the shape of one occurrence of `node`. If it is repeated, the caller makes the list. */
static Shape shape_of_one(const SchemaNode *node, Scratch *memory, Place place) {
    Shape shape = {.kind = SHAPE_SCALAR, .node = node, .present_level = node->max_definition};
    if (node_is_leaf(node))
        return shape;

    const SchemaNode *repeated = sole_repeated_child(node);
    int kind = node->meaning.kind;
    if (repeated && kind == LOGICAL_MAP && repeated->child_count >= 1 && repeated->child_count <= 2)
        return with_fields(collection(SHAPE_MAP, node, repeated), repeated, memory, place);
    if (repeated && (kind == LOGICAL_LIST || kind == LOGICAL_MAP)) {
        Shape element = is_own_element(repeated, node)
                            ? shape_of_one(repeated, memory, place)
                            : shape_of_field(&repeated[1], memory, place);
        return with_element(collection(SHAPE_LIST, node, repeated), element, memory);
    }
    shape.kind = kind == LOGICAL_VARIANT ? SHAPE_VARIANT : SHAPE_STRUCT;
    return with_fields(shape, node, memory, place);
}

static Shape shape_of_field(const SchemaNode *node, Scratch *memory, Place place) {
    if (node->leaf_count == 0)
        host_fail(FAIL_UNSUPPORTED, place, "cannot read a group that has no columns");
    Shape one = shape_of_one(node, memory, place);
    return node->repetition == REPETITION_REPEATED
               ? with_element(collection(SHAPE_LIST, node, node), one, memory)
               : one;
}

static void keep_from(Shape *shape, int first, const uint8_t *is_kept, int *leaves) {
    int kept_children = 0;
    shape->first_leaf = first;
    shape->leaf_count =
        shape->kind == SHAPE_SCALAR && (!is_kept || is_kept[shape->node->first_leaf]);
    if (shape->leaf_count > 0 && leaves)
        leaves[first] = shape->node->first_leaf;
    for (int i = 0; i < shape->child_count; i++) {
        Shape *child = &shape->children[i];
        keep_from(child, first + shape->leaf_count, is_kept, leaves);
        shape->leaf_count += child->leaf_count;
        if (child->leaf_count > 0)
            shape->children[kept_children++] = *child;
    }
    shape->child_count = kept_children;
}

void shape_keep_leaves(Shape *shape, const uint8_t *is_kept, int *leaves) {
    keep_from(shape, 0, is_kept, leaves);
}

Shape shape_of(const SchemaNode *node, Scratch *memory, Place place) {
    Shape shape = shape_of_field(node, memory, place);
    shape_keep_leaves(&shape, NULL, NULL);
    return shape;
}

const Shape *shape_field(const Shape *shape, const char *name) {
    for (int i = 0; i < shape->child_count; i++)
        if (node_is_named(shape->children[i].node, name))
            return &shape->children[i];
    return NULL;
}

const Shape *shape_find_field(const Shape *shape, Bytes name, int *matches) {
    const Shape *found = NULL;
    *matches = 0;
    for (int i = 0; i < shape->child_count; i++) {
        if (bytes_equal(shape->children[i].node->name, name)) {
            *matches = 1;
            return &shape->children[i];
        }
        if (caseless_equal(shape->children[i].node->name, name)) {
            found = &shape->children[i];
            ++*matches;
        }
    }
    return found;
}

const AbsentField *shape_absent_field(const Shape *shape, Bytes name) {
    const AbsentField *absent = shape->node->absent_fields;
    while (absent && !caseless_equal(absent->field->name, name))
        absent = absent->next;
    return absent;
}
