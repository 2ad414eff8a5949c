#include "parquet/metadata/schema.h"

#include "base/decimal.h"
#include "base/hash.h"
#include "base/letter_case.h"
#include "parquet/format/limits.h"

/* Up to this many fields, a search is quicker than building the hash table. */
#define FEW_FIELDS 32

/*
 * Corrects a precision that cannot be right. The scale alone says what a decimal's digits mean, so
 * the values can still be read. Dropping the annotation would give the digits without their point.
 */
static void mend_decimal(LogicalType *decimal, Place place) {
    if (decimal->scale < -MAX_DECIMAL_DIGITS || decimal->scale > MAX_DECIMAL_DIGITS)
        host_fail(FAIL_LIMIT, place, "decimal has a scale of more than %d digits",
                  MAX_DECIMAL_DIGITS);
    int precision = decimal->precision > 0 ? decimal->precision : WIDE_DIGITS;
    decimal->precision = GREATER(LESSER(precision, MAX_DECIMAL_DIGITS), decimal->scale);
}

static void parse_element(Thrift *in, SchemaNode *node, Scratch *memory, Place place) {
    int32_t physical = ABSENT, repetition = ABSENT, precision = 0, scale = 0;
    *node = (SchemaNode){.converted = ABSENT, .field_id = ABSENT};

    for (ThriftField field = {0}; thrift_next_field(in, &field);) {
        switch (thrift_key(field)) {
        case FIELD(1, I32):
            physical = thrift_i32(in);
            break;
        case FIELD(2, I32):
            node->type_length = thrift_i32(in);
            break;
        case FIELD(3, I32):
            repetition = thrift_i32(in);
            break;
        case FIELD(4, BINARY):
            node->name = scratch_copy(memory, thrift_binary(in));
            break;
        case FIELD(5, I32):
            node->child_count = thrift_i32(in);
            break;
        case FIELD(6, I32):
            node->converted = thrift_i32(in);
            break;
        case FIELD(7, I32):
            scale = thrift_i32(in);
            break;
        case FIELD(8, I32):
            precision = thrift_i32(in);
            break;
        case FIELD(9, I32):
            node->field_id = thrift_i32(in);
            break;
        case FIELD(10, STRUCT): {
            LogicalType *stated = SCRATCH_ARRAY(memory, LogicalType, 1);
            *stated = logical_type_parse(in, memory);
            node->stated = stated;
            break;
        }
        default:
            thrift_skip(in, field.type);
        }
    }
    if (in->failed)
        return;
    if (!node->name.data || node->child_count < 0 || repetition < ABSENT ||
        repetition > REPETITION_REPEATED || physical < ABSENT)
        host_fail(FAIL_CORRUPT, place, "invalid schema element");

    /* A physical type from a later version of the format fails only the queries that read it. */
    node->physical = (int8_t)(node->child_count > 0 ? ABSENT : LESSER(physical, INT8_MAX));
    node->repetition = (int8_t)repetition;
    if (node->physical == PHYSICAL_FIXED_BYTES &&
        (node->type_length < 0 || node->type_length > MAX_PAGE_BYTES))
        host_fail(FAIL_CORRUPT, place, "invalid length %d for a FIXED_LEN_BYTE_ARRAY",
                  node->type_length);

    if (node->stated && (node->stated->kind != LOGICAL_UNRECOGNISED || node->converted == ABSENT))
        node->meaning = *node->stated;
    else
        node->meaning = logical_type_of_converted(node->converted, precision, scale);
    if (!logical_type_fits(&node->meaning, node->physical, node->type_length))
        node->meaning = (LogicalType){.kind = LOGICAL_UNRECOGNISED};
    if (node->meaning.kind == LOGICAL_DECIMAL)
        mend_decimal(&node->meaning, place);
}

/*
 * Sets the parent, the levels and the leaves of each node in the subtree that starts at `index`.
 * Returns the index that follows the subtree.
 */
static int link_subtree(Schema *schema, int index, const SchemaNode *parent, Place place) {
    if (index >= schema->node_count)
        host_fail(FAIL_CORRUPT, place, "schema has fewer elements than its groups claim");
    SchemaNode *node = &schema->nodes[index];
    node->parent = parent;
    node->first_leaf = schema->leaf_count;
    if (parent) {
        if (parent->depth == MAX_SCHEMA_DEPTH)
            host_fail(FAIL_LIMIT, place, "schema is nested more than %d deep", MAX_SCHEMA_DEPTH);
        if (node->repetition == ABSENT)
            node->repetition = REPETITION_REQUIRED;
        node->depth = parent->depth + 1;
        node->max_definition = parent->max_definition + (node->repetition != REPETITION_REQUIRED);
        node->max_repetition = parent->max_repetition + (node->repetition == REPETITION_REPEATED);
        if (node_is_leaf(node))
            schema->leaves[schema->leaf_count++] = node;
    } else {
        node->physical = ABSENT;
    }

    int next = index + 1;
    for (int child = 0; child < node->child_count; child++)
        next = link_subtree(schema, next, node, place);
    node->descendant_count = next - index - 1;
    node->leaf_count = schema->leaf_count - node->first_leaf;
    return next;
}

Schema schema_of_nodes(SchemaNode *nodes, int count, Scratch *memory, Place place) {
    Schema schema = {nodes, SCRATCH_ARRAY(memory, SchemaNode *, count), count, .memory = memory};
    if (link_subtree(&schema, 0, NULL, place) != count)
        host_fail(FAIL_CORRUPT, place, "schema has elements outside its root");
    return schema;
}

void schema_parse(Schema *schema, Thrift *in, Scratch *memory, Place place) {
    uint32_t count = thrift_list(in, THRIFT_STRUCT);
    if (count > MAX_SCHEMA_ELEMENTS)
        host_fail(FAIL_LIMIT, place, "schema has more than %d elements", MAX_SCHEMA_ELEMENTS);

    SchemaNode *nodes = SCRATCH_ARRAY(memory, SchemaNode, count);
    for (uint32_t i = 0; i < count && !in->failed; i++)
        parse_element(in, &nodes[i], memory, place);
    *schema = in->failed ? (Schema){0} : schema_of_nodes(nodes, (int)count, memory, place);
}

static uint32_t name_slot(const Schema *schema, const SchemaNode *parent, Bytes name) {
    return (uint32_t)hash_word(caseless_hash(name), (uint64_t)(parent - schema->nodes)) &
           schema->name_mask;
}

/*
 * Builds the hash table of names, with linear probing. A slot holds a node's index. The root is
 * never entered, so zero marks an empty slot.
 */
static void index_names(Schema *schema) {
    uint32_t size = 4;
    while (size < 2 * (uint32_t)schema->node_count)
        size *= 2;
    int32_t *slots = scratch_alloc_zeroed(schema->memory, size * sizeof *slots);
    schema->name_mask = size - 1;
    for (int i = 1; i < schema->node_count; i++) {
        uint32_t slot = name_slot(schema, schema->nodes[i].parent, schema->nodes[i].name);
        if (slots[slot])
            host_poll();
        while (slots[slot])
            slot = (slot + 1) & schema->name_mask;
        slots[slot] = i;
    }
    schema->name_slots = slots;
}

/* Two matches of each kind are kept, which is enough to report an ambiguous name. */
typedef struct NameMatches {
    const SchemaNode *exact[2];
    const SchemaNode *caseless[2];
} NameMatches;

static void match_name(NameMatches *matches, const SchemaNode *node, Bytes name) {
    if (bytes_equal(node->name, name))
        matches->exact[matches->exact[0] != NULL] = node;
    else if (caseless_equal(node->name, name))
        matches->caseless[matches->caseless[0] != NULL] = node;
}

const SchemaNode *schema_find_child(Schema *schema, const SchemaNode *group, Bytes name,
                                    Place place) {
    NameMatches matches = {0};
    if (group->child_count <= FEW_FIELDS) {
        FOR_EACH_CHILD (child, group)
            match_name(&matches, child, name);
    } else {
        if (!schema->name_slots)
            index_names(schema);
        for (uint32_t slot = name_slot(schema, group, name); schema->name_slots[slot];
             slot = (slot + 1) & schema->name_mask) {
            const SchemaNode *node = &schema->nodes[schema->name_slots[slot]];
            if (node->parent == group)
                match_name(&matches, node, name);
        }
    }

    const SchemaNode **found = matches.exact[0] ? matches.exact : matches.caseless;
    if (found[1])
        host_fail(FAIL_AMBIGUOUS, place, "column name \"%.*s\" matches both \"%s\" and \"%s\"",
                  (int)name.size, (const char *)name.data, (const char *)found[0]->name.data,
                  (const char *)found[1]->name.data);
    return found[0];
}

/* A field's own name may hold dots, so each dot is tried as the end of the first name. */
static const SchemaNode *find_below(Schema *schema, const SchemaNode *group, Bytes name,
                                    Place place) {
    const SchemaNode *found = schema_find_child(schema, group, name, place);
    for (size_t dot = 0; !found && dot < name.size; dot++) {
        if (name.data[dot] != '.')
            continue;
        const SchemaNode *child = schema_find_child(schema, group, (Bytes){name.data, dot}, place);
        if (child && !node_is_leaf(child))
            found = find_below(schema, child, bytes_after(name, dot + 1), place);
    }
    return found;
}

const SchemaNode *schema_find_column(Schema *schema, Bytes name, Place place) {
    const SchemaNode *node = find_below(schema, schema->nodes, name, place);
    if (node && node->parent->max_repetition > 0)
        host_fail(FAIL_UNSUPPORTED, place, "path \"%.*s\" leads into a list or map", (int)name.size,
                  (const char *)name.data);
    return node;
}

const char *schema_dotted_name(const SchemaNode *node, Scratch *scratch) {
    if (node->depth <= 1)
        return (const char *)node->name.data;
    size_t size = 0;
    for (const SchemaNode *at = node; at->parent; at = at->parent)
        size += at->name.size + 1;
    char *path = scratch_alloc(scratch, size);
    for (const SchemaNode *at = node; at->parent; at = at->parent) {
        path[--size] = at == node ? '\0' : '.';
        size -= at->name.size;
        memcpy(path + size, at->name.data, at->name.size);
    }
    return path;
}

size_t leaf_width(const SchemaNode *leaf) {
    switch (leaf->physical) {
    case PHYSICAL_BOOLEAN:
        return 1;
    case PHYSICAL_INT32:
    case PHYSICAL_FLOAT:
        return 4;
    case PHYSICAL_INT64:
    case PHYSICAL_DOUBLE:
        return 8;
    case PHYSICAL_INT96:
        return 12;
    case PHYSICAL_FIXED_BYTES:
        return (size_t)leaf->type_length;
    default:
        return 0;
    }
}

ValueForm leaf_form(const SchemaNode *leaf) {
    switch (leaf->physical) {
    case PHYSICAL_BOOLEAN:
    case PHYSICAL_INT32:
    case PHYSICAL_INT64:
        return FORM_INT;
    case PHYSICAL_FLOAT:
    case PHYSICAL_DOUBLE:
        return FORM_FLOAT;
    default:
        return FORM_BYTES;
    }
}
