#include "lake/documents/avro_schema.h"

#include "base/bytes_map.h"

typedef struct SchemaParser {
    const AvroName *names;
    const char *file;
    Scratch *memory;
    BytesMap named_types; /* only those whose definitions have ended */
} SchemaParser;

static const AvroType *parse_type(SchemaParser *parser, const Tree *tree);

static Bytes without_namespace(Bytes name) {
    const uint8_t *dot = name.size ? memrchr(name.data, '.', name.size) : NULL;
    return dot ? bytes_after(name, (size_t)(dot + 1 - name.data)) : name;
}

static const AvroType *type_named(const SchemaParser *parser, Bytes name) {
    static const struct {
        const char *name;
        AvroType type;
    } primitives[] = {{"null", {AVRO_NULL}},   {"boolean", {AVRO_BOOLEAN}},
                      {"int", {AVRO_LONG}},    {"long", {AVRO_LONG}},
                      {"float", {AVRO_FLOAT}}, {"double", {AVRO_DOUBLE}},
                      {"bytes", {AVRO_BYTES}}, {"string", {AVRO_BYTES}}};
    for (int i = 0; i < COUNT_OF(primitives); i++)
        if (bytes_are(name, primitives[i].name))
            return &primitives[i].type;
    const MapEntry *defined = bytes_map_find(&parser->named_types, without_namespace(name));
    if (!defined)
        host_fail(FAIL_CORRUPT, place_of_file(parser->file), "Avro type \"%.*s\" is not defined",
                  SHOWN(name));
    return defined->pointer;
}

static AvroType *create_type(const SchemaParser *parser, AvroKind kind, int part_count) {
    AvroType *type = SCRATCH_ARRAY(parser->memory, AvroType, 1);
    *type = (AvroType){kind, part_count, SCRATCH_ARRAY(parser->memory, AvroPart, part_count)};
    return type;
}

static AvroPart parse_field(SchemaParser *parser, const Tree *field) {
    const Tree *id = tree_find(field, bytes_of_string("field-id"));
    AvroPart part = {parse_type(parser, tree_find(field, bytes_of_string("type"))),
                     tree_required(field, "name", TREE_STRING, parser->file)->bytes,
                     id ? tree_id(id, "field-id", parser->file) : -1};
    for (const AvroName *known = parser->names; known->name; known++)
        if (known->id == part.id)
            part.name = bytes_of_string(known->name);
    return part;
}

static AvroType *parse_named_type(SchemaParser *parser, const Tree *tree, Bytes kind) {
    const Tree *fields =
        bytes_are(kind, "record") ? tree_required(tree, "fields", TREE_ARRAY, parser->file) : NULL;
    AvroType *type = create_type(parser, fields ? AVRO_RECORD : AVRO_LONG, tree_count(fields));
    AvroPart *part = type->parts;
    FOR_EACH_IN_TREE (field, fields)
        *part++ = parse_field(parser, field);
    if (bytes_are(kind, "fixed"))
        *type = (AvroType){AVRO_FIXED,
                           tree_id(tree_find(tree, bytes_of_string("size")), "size", parser->file)};
    bytes_map_enter(&parser->named_types,
                    without_namespace(tree_string_or_none(tree, "name", parser->file)))
        ->pointer = type;
    return type;
}

static const AvroType *parse_type(SchemaParser *parser, const Tree *tree) {
    if (tree && tree->kind == TREE_STRING)
        return type_named(parser, tree->bytes);
    if (tree && tree->kind == TREE_ARRAY) {
        AvroType *type = create_type(parser, AVRO_UNION, tree_count(tree));
        AvroPart *part = type->parts;
        FOR_EACH_IN_TREE (branch, tree)
            *part++ = (AvroPart){parse_type(parser, branch)};
        return type;
    }
    const Tree *inner =
        tree_find(tree_expect(tree, TREE_OBJECT, "type", parser->file), bytes_of_string("type"));
    Bytes kind = inner && inner->kind == TREE_STRING ? inner->bytes : (Bytes){0};
    if (bytes_are(kind, "record") || bytes_are(kind, "fixed") || bytes_are(kind, "enum"))
        return parse_named_type(parser, tree, kind);
    bool is_map = bytes_are(kind, "map");
    if (!is_map && !bytes_are(kind, "array"))
        return parse_type(parser, inner);
    AvroType *type = create_type(parser, is_map ? AVRO_MAP : AVRO_ARRAY, 1);
    *type->parts = (AvroPart){
        parse_type(parser, tree_find(tree, bytes_of_string(is_map ? "values" : "items")))};
    return type;
}

const AvroType *avro_schema_parse(const Tree *schema, const AvroName *names, const char *file,
                                  Scratch *memory) {
    SchemaParser parser = {names, file, memory, bytes_map_in(memory->arena)};
    return parse_type(&parser, schema);
}
