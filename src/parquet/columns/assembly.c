#include "parquet/columns/assembly.h"

void assembly_start_row(Assembly *assembly, uint32_t row) {
    for (int i = 0; i < assembly->leaf_count; i++) {
        LeafCursor *leaf = &assembly->leaves[i];
        leaf->entry = leaf->records->first_entry[row];
        leaf->end = leaf->records->first_entry[row + 1];
        leaf->value = leaf->records->first_value[row];
    }
}

void assembly_fail(const Assembly *assembly) {
    host_fail(FAIL_CORRUPT, assembly->place,
              "the fields of a nested value disagree on its structure");
}

void assembly_finish_row(const Assembly *assembly) {
    for (int i = 0; i < assembly->leaf_count; i++)
        if (assembly->leaves[i].entry != assembly->leaves[i].end)
            assembly_fail(assembly);
}

void assembly_take_absent(Assembly *assembly, const Shape *shape) {
    LeafCursor *leaves = assembly_leaf(assembly, shape);
    uint8_t first_filled = GREATER(shape->present_level, shape->filled_level);
    for (int i = 0; i < shape->leaf_count; i++) {
        LeafCursor *leaf = &leaves[i];
        if (leaf->entry >= leaf->end ||
            leaf->records->definitions.data[leaf->entry] >= first_filled)
            assembly_fail(assembly);
        leaf->entry++;
    }
}

void assembly_skip(Assembly *assembly, const Shape *shape) {
    if (assembly_take_null(assembly, shape))
        return;
    if (shape->kind == SHAPE_SCALAR) {
        assembly_take_scalar(assembly, shape);
        return;
    }
    bool repeats = shape->filled_level > 0;
    for (bool more = !repeats || assembly_enter(assembly, shape); more;
         more = repeats && assembly_continues(assembly, shape))
        for (int i = 0; i < shape->child_count; i++)
            assembly_skip(assembly, &shape->children[i]);
}

uint32_t assembly_take_scalars(Assembly *assembly, const Shape *list, uint32_t *first_value) {
    LeafCursor *leaf = assembly_leaf(assembly, list);
    uint32_t count = leaf->end - leaf->entry;
    /* Only an outermost list is sure to run to the end of the row. */
    if (list->repeat_level != 1 || list->children[0].kind != SHAPE_SCALAR ||
        count_bytes_equal(leaf->records->definitions.data + leaf->entry, count,
                          list->children[0].present_level) != count)
        return 0;
    *first_value = leaf->value;
    leaf->entry += count;
    leaf->value += count;
    return count;
}
