#include "pg/write/row_encoder.h"

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/array.h"
#include "utils/date.h"
#include "utils/lsyscache.h"
#include "utils/timestamp.h"
#include "utils/typcache.h"
#include "utils/uuid.h"

#include "base/calendar.h"
#include "pg/host/host.h"
#include "pg/values/types.h"
#include "pg/write/portable_text.h"

/* What an entry is taken to cost, beside the bytes of a string. */
#define ENTRY_BYTES 8

typedef enum Method {
    AS_BOOLEAN,
    AS_INT16,
    AS_32_BITS,
    AS_64_BITS,
    AS_DATE,
    AS_TIMESTAMP,
    AS_UUID,
    AS_BINARY,
    AS_STRING,
    AS_OUTPUT_TEXT,
    AS_NUMERIC,
    AS_LIST,
    AS_STRUCT
} Method;

static const struct {
    Oid type;
    Method method;
    StoredType stored;
} SCALARS[] = {
    {BOOLOID, AS_BOOLEAN, {PHYSICAL_BOOLEAN}},
    {INT2OID, AS_INT16, {PHYSICAL_INT32, {LOGICAL_INTEGER, .bit_width = 16, .is_signed = true}}},
    {INT4OID, AS_32_BITS, {PHYSICAL_INT32}},
    {INT8OID, AS_64_BITS, {PHYSICAL_INT64}},
    {FLOAT4OID, AS_32_BITS, {PHYSICAL_FLOAT}},
    {FLOAT8OID, AS_64_BITS, {PHYSICAL_DOUBLE}},
    {DATEOID, AS_DATE, {PHYSICAL_INT32, {LOGICAL_DATE}}},
    {TIMEOID, AS_64_BITS, {PHYSICAL_INT64, {LOGICAL_TIME, UNIT_MICROS}}},
    {TIMESTAMPOID, AS_TIMESTAMP, {PHYSICAL_INT64, {LOGICAL_TIMESTAMP, UNIT_MICROS}}},
    {TIMESTAMPTZOID,
     AS_TIMESTAMP,
     {PHYSICAL_INT64, {LOGICAL_TIMESTAMP, UNIT_MICROS, .is_utc = true}}},
    {UUIDOID, AS_UUID, {PHYSICAL_FIXED_BYTES, {LOGICAL_UUID}, UUID_LEN}},
    {BYTEAOID, AS_BINARY, {PHYSICAL_BYTE_ARRAY}},
    {TEXTOID, AS_STRING, {PHYSICAL_BYTE_ARRAY, {LOGICAL_STRING}}},
    {VARCHAROID, AS_STRING, {PHYSICAL_BYTE_ARRAY, {LOGICAL_STRING}}},
    {BPCHAROID, AS_STRING, {PHYSICAL_BYTE_ARRAY, {LOGICAL_STRING}}},
    {JSONOID, AS_STRING, {PHYSICAL_BYTE_ARRAY, {LOGICAL_JSON}}},
    {JSONBOID, AS_OUTPUT_TEXT, {PHYSICAL_BYTE_ARRAY, {LOGICAL_JSON}}},
    {NUMERICOID, AS_NUMERIC},
    {InvalidOid, AS_OUTPUT_TEXT, {PHYSICAL_BYTE_ARRAY, {LOGICAL_STRING}}}};

/* Encodes a column, a composite's attribute, or an array's elements. */
typedef struct Encoder {
    Method method;
    int attribute; /* from 0, in its row or composite */
    int first_leaf, leaf_count;
    uint8_t null_level; /* the definition level of a NULL here */
    uint8_t list_depth; /* how many lists lie above */
    bool needs_measuring;
    struct Encoder *children;
    int child_count;

    Bytes name;
    StoredType stored;
    FmgrInfo output;
    NumericEncoding numeric;
    TupleDesc descriptor;    /* of a composite */
    TypeCacheEntry *element; /* of an array */
} Encoder;

struct RowEncoder {
    Encoder row;
    NumericAs numeric_as;
    bool converts_text;
    ColumnWriter *columns; /* of the row that is being written */
    size_t row_bytes;
};

static void prepare(RowEncoder *root, Encoder *encoder, SqlType type, const char *name);

static void require_distinct_names(const Encoder *parent) {
    for (const Encoder *a = parent->children; a < parent->children + parent->child_count; a++)
        for (const Encoder *b = parent->children; b < a; b++)
            if (bytes_equal(a->name, b->name))
                ereport(ERROR, errcode(ERRCODE_DUPLICATE_COLUMN),
                        errmsg("cannot write two columns named \"%s\"", printable_text(a->name)),
                        errhint("Give each a name of its own, with AS."));
}

static void prepare_attributes(RowEncoder *root, Encoder *parent, TupleDesc descriptor,
                               const char **names) {
    parent->method = AS_STRUCT;
    parent->descriptor = descriptor;
    parent->children = palloc0(descriptor->natts * sizeof(Encoder));
    for (int i = 0; i < descriptor->natts; i++) {
        Form_pg_attribute attribute = TupleDescAttr(descriptor, i);
        if (attribute->attisdropped || (names && !names[i]))
            continue;
        Encoder *child = &parent->children[parent->child_count++];
        child->attribute = i;
        prepare(root, child, (SqlType){attribute->atttypid, attribute->atttypmod},
                names ? names[i] : NameStr(attribute->attname));
        parent->needs_measuring |= child->needs_measuring;
    }
    require_distinct_names(parent);
    if (parent->child_count == 0)
        ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
                names ? errmsg("cannot write a Parquet file without columns")
                      : errmsg("cannot write \"%s\", whose type has no attributes",
                               printable_text(parent->name)));
}

static void prepare(RowEncoder *root, Encoder *encoder, SqlType type, const char *name) {
    check_stack_depth();
    type = sql_type_base(type);
    encoder->name = text_as_utf8(pstrdup(name));
    Oid element = get_element_type(type.id);
    if (type.id == RECORDOID && type.typmod < 0)
        ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
                errmsg("cannot write \"%s\", whose type is an anonymous record", name),
                errhint("Cast it to a composite type, or use to_jsonb()."));
    if (type_is_rowtype(type.id)) {
        prepare_attributes(root, encoder, lookup_rowtype_tupdesc_copy(type.id, type.typmod), NULL);
    } else if (OidIsValid(element) && get_array_type(element) == type.id) {
        encoder->method = AS_LIST;
        encoder->element = lookup_type_cache(element, 0);
        encoder->children = palloc0(sizeof(Encoder));
        encoder->child_count = 1;
        prepare(root, encoder->children, (SqlType){element, type.typmod}, name);
        encoder->needs_measuring = encoder->children->needs_measuring;
    } else {
        int i = 0;
        while (OidIsValid(SCALARS[i].type) && SCALARS[i].type != type.id)
            i++;
        encoder->method = SCALARS[i].method;
        encoder->stored = SCALARS[i].stored;
        encoder->output = output_function_of(type.id);
        if (encoder->method == AS_NUMERIC) {
            encoder->numeric = numeric_encoding_for(type.typmod, root->numeric_as);
            encoder->needs_measuring = numeric_needs_measuring(&encoder->numeric);
        }
    }
}

RowEncoder *row_encoder_create(TupleDesc descriptor, const char **names, NumericAs numeric_as) {
    RowEncoder *root = palloc(sizeof *root);
    *root =
        (RowEncoder){.numeric_as = numeric_as, .converts_text = GetDatabaseEncoding() != PG_UTF8};
    prepare_attributes(root, &root->row, descriptor, names);
    return root;
}

/* The attributes of a composite, or the elements of an array. */
typedef struct Parts {
    Datum *values;
    bool *nulls;
    int count;
} Parts;

static Parts parts_of(const Encoder *encoder, Datum value) {
    Parts parts;
    if (encoder->method == AS_STRUCT) {
        HeapTupleHeader header = DatumGetHeapTupleHeader(value);
        int count = encoder->descriptor->natts;
        parts = (Parts){palloc(count * sizeof(Datum)), palloc(count), count};
        heap_deform_tuple(&(HeapTupleData){HeapTupleHeaderGetDatumLength(header), .t_data = header},
                          encoder->descriptor, parts.values, parts.nulls);
        return parts;
    }
    ArrayType *array = DatumGetArrayTypeP(value);
    const TypeCacheEntry *type = encoder->element;
    if (ARR_NDIM(array) > 1 || (ARR_NDIM(array) == 1 && ARR_LBOUND(array)[0] != 1))
        ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
                errmsg("cannot write an array in \"%s\" that %s", printable_text(encoder->name),
                       ARR_NDIM(array) > 1 ? "has several dimensions" : "does not start at 1"),
                errhint("Cast the column to text."));
    deconstruct_array(array, type->type_id, type->typlen, type->typbyval, type->typalign,
                      &parts.values, &parts.nulls, &parts.count);
    return parts;
}

static void measure_parts(Encoder *parent, Parts parts) {
    bool is_list = parent->method == AS_LIST;
    for (int i = 0; i < (is_list ? parts.count : parent->child_count); i++) {
        Encoder *child = &parent->children[is_list ? 0 : i];
        int at = is_list ? i : child->attribute;
        if (!child->needs_measuring || parts.nulls[at])
            continue;
        if (child->method == AS_NUMERIC)
            numeric_measure(&child->numeric, parts.values[at]);
        else
            measure_parts(child, parts_of(child, parts.values[at]));
    }
}

bool row_encoder_needs_measuring(const RowEncoder *encoder) {
    return encoder->row.needs_measuring;
}

void row_encoder_measure(RowEncoder *encoder, const TupleTableSlot *row) {
    measure_parts(&encoder->row, (Parts){row->tts_values, row->tts_isnull});
}

static void add_to_schema(Encoder *encoder, Bytes name, int null_level, int list_depth,
                          NewSchema *schema) {
    encoder->first_leaf = schema->leaf_count;
    encoder->null_level = (uint8_t)null_level;
    encoder->list_depth = (uint8_t)list_depth;
    if (encoder->method == AS_NUMERIC) {
        encoder->stored = numeric_settle(&encoder->numeric);
        encoder->method = encoder->numeric.as.kind == NUMERIC_AS_TEXT ? AS_OUTPUT_TEXT : AS_NUMERIC;
    }
    if (encoder->method == AS_LIST) {
        new_schema_open_list(schema, name);
        add_to_schema(encoder->children, bytes_of_string(LIST_ELEMENT_NAME), null_level + 2,
                      list_depth + 1, schema);
        new_schema_close(schema);
    } else if (encoder->method == AS_STRUCT) {
        new_schema_open_struct(schema, name);
        for (int i = 0; i < encoder->child_count; i++)
            add_to_schema(&encoder->children[i], encoder->children[i].name, null_level + 1,
                          list_depth, schema);
        new_schema_close(schema);
    } else {
        new_schema_add_leaf(schema, name, encoder->stored);
    }
    encoder->leaf_count = schema->leaf_count - encoder->first_leaf;
}

Schema row_encoder_schema(RowEncoder *encoder) {
    NewSchema schema = new_schema_in(arena_of(CurrentMemoryContext));
    for (int i = 0; i < encoder->row.child_count; i++)
        add_to_schema(&encoder->row.children[i], encoder->row.children[i].name, 0, 0, &schema);
    return new_schema_finish(&schema);
}

ALWAYS_INLINE void add_nulls(RowEncoder *root, const Encoder *encoder, uint8_t repetition,
                             uint8_t definition) {
    for (int i = 0; i < encoder->leaf_count; i++)
        column_add_null(&root->columns[encoder->first_leaf + i], repetition, definition);
}

ALWAYS_INLINE void add_bytes(RowEncoder *root, ColumnWriter *column, uint8_t repetition,
                             const char *data, size_t size, bool is_text) {
    const char *converted =
        is_text && root->converts_text ? pg_server_to_any(data, (int)size, PG_UTF8) : data;
    Bytes bytes = {(const uint8_t *)converted, converted == data ? size : strlen(converted)};
    column_add_bytes(column, repetition, bytes);
    root->row_bytes += bytes.size;
}

/* The infinities are the greatest integer and its negative, as DuckDB has them. */
static int32 stored_date(DateADT date) {
    if (DATE_NOT_FINITE(date))
        return DATE_IS_NOEND(date) ? INT32_MAX : -INT32_MAX;
    return date + (int32)DAYS_FROM_1970_TO_2000;
}

static int64 stored_timestamp(Timestamp time, const ColumnWriter *column) {
    if (TIMESTAMP_NOT_FINITE(time))
        return TIMESTAMP_IS_NOEND(time) ? INT64_MAX : -INT64_MAX;
    if (time >= INT64_MAX - MICROS_FROM_1970_TO_2000)
        ereport(ERROR, errcode(ERRCODE_DATETIME_VALUE_OUT_OF_RANGE),
                errmsg("cannot write a timestamp after 294247-01-10 in %s",
                       describe_place(column->place)),
                errhint("Cast the column to text."));
    return time + MICROS_FROM_1970_TO_2000;
}

static void add_nested(RowEncoder *root, Encoder *encoder, Datum value, uint8_t repetition);

ALWAYS_INLINE void add_value(RowEncoder *root, Encoder *encoder, Datum value, bool is_null,
                             uint8_t repetition) {
    ColumnWriter *column = &root->columns[encoder->first_leaf];
    if (is_null) {
        add_nulls(root, encoder, repetition, encoder->null_level);
        return;
    }
    switch (encoder->method) {
    case AS_BOOLEAN:
        column_add_fixed(column, repetition, &(uint8_t){DatumGetBool(value)}, 1);
        break;
    case AS_INT16:
        column_add_fixed(column, repetition, &(int32){DatumGetInt16(value)}, 4);
        break;
    case AS_32_BITS:
        column_add_fixed(column, repetition, &(int32){DatumGetInt32(value)}, 4);
        break;
    case AS_64_BITS:
        column_add_fixed(column, repetition, &(int64){DatumGetInt64(value)}, 8);
        break;
    case AS_DATE:
        column_add_fixed(column, repetition, &(int32){stored_date(DatumGetDateADT(value))}, 4);
        break;
    case AS_TIMESTAMP:
        column_add_fixed(column, repetition,
                         &(int64){stored_timestamp(DatumGetTimestamp(value), column)}, 8);
        break;
    case AS_UUID:
        column_add_fixed(column, repetition, DatumGetPointer(value), UUID_LEN);
        break;
    case AS_BINARY:
    case AS_STRING: {
        struct varlena *stored = (struct varlena *)DatumGetPointer(value);
        if (VARATT_IS_COMPRESSED(stored) || VARATT_IS_EXTERNAL(stored))
            stored = pg_detoast_datum_packed(stored);
        add_bytes(root, column, repetition, VARDATA_ANY(stored), VARSIZE_ANY_EXHDR(stored),
                  encoder->method == AS_STRING);
        break;
    }
    case AS_OUTPUT_TEXT: {
        const char *text = portable_text(&encoder->output, value);
        add_bytes(root, column, repetition, text, strlen(text), true);
        break;
    }
    case AS_NUMERIC:
        numeric_encode(&encoder->numeric, value, column, repetition);
        break;
    default:
        add_nested(root, encoder, value, repetition);
    }
}

ALWAYS_INLINE void add_attributes(RowEncoder *root, Encoder *parent, Parts parts,
                                  uint8_t repetition) {
    for (Encoder *child = parent->children; child < parent->children + parent->child_count; child++)
        add_value(root, child, parts.values[child->attribute], parts.nulls[child->attribute],
                  repetition);
}

static void add_nested(RowEncoder *root, Encoder *encoder, Datum value, uint8_t repetition) {
    Parts parts = parts_of(encoder, value);
    if (encoder->method == AS_STRUCT) {
        add_attributes(root, encoder, parts, repetition);
        return;
    }
    root->row_bytes += ENTRY_BYTES * (size_t)parts.count * (size_t)encoder->leaf_count;
    if (parts.count == 0)
        add_nulls(root, encoder, repetition, encoder->null_level + 1);
    for (int i = 0; i < parts.count; i++)
        add_value(root, encoder->children, parts.values[i], parts.nulls[i],
                  i == 0 ? repetition : encoder->list_depth + 1);
}

size_t row_encoder_write(RowEncoder *encoder, const TupleTableSlot *row, FileWriter *file) {
    encoder->columns = file->columns;
    encoder->row_bytes = ENTRY_BYTES * (size_t)file->recipe->schema.leaf_count;
    add_attributes(encoder, &encoder->row, (Parts){row->tts_values, row->tts_isnull}, 0);
    file_writer_end_row(file);
    return encoder->row_bytes;
}
