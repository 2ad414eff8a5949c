#include "pg/values/nested_json.h"

#include "pg/values/leaf_json.h"
#include "pg/values/variant_json.h"

/* Orders fields as jsonb orders its keys, so that objects need no sorting for each row. */
static int order_fields(const void *a, const void *b) {
    const SchemaNode *x = ((const Shape *)a)->node, *y = ((const Shape *)b)->node;
    int order = x->name.size != y->name.size ? THREE_WAY(x->name.size, y->name.size)
                                             : bytes_compare(x->name, y->name);
    return order ? order : THREE_WAY(x, y);
}

/* jsonb keeps one value for each key, so a field whose name is taken gets a number. */
static void number_repeated_names(Shape *shape, Scratch *memory) {
    for (int i = 1, number = 1; i < shape->child_count; i++) {
        Bytes name = shape->children[i].node->name;
        number = bytes_equal(name, shape->children[i - 1].node->name) ? number + 1 : 1;
        if (number > 1)
            shape->children[i].name =
                bytes_of_string(scratch_format(memory, "%s_%d", (const char *)name.data, number));
    }
}

void nested_json_bind(NestedColumn *column, const BindContext *context, Shape *shape) {
    BindContext inner = *context;
    if (shape->kind == SHAPE_SCALAR)
        nested_use_leaf(column, context, shape,
                        sql_type_of(natural_type_with(shape->node, context->text.binary_as_text)));
    if (shape->kind == SHAPE_VARIANT) {
        variant_json_check(shape);
        /* A variant says for itself which of its values are text. */
        inner.text.binary_as_text = false;
    }
    if (shape->kind == SHAPE_STRUCT) {
        qsort(shape->children, shape->child_count, sizeof(Shape), order_fields);
        number_repeated_names(shape, context->memory);
    }
    for (int i = 0; i < shape->child_count; i++)
        nested_json_bind(column, &inner, &shape->children[i]);
}

static JsonbValue take_nullable(NestedColumn *column, const Shape *shape) {
    return assembly_take_null(column->assembly, shape) ? json_null()
                                                       : nested_json_take(column, shape);
}

static JsonbValue take_struct(NestedColumn *column, const Shape *shape) {
    JsonItems items = {.memory = column->memory};
    for (const Shape *field = shape->children; field < shape->children + shape->child_count;
         field++) {
        if (field->node->is_dropped)
            assembly_skip(column->assembly, field);
        else
            json_add_pair(&items, leaf_json_text(column, field->name),
                          take_nullable(column, field));
    }
    for (const AbsentField *absent = shape->node->absent_fields; absent; absent = absent->next)
        json_add_pair(&items, leaf_json_text(column, absent->field->name),
                      leaf_json_of_absent(column, absent));
    return json_finish_object(&items);
}

JsonbValue nested_json_take(NestedColumn *column, const Shape *shape) {
    JsonItems items = {.memory = column->memory};
    if (shape->kind == SHAPE_SCALAR)
        return leaf_json_take(column, shape);
    if (shape->kind == SHAPE_VARIANT)
        return variant_json_take(column, shape);
    if (shape->kind == SHAPE_STRUCT)
        return take_struct(column, shape);

    /* A map without values is a set, and reads as a list of its keys. */
    bool is_object = shape->child_count == 2;
    for (bool more = assembly_enter(column->assembly, shape); more;
         more = assembly_continues(column->assembly, shape)) {
        JsonbValue first = take_nullable(column, &shape->children[0]);
        if (is_object)
            json_add_pair(&items, json_key(first), take_nullable(column, &shape->children[1]));
        else
            json_add_element(&items, first);
    }
    return is_object ? json_finish_object(&items) : json_finish_array(&items);
}
