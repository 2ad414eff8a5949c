#include "lake/documents/parquet_trees.h"

#include "base/calendar.h"
#include "base/decimal.h"
#include "lake/documents/limits.h"
#include "parquet/columns/assembly.h"
#include "parquet/metadata/footer.h"

typedef struct Builder {
    Assembly assembly;
    Scratch memory; /* for one tree */
} Builder;

static Tree *tree_of_text(TreeKind kind, const char *text, Scratch *memory) {
    Tree *tree = tree_create(kind, memory);
    tree->bytes = bytes_of_string(text);
    return tree;
}

static Tree *tree_of_decimal(const SchemaNode *leaf, Scalar value, Scratch *memory) {
    Int128 number = value.integer;
    char digits[WIDE_DIGITS + 2], *first = digits + sizeof digits - 1;
    if (leaf_form(leaf) == FORM_BYTES && !decimal_from_big_endian(value.bytes, &number))
        return tree_create(TREE_NULL, memory);
    *first = '\0';
    UInt128 rest = magnitude_of(number);
    do
        *--first = (char)('0' + (int)(rest % 10));
    while ((rest /= 10) > 0);
    return tree_of_text(
        TREE_NUMERAL,
        scratch_format(memory, "%s%se%d", number < 0 ? "-" : "", first, -leaf->meaning.scale),
        memory);
}

static const char *text_of_date(int64_t days_since_1970, Scratch *memory) {
    CivilDate date = calendar_date_of(days_since_1970 - DAYS_FROM_1970_TO_2000);
    return scratch_format(memory, "%04lld-%02d-%02d", (long long)date.year, date.month, date.day);
}

static Tree *tree_of_timestamp(int64_t count, TimeUnit unit, Scratch *memory) {
    int digits = unit == UNIT_MILLIS ? 3 : unit == UNIT_MICROS ? 6 : 9;
    int64_t in_second = (int64_t)decimal_power(digits), seconds = floor_divide(count, in_second);
    int of_day = (int)floor_modulo(seconds, 86400);
    return tree_of_text(TREE_STRING,
                        scratch_format(memory, "%sT%02d:%02d:%02d.%0*lldZ",
                                       text_of_date(floor_divide(seconds, 86400), memory),
                                       of_day / 3600, of_day / 60 % 60, of_day % 60, digits,
                                       (long long)floor_modulo(count, in_second)),
                        memory);
}

static Tree *take_scalar(Builder *builder, const Shape *shape) {
    const SchemaNode *leaf = shape->node;
    Scratch *memory = &builder->memory;
    ValueForm form = leaf_form(leaf);
    const LeafRecords *records = assembly_leaf(&builder->assembly, shape)->records;
    Scalar value =
        values_get(records->values.data, form, assembly_take_scalar(&builder->assembly, shape));
    switch (leaf->meaning.kind) {
    case LOGICAL_DECIMAL:
        return tree_of_decimal(leaf, value, memory);
    case LOGICAL_DATE:
        return tree_of_text(TREE_STRING, text_of_date(value.integer, memory), memory);
    case LOGICAL_TIMESTAMP:
        return tree_of_timestamp(value.integer, leaf->meaning.unit, memory);
    default:
        break;
    }
    /* An INT96 can only be a bound of a timestamp, and no bound is needed. */
    if (leaf->physical == PHYSICAL_INT96)
        return tree_create(TREE_NULL, memory);
    Tree *tree = tree_create(form == FORM_BYTES                   ? TREE_STRING
                             : form == FORM_FLOAT                 ? TREE_REAL
                             : leaf->physical == PHYSICAL_BOOLEAN ? TREE_BOOLEAN
                                                                  : TREE_INTEGER,
                             memory);
    memcpy(&tree->bytes, &value, form_width(form));
    return tree;
}

static Tree *take_tree(Builder *builder, const Shape *shape);

static Tree *take_item(Builder *builder, const Shape *collection) {
    Tree *first = take_tree(builder, collection->children);
    if (collection->child_count == 1)
        return first;
    Tree *value = take_tree(builder, &collection->children[1]);
    value->name = first->kind == TREE_STRING ? first->bytes : (Bytes){0};
    return value;
}

static Tree *take_present(Builder *builder, const Shape *shape) {
    Assembly *assembly = &builder->assembly;
    if (shape->kind == SHAPE_SCALAR)
        return take_scalar(builder, shape);
    bool is_collection = shape->kind == SHAPE_LIST || shape->kind == SHAPE_MAP;
    Tree *tree = tree_create(is_collection && shape->child_count == 1 ? TREE_ARRAY : TREE_OBJECT,
                             &builder->memory);
    Tree **link = &tree->first;
    for (int i = 0; !is_collection && i < shape->child_count; i++, link = &(*link)->next) {
        *link = take_tree(builder, &shape->children[i]);
        (*link)->name = shape->children[i].name;
    }
    for (bool more = is_collection && assembly_enter(assembly, shape); more;
         more = assembly_continues(assembly, shape), link = &(*link)->next)
        *link = take_item(builder, shape);
    return tree;
}

static Tree *take_tree(Builder *builder, const Shape *shape) {
    return assembly_take_null(&builder->assembly, shape) ? tree_create(TREE_NULL, &builder->memory)
                                                         : take_present(builder, shape);
}

/* One wanted struct of a file, cut down to the wanted fields. */
typedef struct StructColumn {
    const WantedStruct *wanted;
    Shape shape;
    int *leaves;
    Scratch memory;
} StructColumn;

static void choose_fields(void *argument, Schema *schema, uint8_t *wants) {
    StructColumn *column = argument;
    uint8_t *is_kept = scratch_alloc_zeroed(&column->memory, (size_t)schema->leaf_count);
    FOR_EACH_CHILD (node, schema->nodes) {
        if (!node_is_named(node, column->wanted->name) || node->leaf_count == 0 || column->leaves)
            continue;
        FOR_EACH_CHILD (field, node)
            for (const char *const *name = column->wanted->fields; *name; name++)
                if (node_is_named(field, *name))
                    want_column(is_kept, field, WANT_CHUNKS);
        column->shape = shape_of(node, &column->memory, place_of_file(NULL));
        column->leaves = SCRATCH_ARRAY(&column->memory, int, node->leaf_count);
        /* Without any wanted field, the others still show a value that the caller must refuse. */
        bool has_wanted = column->shape.kind == SHAPE_STRUCT &&
                          memchr(is_kept, WANT_CHUNKS, (size_t)schema->leaf_count);
        shape_keep_leaves(&column->shape, has_wanted ? is_kept : NULL, column->leaves);
    }
    for (int i = 0; i < column->shape.leaf_count; i++)
        want_column(wants, schema->leaves[column->leaves[i]], WANT_CHUNKS);
}

static void visit_rows(Builder *builder, const StructColumn *column, uint32_t count,
                       TreeVisitor *visit, void *context) {
    const LeafRecords *first = builder->assembly.leaves->records;
    for (uint32_t row = 0; row < count; row++) {
        if (first->definitions.data[first->first_entry[row]] < column->shape.present_level)
            continue;
        scratch_reset(&builder->memory);
        assembly_start_row(&builder->assembly, row);
        Tree *tree = take_tree(builder, &column->shape);
        assembly_finish_row(&builder->assembly);
        tree->name = column->shape.node->name;
        visit(context, tree);
    }
}

static void visit_column(Source *source, const Footer *footer, const StructColumn *column,
                         TreeVisitor *visit, void *context) {
    Arena *arena = column->memory.arena;
    int count = column->shape.leaf_count;
    ReadContext read = {decompressor_create(arena), buffer_in(arena), true};
    RecordReader *readers = ARENA_NEW(arena, RecordReader, count);
    Builder builder = {{ARENA_NEW(arena, LeafCursor, count), count, place_of_file(source->name)},
                       scratch_in(arena)};
    Scratch batch_memory = scratch_in(arena);
    for (int i = 0; i < count; i++)
        record_reader_init(&readers[i], &read, arena);
    for (int row_group = 0; row_group < footer->row_group_count; row_group++) {
        int64_t row_count = footer->row_groups[row_group].row_count;
        for (int i = 0; i < count && row_count > 0; i++)
            record_reader_open(&readers[i],
                               (ChunkRef){source, footer, row_group, column->leaves[i]});
        for (RowSet rows = {0}; rows.first < row_count; rows.first += rows.count) {
            host_poll();
            scratch_reset(&batch_memory);
            rows.count = (uint32_t)LESSER(row_count - rows.first, BATCH_ROWS);
            for (int i = 0; i < count; i++)
                builder.assembly.leaves[i].records =
                    record_reader_read(&readers[i], &rows, &batch_memory);
            visit_rows(&builder, column, rows.count, visit, context);
        }
    }
}

void parquet_trees_visit(Source *source, const WantedStruct *wanted, int count, TreeVisitor *visit,
                         void *context) {
    Footer *footer = footer_read(source, NULL, (ColumnChoice){0}, source->arena);
    if (footer->row_count > MAX_CHECKPOINT_ROWS)
        host_fail(FAIL_LIMIT, place_of_file(source->name), "a checkpoint has more than %d rows",
                  MAX_CHECKPOINT_ROWS);
    for (int i = 0; i < count; i++) {
        StructColumn column = {
            &wanted[i], .memory = scratch_in(arena_create(source->arena, "parquet checkpoint"))};
        footer_load(footer, source, (ColumnChoice){choose_fields, &column});
        if (column.leaves)
            visit_column(source, footer, &column, visit, context);
        arena_destroy(column.memory.arena);
    }
}
