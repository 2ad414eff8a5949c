#include "parquet/write/new_schema.h"

#include "base/decimal.h"
#include "parquet/format/limits.h"

#define INT32_DIGITS 9

static SchemaNode *node_at(const NewSchema *schema, int index) {
    return BUFFER_ITEMS(&schema->nodes, SchemaNode) + index;
}

static int parent_of(const NewSchema *schema, int index) {
    return BUFFER_ITEMS(&schema->parents, int)[index];
}

NewSchema new_schema_in(Arena *arena) {
    NewSchema schema = {buffer_in(arena), buffer_in(arena)};
    *BUFFER_PUSH(&schema.nodes, SchemaNode) =
        (SchemaNode){bytes_of_string("schema"), .physical = ABSENT, .repetition = ABSENT};
    *BUFFER_PUSH(&schema.parents, int) = ABSENT;
    return schema;
}

static int add_node(NewSchema *schema, SchemaNode node) {
    SchemaNode *parent = node_at(schema, schema->open_group);
    int index = (int)BUFFER_COUNT(&schema->nodes, SchemaNode);
    if (parent->depth + 1 >= MAX_SCHEMA_DEPTH || index >= MAX_SCHEMA_ELEMENTS)
        host_fail(FAIL_LIMIT, place_of_file(NULL),
                  "cannot write a schema of over %d levels or %d fields", MAX_SCHEMA_DEPTH - 1,
                  MAX_SCHEMA_ELEMENTS);
    node.depth = parent->depth + 1;
    node.max_definition = parent->max_definition + 1;
    node.max_repetition = parent->max_repetition + (node.repetition == REPETITION_REPEATED);
    node.first_leaf = schema->leaf_count;
    parent->child_count++;
    *BUFFER_PUSH(&schema->nodes, SchemaNode) = node;
    *BUFFER_PUSH(&schema->parents, int) = schema->open_group;
    return index;
}

int new_schema_add_leaf(NewSchema *schema, Bytes name, StoredType type) {
    add_node(schema,
             (SchemaNode){name, .meaning = type.meaning, .type_length = type.type_length,
                          .physical = (int8_t)type.physical, .repetition = REPETITION_OPTIONAL});
    return schema->leaf_count++;
}

static void open_group(NewSchema *schema, Bytes name, LogicalKind kind, Repetition repetition) {
    schema->open_group =
        add_node(schema, (SchemaNode){name, .meaning.kind = kind, .physical = ABSENT,
                                      .repetition = (int8_t)repetition});
}

void new_schema_open_struct(NewSchema *schema, Bytes name) {
    open_group(schema, name, LOGICAL_NONE, REPETITION_OPTIONAL);
}

void new_schema_open_list(NewSchema *schema, Bytes name) {
    open_group(schema, name, LOGICAL_LIST, REPETITION_OPTIONAL);
    open_group(schema, bytes_of_string("list"), LOGICAL_NONE, REPETITION_REPEATED);
}

void new_schema_close(NewSchema *schema) {
    if (node_at(schema, schema->open_group)->repetition == REPETITION_REPEATED)
        schema->open_group = parent_of(schema, schema->open_group);
    schema->open_group = parent_of(schema, schema->open_group);
}

Schema new_schema_finish(NewSchema *schema) {
    Schema result = {node_at(schema, 0),
                     ARENA_NEW(schema->nodes.arena, SchemaNode *, schema->leaf_count),
                     (int)BUFFER_COUNT(&schema->nodes, SchemaNode), schema->leaf_count};
    for (int i = result.node_count - 1; i > 0; i--) {
        SchemaNode *node = &result.nodes[i], *parent = &result.nodes[parent_of(schema, i)];
        if (node_is_leaf(node)) {
            result.leaves[node->first_leaf] = node;
            node->leaf_count = 1;
        }
        node->parent = parent;
        parent->descendant_count += node->descendant_count + 1;
        parent->leaf_count += node->leaf_count;
    }
    return result;
}

StoredType stored_decimal(int precision, int scale) {
    LogicalType meaning = {LOGICAL_DECIMAL, .precision = precision, .scale = scale};
    if (precision <= NARROW_DIGITS)
        return (StoredType){precision <= INT32_DIGITS ? PHYSICAL_INT32 : PHYSICAL_INT64, meaning};
    return (StoredType){PHYSICAL_FIXED_BYTES, meaning,
                        bits_in((UInt128)decimal_power(precision)) / 8 + 1};
}

/*
 * Returns what older readers go by. The specification asks for one also on times that are not in
 * UTC, although those readers take them to be.
 */
static int converted_type_of(const LogicalType *type) {
    for (int converted = 0; converted <= CONVERTED_INTERVAL; converted++) {
        LogicalType meaning = logical_type_of_converted(converted, 0, 0);
        if (meaning.kind == type->kind && meaning.unit == type->unit &&
            meaning.bit_width == type->bit_width && meaning.is_signed == type->is_signed)
            return converted;
    }
    return ABSENT;
}

static void put_logical_type(ThriftStruct *element, const LogicalType *type) {
    ThriftStruct choice = thrift_put_struct(element, 10),
                 member = thrift_put_struct(&choice, type->kind);
    if (type->kind == LOGICAL_DECIMAL) {
        thrift_put_i32(&member, 1, type->scale);
        thrift_put_i32(&member, 2, type->precision);
    } else if (type->kind == LOGICAL_TIME || type->kind == LOGICAL_TIMESTAMP) {
        thrift_put_bool(&member, 1, type->is_utc);
        thrift_put_choice(&member, 2, type->unit);
    } else if (type->kind == LOGICAL_INTEGER) {
        thrift_put_i8(&member, 1, (int8_t)type->bit_width);
        thrift_put_bool(&member, 2, type->is_signed);
    }
    thrift_put_end(&member);
    thrift_put_end(&choice);
}

/* The numbers are the ids of SchemaElement. */
static void write_element(const SchemaNode *node, ByteBuffer *to) {
    ThriftStruct element = thrift_struct_in(to);
    if (node_is_leaf(node))
        thrift_put_i32(&element, 1, node->physical);
    if (node->physical == PHYSICAL_FIXED_BYTES)
        thrift_put_i32(&element, 2, node->type_length);
    if (node->repetition != ABSENT)
        thrift_put_i32(&element, 3, node->repetition);
    thrift_put_binary(&element, 4, node->name);
    if (!node_is_leaf(node))
        thrift_put_i32(&element, 5, node->child_count);
    int converted = converted_type_of(&node->meaning);
    if (converted != ABSENT)
        thrift_put_i32(&element, 6, converted);
    if (converted == CONVERTED_DECIMAL) {
        thrift_put_i32(&element, 7, node->meaning.scale);
        thrift_put_i32(&element, 8, node->meaning.precision);
    }
    if (node->meaning.kind != LOGICAL_NONE)
        put_logical_type(&element, &node->meaning);
    thrift_put_end(&element);
}

void schema_write(const Schema *schema, ThriftStruct *out, int id) {
    thrift_put_list(out, id, THRIFT_STRUCT, (size_t)schema->node_count);
    for (int i = 0; i < schema->node_count; i++)
        write_element(&schema->nodes[i], out->to);
}
