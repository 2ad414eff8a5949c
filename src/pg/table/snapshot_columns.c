#include "pg/table/snapshot_columns.h"

#include "engine/pruning/statistics_range.h"
#include "lake/snapshot/file_statistics.h"
#include "pg/host/host.h"
#include "pg/table/column_shape.h"
#include "pg/values/nested_maker.h"

static const SchemaNode *field_within_collection(const TableColumn *column, Schema *schema,
                                                 Scratch *memory, const char *path) {
    Shape whole;
    if (column->source != SOURCE_DATA || column->place_in_file != ABSENT ||
        !shape_within_collection(schema, column->name_in_file, memory, place_of_file(path), &whole))
        return NULL;
    const Shape *shape = &whole;
    while (shape->kind == SHAPE_LIST || shape->kind == SHAPE_ENTRY)
        shape = &shape->children[shape->child_count - 1];
    return shape->node;
}

static SnapshotColumn match_column(Table *table, int index, const DataFile *file, Scratch *memory) {
    const TableColumn *column = &table->columns[index];
    Footer *footer = &file->snapshot->schema.footer;
    SnapshotColumn match = {table_find_in_file(column, &footer->schema, file->path)};
    if (!match.field)
        return (SnapshotColumn){
            field_within_collection(column, &footer->schema, memory, file->path), true};
    if (!node_is_scalar(match.field) || match.field->meaning.kind == LOGICAL_ALWAYS_NULL)
        return match;
    BindContext context = {footer, NULL,         table_text_rules(table), &table->casts,
                           memory, column->unit, column->refuses_rounding};
    match.maker = leaf_maker_for(&context, match.field, column->declared, column->base,
                                 table->layout.types[index]);
    match.has_maker = match.maker.cast->exists;
    match.binding = leaf_maker_binding(&match.maker, BOUND_TO_LEAF, match.field);
    match.binding.keeps_nulls &= !column->is_screened;
    return match;
}

const SnapshotColumn *snapshot_column(Table *table, const DataFile *file, int column) {
    if (table->matched_snapshot != file->snapshot) {
        MemoryContext caller = MemoryContextSwitchTo(table->context);
        Scratch memory = scratch_in(arena_of(table->context));
        table->snapshot_columns = palloc(table->attribute_count * sizeof(SnapshotColumn));
        for (int i = 0; i < table->attribute_count; i++)
            table->snapshot_columns[i] = match_column(table, i, file, &memory);
        table->matched_snapshot = file->snapshot;
        MemoryContextSwitchTo(caller);
    }
    return &table->snapshot_columns[column];
}

typedef struct PlainReading {
    const LeafMaker *maker;
    Bytes plain;
    NullableDatum value;
} PlainReading;

static void read_value(void *argument) {
    PlainReading *reading = argument;
    Scratch memory = scratch_in(arena_of(CurrentMemoryContext));
    reading->value = leaf_maker_make_plain(reading->maker, reading->plain, &memory);
}

static NullableDatum value_of_plain(Table *table, const DataFile *file, int index, Bytes plain,
                                    ErrorData **misfit) {
    const TableColumn *column = &table->columns[index];
    const SnapshotColumn *match = snapshot_column(table, file, index);
    if (!match->has_maker)
        report_unreadable_as(&(Shape){SHAPE_SCALAR, match->field}, column->declared,
                             table_column_place(column, file->path));
    PlainReading reading = {&match->maker, plain, {.isnull = true}};
    *misfit = table_column_try(column, file->path, read_value, &reading);
    return reading.value;
}

bool snapshot_column_constant(Table *table, const DataFile *file, int column, NullableDatum *result,
                              ErrorData **misfit) {
    const SnapshotColumn *match = snapshot_column(table, file, column);
    const PartitionValue *constant = match->field && !match->is_within_collection &&
                                             match->field->meaning.kind != LOGICAL_ALWAYS_NULL
                                         ? data_file_constant(file, match->field)
                                         : NULL;
    if (constant)
        *result = value_of_plain(table, file, column, constant->value, misfit);
    return constant != NULL;
}

bool snapshot_column_default(Table *table, const DataFile *file, int column, const FileView *view,
                             NullableDatum *result, ErrorData **misfit) {
    const SnapshotColumn *match = snapshot_column(table, file, column);
    const TableSchema *schema = &file->snapshot->schema;
    const SchemaNode *field = match->field;
    for (const SchemaNode *node = field; node && node->parent; node = node->parent)
        if (notes_of(schema, node)->default_value.data &&
            !view->nodes[node - schema->footer.schema.nodes])
            require_scalar_default(node);
    Bytes plain = field ? notes_of(schema, field)->default_value : (Bytes){0};
    if (!plain.data)
        return false;
    /* Such a field has its default only in the rows where its struct is not NULL. */
    if (field->depth > 1 &&
        (match->is_within_collection || view->nodes[field->parent - schema->footer.schema.nodes]))
        ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
                errmsg("cannot read the default of a nested field as a column of its own, for %s",
                       describe_place(table_column_place(&table->columns[column], file->path))),
                errhint("Declare the whole column as jsonb, or as a composite type."));
    if (field->depth == 1)
        *result = value_of_plain(table, file, column, plain, misfit);
    return field->depth == 1;
}

ValueRange snapshot_column_range(Table *table, const DataFile *file, int column, Scratch *memory) {
    const SnapshotColumn *match = snapshot_column(table, file, column);
    ValueType type = table->layout.types[column];
    return match->has_maker && table->options.use_statistics
               ? range_of_statistics(file_statistics(file, match->field), &match->binding, type,
                                     &table->layout.zone, memory)
               : range_of_anything(type);
}
