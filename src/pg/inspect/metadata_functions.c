/*
 * Implements the SQL functions that show a footer as it is written: parquet_file_metadata(),
 * parquet_schema(), parquet_row_groups() and parquet_column_chunks().
 */
#include "pg/inspect/function_result.h"

#include "catalog/pg_type.h"
#include "utils/array.h"
#include "utils/builtins.h"

#include "parquet/format/limits.h"
#include "pg/host/host.h"
#include "pg/store/server_store.h"
#include "pg/values/json_value.h"
#include "pg/values/types.h"

static const Footer *footer_of(const FunctionResult *result, ColumnChoice choice) {
    return store_read_footer(result->store, result_open_file(result), choice);
}

static void add_texts(FunctionResult *result, Datum *texts, int count) {
    result_add(result,
               PointerGetDatum(construct_array(texts, count, TEXTOID, -1, false, TYPALIGN_INT)));
}

static void add_path(FunctionResult *result, const SchemaNode *node) {
    Datum names[MAX_SCHEMA_DEPTH];
    for (const SchemaNode *at = node; at->parent; at = at->parent)
        names[at->depth - 1] = CStringGetTextDatum(printable_text(at->name));
    add_texts(result, names, node->depth);
}

static void add_name(FunctionResult *result, const char *(*name_of)(int), int value) {
    result_add_text(result, value == ABSENT ? NULL : name_of(value));
}

static JsonbValue json_of_text(Bytes text) {
    return text.data ? json_string(bytes_of_string(printable_text(text))) : json_null();
}

static void add_key_value(void *pairs, Bytes key, Bytes value) {
    json_add_pair(pairs, json_of_text(key), json_of_text(value));
}

SQL_FUNCTION(parquet_file_metadata);
Datum parquet_file_metadata(PG_FUNCTION_ARGS) {
    FunctionResult result = result_start(fcinfo);
    if (!result.path)
        return result_finish(&result);
    Source *source = result_open_file(&result);
    const Footer *footer = store_read_footer(result.store, source, (ColumnChoice){0});
    Scratch memory = scratch_in(result.arena);
    JsonItems pairs = {.memory = &memory};

    result_add(&result, Int64GetDatum(footer->row_count));
    result_add(&result, Int32GetDatum(footer->row_group_count));
    result_add(&result, Int32GetDatum(footer->schema.leaf_count));
    result_add_text(&result, footer->created_by.data ? printable_text(footer->created_by) : NULL);
    result_add(&result, Int64GetDatum(footer->range.size));
    if (footer_visit_key_values(footer, source, add_key_value, &pairs)) {
        JsonbValue object = json_finish_object(&pairs);
        result_add(&result, JsonbPGetDatum(JsonbValueToJsonb(&object)));
    } else {
        result_add_null(&result);
    }
    return result_finish(&result);
}

/*
 * Returns the SQL type to declare for a node. Returns NULL for the root, for a node without leaves,
 * and for the repeated nodes that only give a list or map its structure.
 */
static const char *declarable_type(const SchemaNode *node, const char *file, Scratch *memory) {
    if (!node->parent || node->leaf_count == 0)
        return NULL;
    int parent_kind = node->parent->meaning.kind;
    if (!node_is_leaf(node) && node->repetition == REPETITION_REPEATED &&
        (parent_kind == LOGICAL_LIST || parent_kind == LOGICAL_MAP))
        return NULL;
    Shape shape = shape_of(node, memory, place_of_file(file));
    return sql_type_name(inferred_type(&shape, false));
}

SQL_FUNCTION(parquet_schema);
Datum parquet_schema(PG_FUNCTION_ARGS) {
    FunctionResult result = result_start(fcinfo);
    if (!result.path)
        return result_finish(&result);
    const Schema *schema = &footer_of(&result, (ColumnChoice){0})->schema;
    Scratch memory = scratch_in(result.arena);
    for (const SchemaNode *node = schema->nodes; node < schema->nodes + schema->node_count;
         node++) {
        scratch_reset(&memory);
        add_path(&result, node);
        add_name(&result, physical_type_name, node->physical);
        result_add_text(&result, node->stated ? printable_text(bytes_of_string(
                                                    logical_type_describe(node->stated, &memory)))
                                              : NULL);
        add_name(&result, converted_type_name, node->converted);
        add_name(&result, repetition_name, node->repetition);
        result_add_text(&result, declarable_type(node, result.path, &memory));
    }
    return result_finish(&result);
}

SQL_FUNCTION(parquet_row_groups);
Datum parquet_row_groups(PG_FUNCTION_ARGS) {
    FunctionResult result = result_start(fcinfo);
    if (!result.path)
        return result_finish(&result);
    const Footer *footer = footer_of(&result, (ColumnChoice){0});
    for (int i = 0; i < footer->row_group_count; i++) {
        const RowGroup *row_group = &footer->row_groups[i];
        result_add(&result, Int32GetDatum(i));
        result_add(&result, Int64GetDatum(row_group->row_count));
        result_add(&result, Int64GetDatum(row_group->uncompressed_size));
        result_add_optional(&result, row_group->compressed_size);
        result_add_optional(&result, row_group->file_offset);
    }
    return result_finish(&result);
}

typedef struct ChunkChoice {
    const char *file;
    ArrayType *names; /* NULL for all columns */
    Want want;
    uint8_t *chosen; /* for each leaf */
    Arena *arena;
} ChunkChoice;

static void choose_chunks(void *context, Schema *schema, uint8_t *wants) {
    ChunkChoice *choice = context;
    Datum *names = NULL;
    bool *nulls = NULL;
    int count = 0;
    choice->chosen = ARENA_NEW(choice->arena, uint8_t, schema->leaf_count);
    if (choice->names)
        deconstruct_array(choice->names, TEXTOID, -1, false, TYPALIGN_INT, &names, &nulls, &count);
    else
        want_column(choice->chosen, schema->nodes, choice->want);
    for (int i = 0; i < count; i++) {
        const SchemaNode *node =
            nulls[i] ? NULL
                     : schema_find_child(schema, schema->nodes,
                                         text_as_utf8(TextDatumGetCString(names[i])),
                                         place_of_file(choice->file));
        if (node)
            want_column(choice->chosen, node, choice->want);
    }
    for (int leaf = 0; leaf < schema->leaf_count; leaf++)
        wants[leaf] = Max(wants[leaf], choice->chosen[leaf]);
}

static void add_exactness(FunctionResult *result, int8_t is_exact) {
    result_add_optional(result, (OptionalInt){is_exact, is_exact != ABSENT});
}

static void add_statistics(FunctionResult *result, const StatedStatistics *stated) {
    if (!stated)
        stated = &NO_STATISTICS;
    result_add_bytes(result, stated->min);
    result_add_bytes(result, stated->max);
    result_add_bytes(result, stated->legacy_min);
    result_add_bytes(result, stated->legacy_max);
    result_add_optional(result, stated->null_count);
    result_add_optional(result, stated->distinct_count);
    add_exactness(result, stated->min_is_exact);
    add_exactness(result, stated->max_is_exact);
}

static void add_chunk(FunctionResult *result, int row_group, const SchemaNode *leaf,
                      const ColumnChunk *chunk, bool with_statistics) {
    Datum encodings[MAX_LISTED_ENCODINGS];
    /* Without its key, an encrypted column's metadata may be unknown. It is then shown as NULL. */
    bool is_described = !chunk->is_locked || chunk->encoding_count > 0;
    for (int i = 0; i < chunk->encoding_count; i++)
        encodings[i] = CStringGetTextDatum(encoding_name(chunk->encodings[i]));

    result_add(result, Int32GetDatum(row_group));
    add_path(result, leaf);
    add_name(result, physical_type_name, leaf->physical);
    result_add(result, BoolGetDatum(leaf->stated != NULL));
    add_name(result, converted_type_name, leaf->converted);
    result_add(result, BoolGetDatum(node_is_flat(leaf)));
    result_add_text(result, leaf->order == ORDER_ABSENT ? NULL : column_order_name(leaf->order));
    result_add_text(result, is_described ? codec_name(chunk->codec) : NULL);
    add_texts(result, encodings, chunk->encoding_count);
    result_add_optional(result, (OptionalInt){chunk->value_count, is_described});
    result_add_optional(result, (OptionalInt){chunk->uncompressed_size, is_described});
    result_add_optional(result, (OptionalInt){chunk->compressed_size, is_described});
    result_add_optional(result, (OptionalInt){chunk->data_page_offset, is_described});
    result_add_optional(result, chunk->dictionary_page_offset);
    add_statistics(result, with_statistics && !chunk->is_locked ? chunk->statistics : NULL);
}

SQL_FUNCTION(parquet_column_chunks);
Datum parquet_column_chunks(PG_FUNCTION_ARGS) {
    FunctionResult result = result_start(fcinfo);
    if (!result.path)
        return result_finish(&result);
    bool with_statistics = PG_ARGISNULL(2) || PG_GETARG_BOOL(2);
    ChunkChoice choice = {result.path, PG_ARGISNULL(1) ? NULL : PG_GETARG_ARRAYTYPE_P(1),
                          with_statistics ? WANT_STATISTICS : WANT_CHUNKS, NULL, result.arena};
    const Footer *footer = footer_of(&result, (ColumnChoice){choose_chunks, &choice});
    for (int row_group = 0; row_group < footer->row_group_count; row_group++)
        for (int leaf = 0; leaf < footer->schema.leaf_count; leaf++)
            if (choice.chosen[leaf])
                add_chunk(&result, row_group, footer->schema.leaves[leaf],
                          footer_chunk(footer, row_group, leaf), with_statistics);
    return result_finish(&result);
}
