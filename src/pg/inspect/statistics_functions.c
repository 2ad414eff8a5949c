/*
 * Implements parquet_statistics() and parquet_integer_statistics(). They show one column's
 * statistics as pruning sees them, which may be less than the footer states.
 */
#include "pg/inspect/function_result.h"

#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/uuid.h"

#include "parquet/encodings/plain.h"
#include "parquet/metadata/page_index.h"
#include "pg/host/host.h"
#include "pg/store/server_store.h"
#include "pg/values/datum.h"
#include "pg/values/types.h"

typedef struct NamedColumn {
    const char *file;
    Bytes name;
    bool (*has_statistics)(const SchemaNode *node);
    const SchemaNode *node;
} NamedColumn;

static void choose_column(void *context, Schema *schema, uint8_t *wants) {
    NamedColumn *column = context;
    column->node = schema_find_column(schema, column->name, place_of_file(column->file));
    if (column->node && column->has_statistics(column->node))
        want_column(wants, column->node, WANT_STATISTICS);
}

/* Opens the file, sets `column->node`, and returns the column's chunk in the first row group. */
static ChunkRef open_column(FunctionCallInfo fcinfo, const FunctionResult *result,
                            NamedColumn *column) {
    Source *source = result_open_file(result);
    column->file = result->path;
    column->name = text_as_utf8(text_to_cstring(PG_GETARG_TEXT_PP(1)));
    const Footer *footer =
        store_read_footer(result->store, source, (ColumnChoice){choose_column, column});
    return (ChunkRef){source, footer, 0, column->node ? column->node->first_leaf : 0};
}

static void add_null_count(FunctionResult *result, const Statistics *statistics) {
    result_add_optional(result,
                        (OptionalInt){statistics->null_count, statistics->null_count != ABSENT});
}

/* Prints a bound. Returns NULL when it is absent, or out of the type's range. */
static const char *text_of_bound(const Conversion *conversion, Bytes bound) {
    Scratch memory = scratch_in(arena_of(CurrentMemoryContext));
    ValueType type = conversion->type;
    Scalar value;
    Oid output;
    bool is_varlena;
    if (!bound.data ||
        !conversion_of_bound(conversion, scratch_copy(&memory, bound), &value, &memory))
        return NULL;
    if (type.id == TYPE_TEXT)
        return printable_text(value.bytes);
    if (type.id == TYPE_UUID && bound.size != UUID_LEN)
        type.id = TYPE_BYTEA;
    getTypeOutputInfo(sql_type_of(type).id, &output, &is_varlena);
    return OidOutputFunctionCall(output, datum_at(type, &(Vector){.values = &value}, 0, &memory));
}

SQL_FUNCTION(parquet_statistics);
Datum parquet_statistics(PG_FUNCTION_ARGS) {
    FunctionResult result = result_start(fcinfo);
    if (!result.path || PG_ARGISNULL(1))
        return result_finish(&result);
    NamedColumn column = {.has_statistics = node_is_scalar};
    ChunkRef chunk = open_column(fcinfo, &result, &column);
    if (!column.node)
        ereport(ERROR, errcode(ERRCODE_UNDEFINED_COLUMN),
                errmsg("column \"%s\" does not exist in %s", printable_text(column.name),
                       describe_place(place_of_file(result.path))));

    bool is_scalar = node_is_scalar(column.node);
    Conversion conversion = is_scalar ? conversion_for(chunk.footer, column.node, TYPE_OPAQUE,
                                                       (TextRules){0}, UNIT_NONE)
                                      : (Conversion){0};
    for (; chunk.row_group < chunk.footer->row_group_count; chunk.row_group++) {
        Statistics statistics = is_scalar ? chunk_statistics(chunk)
                                          : (Statistics){.null_count = ABSENT,
                                                         .unusable_reason = "the column is nested"};
        const char *min = text_of_bound(&conversion, statistics.min),
                   *max = text_of_bound(&conversion, statistics.max);
        result_add(&result, Int32GetDatum(chunk.row_group));
        result_add_text(&result, min);
        result_add_text(&result, max);
        add_null_count(&result, &statistics);
        result_add_text(&result, statistics.unusable_reason || min || max
                                     ? statistics.unusable_reason
                                     : "the bounds do not carry over to the column's type");
    }
    return result_finish(&result);
}

static bool is_plain_integer(const SchemaNode *node) {
    return node_is_flat(node) &&
           (node->physical == PHYSICAL_INT32 || node->physical == PHYSICAL_INT64) &&
           !node->stated && node->converted == ABSENT;
}

static void add_integer_bound(FunctionResult *result, const SchemaNode *leaf, Bytes bound) {
    result_add_optional(result, bound.data ? (OptionalInt){plain_bound(leaf, bound).integer, true}
                                           : (OptionalInt){0});
}

SQL_FUNCTION(parquet_integer_statistics);
Datum parquet_integer_statistics(PG_FUNCTION_ARGS) {
    FunctionResult result = result_start(fcinfo);
    if (!result.path || PG_ARGISNULL(1))
        return result_finish(&result);
    NamedColumn column = {.has_statistics = is_plain_integer};
    ChunkRef chunk = open_column(fcinfo, &result, &column);
    for (; column.node && is_plain_integer(column.node) &&
           chunk.row_group < chunk.footer->row_group_count;
         chunk.row_group++) {
        if (!chunk_of(chunk)->statistics)
            continue;
        Statistics statistics = chunk_statistics(chunk);
        result_add(&result, Int32GetDatum(chunk.row_group));
        add_integer_bound(&result, column.node, statistics.min);
        add_integer_bound(&result, column.node, statistics.max);
        add_null_count(&result, &statistics);
    }
    return result_finish(&result);
}
