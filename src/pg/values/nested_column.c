#include "pg/values/nested_column.h"

#include "engine/kernels/cast.h"

bool nested_use_leaf(NestedColumn *column, const BindContext *context, const Shape *scalar,
                     SqlType declared) {
    NestedLeaf *leaf = nested_leaf(column, scalar);
    SqlType base = sql_type_base(declared);
    leaf->is_used = true;
    leaf->maker = leaf_maker_for(context, scalar->node, declared, base, value_type_of(base));
    return leaf->maker.cast->exists;
}

static void convert_leaf(NestedLeaf *leaf, const LeafRecords *records, FileBatch *batch) {
    const LeafMaker *maker = &leaf->maker;
    if (!leaf->is_used || records->value_count == 0)
        return;
    Vector stored = {.values = records->values.data};
    leaf->stored = stored.values;
    leaf->values.natural =
        conversion_apply(&maker->conversion, &stored, records->value_count, &batch->base.scratch);
    if (maker->has_cast_kernel)
        leaf->values.typed = (maker->refuses_rounding ? cast_apply_unrounded : cast_apply)(
            maker->conversion.type, maker->type, batch->base.zone, &leaf->values.natural,
            records->value_count, &batch->base.scratch);
}

void nested_start_row(NestedColumn *column, FileBatch *batch, int index, uint32_t row,
                      Scratch *memory) {
    const int64_t *record_of_row = file_batch_column(batch, index).natural.values;
    FileColumn *loaded = &batch->columns[index];
    if (column->converted_load != loaded->loads) {
        for (int i = 0; i < loaded->assembly.leaf_count; i++)
            convert_leaf(&column->leaves[i], loaded->assembly.leaves[i].records, batch);
        column->converted_load = loaded->loads;
    }
    column->assembly = &loaded->assembly;
    column->memory = memory;
    column->current_leaf = NULL;
    assembly_start_row(column->assembly, (uint32_t)record_of_row[row]);
}
