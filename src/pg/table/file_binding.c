#include "pg/table/file_binding.h"

#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "base/letter_case.h"
#include "lake/deletes/deleted_rows.h"
#include "pg/host/host.h"
#include "pg/store/invalid_files.h"
#include "pg/table/column_shape.h"
#include "pg/table/column_warnings.h"
#include "pg/table/field_binding.h"
#include "pg/table/missing_columns.h"
#include "pg/table/needed_leaves.h"
#include "pg/table/path_columns.h"
#include "pg/table/snapshot_columns.h"

/* A column's match in the file's schema. */
typedef struct Match {
    const SchemaNode *node; /* NULL if there is none */
    /* These are set if the node has leaves. The shape has only those that the query needs. */
    Shape shape;
    int *leaves;
} Match;

typedef struct Binder {
    Table *table;
    const ListedPath *listed;
    PathValues path_values;
    FileView *view;    /* of a file of a snapshot, or NULL */
    Match *matches;    /* for each column that is not a field */
    bool is_executing; /* false while planning, which gives no warnings */
    BindContext context;
} Binder;

/* Returns the file's column that a directory of the same name hides, or NULL. */
static const SchemaNode *find_hidden_column(const TableColumn *column, const Schema *schema) {
    FOR_EACH_CHILD (child, schema->nodes)
        if (child->leaf_count > 0 && caseless_equal(child->name, column->name_in_file))
            return child;
    return NULL;
}

/* In a snapshot, a name means one of the table's fields, whatever the file calls that. */
static const SchemaNode *find_node(const Binder *binder, int index, Schema *schema) {
    const DataFile *file = binder->listed->data;
    if (!file)
        return table_find_in_file(&binder->table->columns[index], schema, binder->listed->path);
    const SnapshotColumn *known = snapshot_column(binder->table, file, index);
    return known->field && !known->is_within_collection && !data_file_constant(file, known->field)
               ? binder->view->nodes[known->field - file->snapshot->schema.footer.schema.nodes]
               : NULL;
}

static Match match_of(const Binder *binder, int index, Schema *schema) {
    const TableColumn *column = &binder->table->columns[index];
    Scratch *memory = binder->context.memory;
    Place place = place_of_file(binder->listed->path);
    Match match = {find_node(binder, index, schema)};
    if (!match.node && column->source == SOURCE_DATA && column->place_in_file == ABSENT &&
        shape_within_collection(schema, column->name_in_file, memory, place, &match.shape))
        match.node = match.shape.node;
    else if (match.node && match.node->leaf_count > 0)
        match.shape = shape_of(match.node, memory, place);
    else
        return (Match){match.node};

    uint8_t *is_needed = NULL;
    if (column->uses && match.shape.kind != SHAPE_SCALAR) {
        is_needed = scratch_alloc_zeroed(memory, (size_t)schema->leaf_count);
        mark_needed_leaves(&match.shape, column->uses, is_needed);
    }
    match.leaves = SCRATCH_ARRAY(memory, int, match.node->leaf_count);
    shape_keep_leaves(&match.shape, is_needed, match.leaves);
    return match;
}

/* Returns whether a qual or a cutoff uses the column, or one of its fields. */
static bool has_use_for_statistics(const Table *table, int index, const Shape *shape) {
    bool has_use = table->columns[index].wants_statistics &&
                   (shape->kind == SHAPE_SCALAR || shape->kind == SHAPE_ENTRY);
    for (int i = table->attribute_count; i < table->layout.column_count; i++)
        has_use |= table->columns[i].wants_statistics &&
                   table->columns[i].attribute == table->columns[index].attribute;
    return has_use && table->options.use_statistics;
}

/*
 * Matches the table's columns to the schema, and tells the footer's parser which to load.
 *
 * A directory's value wins over the file's own, since pruning has already relied on it. The hidden
 * column is loaded all the same, because warn_of_hidden_column() looks at its statistics.
 */
static void choose_columns(void *argument, Schema *schema, uint8_t *wants) {
    Binder *binder = argument;
    const Table *table = binder->table;
    const DataFile *file = binder->listed->data;
    if (file && table->attribute_count > 0) {
        binder->view =
            file_view_of(&file->snapshot->schema, schema, file->path, binder->context.memory);
        schema = &binder->view->schema;
    }
    for (int i = 0; i < table->attribute_count; i++) {
        const TableColumn *column = &table->columns[i];
        Match *match = &binder->matches[i];
        if (path_value_for(column, &binder->path_values)) {
            *match = (Match){find_hidden_column(column, schema)};
            if (match->node)
                want_column(wants, match->node,
                            table->options.use_statistics && node_is_scalar(match->node)
                                ? WANT_STATISTICS
                                : WANT_CHUNKS);
            continue;
        }
        *match = match_of(binder, i, schema);
        Want want = has_use_for_statistics(table, i, &match->shape) ? WANT_STATISTICS : WANT_CHUNKS;
        for (int leaf = 0; leaf < match->shape.leaf_count; leaf++)
            want_column(wants, schema->leaves[match->leaves[leaf]], want);
    }
}

static ColumnBinding bind_constant(Binder *binder, int index, NullableDatum value,
                                   ColumnMaker *maker) {
    const TableColumn *column = &binder->table->columns[index];
    maker->constant = value;
    return (ColumnBinding){BOUND_TO_CONSTANT,
                           .constant = cell_of_datum(value.value, value.isnull, column->base.id,
                                                     binder->table->layout.types[index],
                                                     binder->context.memory)};
}

/* Binds the column to NULL, and fails if its domain does not allow that. */
static ColumnBinding bind_null(Binder *binder, int index, ColumnMaker *maker) {
    const TableColumn *column = &binder->table->columns[index];
    if (column->is_screened)
        maker->misfit = column->null_refusal;
    else if (type_has_constraints(column->declared.id))
        domain_check(0, true, column->declared.id, NULL, NULL);
    return bind_constant(binder, index, (NullableDatum){.isnull = true}, maker);
}

static ColumnBinding bind_row_number(Binder *binder, int index, ColumnMaker *maker) {
    const TableColumn *column = &binder->table->columns[index];
    maker->leaf =
        leaf_maker_from(&binder->context, (Conversion){.type = type_of(TYPE_INT8)},
                        column->declared, column->base, binder->table->layout.types[index]);
    if (!maker->leaf.cast->exists)
        ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
                errmsg("column \"%s\" cannot hold row numbers", column->name),
                errhint("Declare it as bigint."));
    return leaf_maker_binding(&maker->leaf, BOUND_TO_ROW_NUMBER, NULL);
}

static ColumnBinding bind_leaf(Binder *binder, int index, const Shape *scalar, Place place,
                               ColumnMaker *maker) {
    const TableColumn *column = &binder->table->columns[index];
    maker->leaf = leaf_maker_for(&binder->context, scalar->node, column->declared, column->base,
                                 binder->table->layout.types[index]);
    if (!maker->leaf.cast->exists)
        report_unreadable_as(scalar, column->declared, place);
    return leaf_maker_binding(&maker->leaf, BOUND_TO_LEAF, scalar->node);
}

static ColumnBinding bind_map_entry(Binder *binder, int index, const Shape *entry, Place place,
                                    ColumnMaker *maker) {
    const Shape *value = &entry->children[1];
    ColumnBinding binding = bind_leaf(binder, index, value, place, maker);
    binding.kind = BOUND_TO_PICK;
    binding.pick =
        (Pick){PICK_BY_KEY, PICK_VALUE, .key = entry->key, .present_level = value->present_level,
               .doubtful_level = value->present_level};
    return binding;
}

static ColumnBinding bind_nested(Binder *binder, int index, Place place, ColumnMaker *maker) {
    const TableColumn *column = &binder->table->columns[index];
    const Match *match = &binder->matches[index];
    MemoryContext context = CurrentMemoryContext;
    PG_TRY();
    { maker->nested = nested_maker_for(&binder->context, match->shape, column->declared, place); }
    PG_CATCH();
    { rethrow_at(place, context); }
    PG_END_TRY();
    return (ColumnBinding){BOUND_TO_NESTED, match->node, .keeps_nulls = maker->nested->keeps_nulls,
                           .is_fallback = match->shape.leaf_count < match->node->leaf_count &&
                                          column->uses && binder->table->layout.fields};
}

static ColumnBinding bind_node(Binder *binder, int index, ColumnMaker *maker) {
    const Match *match = &binder->matches[index];
    const SchemaNode *node = match->node;
    if (node->leaf_count == 0)
        return bind_null(binder, index, maker);
    Place place = {binder->listed->path, ABSENT, schema_dotted_name(node, binder->context.memory)};
    const Shape *shape = &match->shape,
                *value = shape->kind == SHAPE_ENTRY ? &shape->children[1] : shape;
    if (binder->is_executing)
        warn_of_mixed_durations(binder->table, index, &binder->context, node);
    if (value->kind == SHAPE_SCALAR && value->node->meaning.kind == LOGICAL_ALWAYS_NULL)
        return bind_null(binder, index, maker);
    ColumnBinding binding = value->kind != SHAPE_SCALAR ? bind_nested(binder, index, place, maker)
                            : value == shape ? bind_leaf(binder, index, shape, place, maker)
                                             : bind_map_entry(binder, index, shape, place, maker);
    binding.leaves = match->leaves;
    binding.leaf_count = shape->leaf_count;
    return binding;
}

static ColumnBinding bind_field(Binder *binder, const FieldColumn *field,
                                const ColumnBinding *bindings) {
    BatchLayout *layout = &binder->table->layout;
    int index = layout->column_of_attribute[field->path.column->varattno - 1];
    const ColumnBinding *whole = &bindings[index];
    if (whole->kind == BOUND_TO_CONSTANT && whole->constant.flag == FLAG_NULL)
        return field_bind_null(layout->types[field->column]);
    if (whole->leaf_count == 0)
        return (ColumnBinding){BOUND_TO_HOST};
    binder->context.unit = binder->table->columns[index].unit;
    binder->context.refuses_rounding = binder->table->columns[index].refuses_rounding;
    return field_bind(&binder->context, field, &binder->matches[index].shape, layout);
}

/* Binds a column for which neither the file nor its path has values. */
static ColumnBinding bind_absent(Binder *binder, int index, ColumnMaker *maker) {
    Table *table = binder->table;
    const DataFile *file = binder->listed->data;
    NullableDatum value;
    if (file && snapshot_column(table, file, index)->field) {
        table->was_found[index] = true;
        if (snapshot_column_constant(table, file, index, &value, &maker->misfit) ||
            snapshot_column_default(table, file, index, binder->view, &value, &maker->misfit))
            return bind_constant(binder, index, value, maker);
    } else if (!table_only_screens(table, index)) {
        note_missing_column(table, index,
                            file ? &file->snapshot->schema.footer.schema
                                 : &binder->context.footer->schema,
                            binder->listed->path);
    }
    return bind_null(binder, index, maker);
}

static ColumnBinding bind_column(Binder *binder, int index, ColumnMaker *maker) {
    const TableColumn *column = &binder->table->columns[index];
    NullableDatum value = {.isnull = true};
    /* Writers guess the types of a table without rows, and no row could show a wrong guess. */
    if (binder->context.footer->row_count == 0) {
        binder->table->was_found[index] |= binder->matches[index].node != NULL;
        return bind_constant(binder, index, value, maker);
    }
    bool is_in_path =
        path_column_value(column, binder->listed, &binder->path_values, &value, &maker->misfit);
    if (!is_in_path && !binder->matches[index].node && column->source == SOURCE_DATA)
        return bind_absent(binder, index, maker);
    binder->table->was_found[index] = true;
    binder->context.unit = column->unit;
    binder->context.refuses_rounding = column->refuses_rounding;
    if (is_in_path && binder->matches[index].node && binder->is_executing)
        warn_of_hidden_column(binder->table, index, &binder->context, binder->matches[index].node,
                              path_value_for(column, &binder->path_values)->text);
    if (is_in_path)
        return bind_constant(binder, index, value, maker);
    return (binder->matches[index].node ? bind_node : bind_row_number)(binder, index, maker);
}

static ColumnBinding with_screening(Binder *binder, int index, ColumnBinding binding,
                                    ColumnMaker *maker) {
    const Table *table = binder->table;
    if (!table->columns[index].is_screened)
        return binding;
    binding.is_screened = binding.kind == BOUND_TO_CONSTANT
                              ? maker->misfit != NULL
                              : maker->nested || leaf_maker_may_fail(&maker->leaf);
    if (!binding.is_screened && table_only_screens(table, index))
        return bind_constant(binder, index, (NullableDatum){.isnull = true}, maker);
    if (binding.is_screened && table->options.on_error == ON_ERROR_NULL)
        binding.keeps_nulls = false;
    return binding;
}

OpenFile file_bind(Table *table, const ListedPath *listed, int64_t *bytes_read, Arena *arena) {
    MemoryContext caller = MemoryContextSwitchTo(context_of(arena));
    Scratch memory = scratch_in(arena);
    Source *source = store_open(table->store, listed, arena);
    /* The store counts remote bytes, and the scan loads a remote file when its turn comes. */
    source->bytes_read = source_is_remote(source) ? NULL : bytes_read;
    if (source->bytes_read && table->options.read_mode == READ_WHOLE)
        source_load(source);

    Binder binder = {table,
                     listed,
                     path_values_for(&table->options, listed, &memory),
                     NULL,
                     ARENA_NEW(arena, Match, table->attribute_count),
                     bytes_read != NULL,
                     {.memory = &memory}};
    BoundFile *bound = ARENA_NEW(arena, BoundFile, 1);
    Footer *footer =
        footer_unless_invalid(table->store, source, (ColumnChoice){choose_columns, &binder},
                              table->options.skip_invalid_files ? &bound->defect : NULL);
    binder.context = (BindContext){footer, source, table_text_rules(table), &table->casts, &memory};

    ColumnBinding *bindings = ARENA_NEW(arena, ColumnBinding, table->layout.column_count);
    bound->makers = ARENA_NEW(arena, ColumnMaker, table->layout.column_count);
    for (int i = 0; i < table->attribute_count; i++)
        bindings[i] = with_screening(&binder, i, bind_column(&binder, i, &bound->makers[i]),
                                     &bound->makers[i]);
    for (int i = table->attribute_count; i < table->layout.column_count; i++)
        bindings[i] = bind_field(
            &binder, list_nth(table->layout.fields, i - table->attribute_count), bindings);
    table->has_bound_file |= footer->row_count > 0;
    MemoryContextSwitchTo(caller);
    return (OpenFile){source, footer, bindings, bound,
                      listed->data && data_file_may_have_deletes(listed->data)};
}
