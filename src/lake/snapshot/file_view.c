#include "lake/snapshot/file_view.h"

#include "base/letter_case.h"
#include "parquet/columns/shape.h"

typedef struct Mapper {
    const TableSchema *table;
    FileView *view;
    Scratch *memory;
    Place place;
} Mapper;

/* A shape points to constant nodes, but those of a copy are ours to change. */
static SchemaNode *own(const SchemaNode *node) {
    return (SchemaNode *)node;
}

static Schema copy_of(const Schema *file, Scratch *memory, Place place) {
    size_t size = (size_t)file->node_count * sizeof(SchemaNode);
    return schema_of_nodes(memcpy(scratch_alloc(memory, size), file->nodes, size), file->node_count,
                           memory, place);
}

static const Tree *mapping_for(const Tree *entries, Bytes name, const char *file) {
    FOR_EACH_IN_TREE (entry, entries)
        FOR_EACH_IN_TREE (known, tree_optional(entry, "names", TREE_ARRAY, file))
            if (known->kind == TREE_STRING && bytes_equal(known->bytes, name))
                return entry;
    return NULL;
}

/* A mapping calls the parts of lists and maps element, key and value, whatever the file does. */
static void give_ids(const Shape *shape, const Tree *entries, const char *file) {
    for (int i = 0; i < shape->child_count; i++) {
        const Shape *child = &shape->children[i];
        const char *role = shape->kind == SHAPE_LIST ? "element" : i == 0 ? "key" : "value";
        const Tree *entry = mapping_for(
            entries, shape->kind == SHAPE_STRUCT ? child->name : bytes_of_string(role), file);
        const Tree *id = tree_find(entry, bytes_of_string("field-id"));
        host_poll();
        if (id && shape->kind == SHAPE_STRUCT)
            own(child->node)->field_id = tree_id(id, "field-id", file);
        give_ids(child, tree_optional(entry, "fields", TREE_ARRAY, file), file);
    }
}

Schema file_schema_with_ids(const TableSchema *table, const Schema *file, const char *path,
                            Scratch *memory) {
    Schema copy = copy_of(file, memory, place_of_file(path));
    bool has_ids = !table->binds_by_id || copy.leaf_count == 0;
    for (int i = 1; i < copy.node_count && !has_ids; i++)
        has_ids = copy.nodes[i].field_id >= 0;
    if (has_ids)
        return copy;
    if (!table->name_mapping)
        host_fail(FAIL_UNSUPPORTED, place_of_file(path),
                  "the table finds its columns by field ids, but there are none");
    FOR_EACH_CHILD (column, copy.nodes) {
        if (column->leaf_count == 0)
            continue;
        Shape shape = shape_of(column, memory, place_of_file(path));
        shape.name = column->name;
        give_ids(&(Shape){SHAPE_STRUCT, .child_count = 1, .children = &shape}, table->name_mapping,
                 path);
    }
    return copy;
}

/* Makes a leaf mean what the table says, where its writer left that out or the type has changed. */
static void adopt_type(SchemaNode *leaf, const SchemaNode *field) {
    LogicalType *meaning = &leaf->meaning;
    LogicalKind kind = field->meaning.kind;
    leaf->is_widened = leaf->physical == PHYSICAL_FLOAT && field->physical == PHYSICAL_DOUBLE;
    if (kind == LOGICAL_DECIMAL &&
        field->meaning.scale > (meaning->kind == LOGICAL_DECIMAL ? meaning->scale : 0))
        leaf->widened_scale = (uint8_t)field->meaning.scale;
    if (kind == LOGICAL_TIMESTAMP &&
        (meaning->kind == LOGICAL_DATE || leaf->physical == PHYSICAL_INT96))
        *meaning =
            (LogicalType){LOGICAL_TIMESTAMP, meaning->kind == LOGICAL_DATE ? UNIT_DAYS : UNIT_NONE};
    if (kind == LOGICAL_TIMESTAMP && meaning->kind == LOGICAL_TIMESTAMP)
        meaning->is_utc = field->meaning.is_utc;

    bool is_stored_alike =
        leaf->physical == field->physical &&
        (leaf->physical != PHYSICAL_FIXED_BYTES || leaf->type_length == field->type_length);
    bool is_undescribed = meaning->kind == LOGICAL_NONE || (leaf->physical == PHYSICAL_BYTE_ARRAY &&
                                                            meaning->kind != LOGICAL_DECIMAL);
    if ((is_stored_alike && is_undescribed) || kind == LOGICAL_ALWAYS_NULL)
        *meaning = field->meaning;
}

static void map_fields(Mapper *mapper, const SchemaNode *of_table, SchemaNode *group);

static void map_shape(Mapper *mapper, const SchemaNode *field, const Shape *shape) {
    SchemaNode *node = own(shape->node);
    LogicalKind kind = field->meaning.kind;
    if (node_is_leaf(field) && shape->kind == SHAPE_SCALAR) {
        adopt_type(node, field);
    } else if (kind == LOGICAL_VARIANT &&
               (shape->kind == SHAPE_STRUCT || shape->kind == SHAPE_VARIANT)) {
        node->meaning = field->meaning;
    } else if (kind == LOGICAL_NONE && !node_is_leaf(field) &&
               (shape->kind == SHAPE_STRUCT || shape->kind == SHAPE_VARIANT)) {
        node->meaning = field->meaning;
        map_fields(mapper, field, node);
    } else if (kind == LOGICAL_LIST && shape->kind == SHAPE_LIST) {
        /* An old form of list is known by its own name, which is about to change. This keeps it
         * one. */
        if (shape->children->node == node + 1)
            node[1].name = bytes_of_string("array");
        map_shape(mapper, element_of(field), shape->children);
    } else if (kind == LOGICAL_MAP && shape->kind == SHAPE_MAP && shape->child_count == 2) {
        map_shape(mapper, element_of(field), shape->children);
        map_shape(mapper, map_value_of(field), &shape->children[1]);
    } else if (shape->kind != SHAPE_SCALAR || node->meaning.kind != LOGICAL_ALWAYS_NULL) {
        host_fail(FAIL_CORRUPT, mapper->place,
                  "field \"%s\" is not laid out as the table's schema says",
                  schema_dotted_name(field, mapper->memory));
    }
}

static bool is_same_field(const Mapper *mapper, const SchemaNode *field, const SchemaNode *node) {
    return mapper->table->binds_by_id
               ? node->field_id == field->field_id
               : caseless_equal(node->name, notes_of(mapper->table, field)->stored_name);
}

/* The children of a group of the view, for matching. */
typedef struct Candidates {
    SchemaNode **nodes; /* a taken one is NULL */
    int count;
    int next; /* fields mostly keep their order, so each search starts after the last match */
} Candidates;

static SchemaNode *take_match(const Mapper *mapper, const SchemaNode *field,
                              Candidates *candidates) {
    for (int tried = 0; tried < candidates->count; tried++) {
        int at = (candidates->next + tried) % candidates->count;
        SchemaNode *node = candidates->nodes[at];
        if (node && is_same_field(mapper, field, node)) {
            candidates->nodes[at] = NULL;
            candidates->next = at + 1;
            return node;
        }
    }
    return NULL;
}

static void note_absent(Mapper *mapper, const SchemaNode *field, SchemaNode *group) {
    AbsentField *absent = SCRATCH_ARRAY(mapper->memory, AbsentField, 1);
    *absent =
        (AbsentField){field, notes_of(mapper->table, field)->default_value, group->absent_fields};
    group->absent_fields = absent;
}

/* A group without leaves is no part of a shape. No name of a column has a NUL byte. */
static void hide_dropped(const Candidates *candidates, bool must_keep_one) {
    for (int i = 0; i < candidates->count; i++) {
        SchemaNode *node = candidates->nodes[i];
        if (!node)
            continue;
        node->name = (Bytes){(const uint8_t *)"\0", 1};
        node->is_dropped = true;
        node->leaf_count = must_keep_one ? node->leaf_count : 0;
        must_keep_one = false;
    }
}

static void map_fields(Mapper *mapper, const SchemaNode *of_table, SchemaNode *group) {
    Candidates candidates = {SCRATCH_ARRAY(mapper->memory, SchemaNode *, group->child_count)};
    bool has_match = false;
    FOR_EACH_CHILD (child, group)
        if (child->leaf_count > 0)
            candidates.nodes[candidates.count++] = own(child);
    FOR_EACH_CHILD (field, of_table) {
        host_poll();
        SchemaNode *node = field->leaf_count > 0 ? take_match(mapper, field, &candidates) : NULL;
        if (!node) {
            note_absent(mapper, field, group);
            continue;
        }
        Shape shape = shape_of(node, mapper->memory, mapper->place);
        map_shape(mapper, field, &shape);
        node->name = field->name;
        mapper->view->nodes[field - mapper->table->footer.schema.nodes] = node;
        has_match = true;
    }
    hide_dropped(&candidates, !has_match && group->parent);
}

FileView *file_view_of(const TableSchema *table, const Schema *file, const char *path,
                       Scratch *memory) {
    const Schema *fields = &table->footer.schema;
    FileView *view = SCRATCH_ARRAY(memory, FileView, 1);
    *view =
        (FileView){file_schema_with_ids(table, file, path, memory),
                   scratch_alloc_zeroed(memory, (size_t)fields->node_count * sizeof(SchemaNode *))};
    map_fields(&(Mapper){table, view, memory, place_of_file(path)}, fields->nodes,
               view->schema.nodes);
    return view;
}
