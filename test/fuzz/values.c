/* Whole files, nested columns, VARIANT values and Arrow's schemas. */
#include "base/json_escapes.h"
#include "base/utf8.h"
#include "engine/file/variant_field.h"
#include "parquet/encodings/variant.h"
#include "parquet/metadata/arrow_schema.h"
#include "target.h"

/* The reader ignores the opening magic bytes, so they choose the query. */
static ScanRequest request_in(Bytes input) {
    int column = (int)take_number(&input, 1), flags = (int)take_number(&input, 1);
    return (ScanRequest){column, flags % 8 % 7, (int16_t)take_number(&input, 2), flags & 8,
                         flags & 16};
}

FUZZ(scan) {
    scan_file(input, request_in(input), arena);
}

/* Fetching ahead, from metadata that may be false, must change nothing. */
FUZZ(remote_scan) {
    ScanRequest request = request_in(input);
    request.remote_buffer_bytes = input.size % 3 ? 1 << 20 : 100;
    int64_t rows = scan_file(input, request, arena);
    request.remote_buffer_bytes = 0;
    CHECK(rows == scan_file(input, request, arena));
}

/* Its seeds have an integer to filter on, and then only nested columns. */
FUZZ(nested) {
    ScanRequest request = request_in(input);
    request.column = 0;
    scan_file(input, request, arena);
}

static void read_variant(VariantContext *context, const Variant *variant, int depth) {
    if (variant->kind >= VARIANT_BINARY && variant->kind <= VARIANT_UUID)
        digest_of(variant->scalar.bytes);
    for (uint32_t i = 0; variant->kind >= VARIANT_ARRAY && i < variant->children.count; i++) {
        Variant child = variant_child(context, variant, i, depth + 1);
        read_variant(context, &child, depth + 1);
        if (variant->kind == VARIANT_OBJECT)
            digest_of(variant_field_name(context, variant, i));
    }
}

/* The metadata's size, the metadata, and the value. */
FUZZ(variant) {
    size_t size = take_number(&input, 1);
    VariantContext context = variant_context(take_copy(&input, size, arena), place_of_file("test"));
    Variant root = variant_root(&context, input);
    read_variant(&context, &root, 0);
}

/* Two steps of a byte each, which are a key and an index at once, and then as above. */
FUZZ(variant_field) {
    static const TypeId types[] = {TYPE_TEXT, TYPE_INT4, TYPE_FLOAT8, TYPE_BOOL};
    Scratch memory = scratch_in(arena);
    JsonStep steps[2];
    for (int i = 0; i < 2; i++) {
        Bytes key = take_copy(&input, 1, arena);
        steps[i] = (JsonStep){key, true, key.size ? key.data[0] % 8 - 4 : 0};
    }
    int choice = (int)take_number(&input, 1);
    Bytes metadata = take_copy(&input, take_number(&input, 1), arena),
          binary = take_copy(&input, input.size, arena);
    uint32_t one_row[] = {0, 1};
    LeafRecords leaves[] = {{.values = {.data = (uint8_t *)&metadata}, .first_value = one_row},
                            {.values = {.data = (uint8_t *)&binary}, .first_value = one_row}};
    ValueType type = type_of(types[choice / 3 % 4]);
    Vector missing =
        vector_repeat(type_form(type), scalar_placeholder(type_form(type)), FLAG_NULL, 1, &memory);
    Vector field = variant_field_fill(&(VariantField){steps, choice % 3, READ_TEXT},
                                      &(VariantRows){leaves, leaves + 1, 1, place_of_file("test")},
                                      &missing, type, NULL, &memory);
    if (type.id == TYPE_TEXT)
        CHECK(field.flags[0] || utf8_is_valid(*(Bytes *)field.values));
}

/* The number of leaves, and a schema without its base64. */
FUZZ(arrow_schema) {
    int leaf_count = (int)take_number(&input, 1);
    uint8_t *units = arena_alloc(arena, (size_t)leaf_count);
    if (arrow_schema_find_durations(input, leaf_count, units))
        for (int i = 0; i < leaf_count; i++)
            CHECK(units[i] < UNIT_DAYS);
}

FUZZ(json_escapes) {
    Scratch memory = scratch_in(arena);
    Bytes repaired = json_repair_escapes(input, &memory);
    CHECK(repaired.size == input.size);
    CHECK(json_repair_escapes(repaired, &memory).data == repaired.data);
}
