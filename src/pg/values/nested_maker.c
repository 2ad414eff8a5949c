#include "pg/values/nested_maker.h"

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "parser/parse_coerce.h"
#include "utils/array.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "pg/host/host.h"
#include "pg/values/nested_json.h"

/* PART_UNUSED is a field that the declared type lacks, or a leaf that is always NULL. */
typedef enum PartKind {
    PART_LEAF,
    PART_ARRAY,
    PART_ROW,
    PART_JSON,
    PART_ENTRY,
    PART_UNUSED
} PartKind;

/* Says how to make the Datum of one node of the column's shape. */
typedef struct PartMaker {
    PartKind kind;
    const Shape *shape;
    SqlCast *cast; /* from what is built to the declared type */
    bool has_constraints;
    struct PartMaker *children; /* an array's element; or one for each field of the shape */
    int attribute;              /* of a field: its index in the row */

    TupleDesc row_type;
    NullableDatum *defaults; /* for each attribute of the row; NULL if none has one */
    /* These describe the elements of a PART_ARRAY. */
    Oid element_type;
    int16 element_length;
    bool element_by_value;
    char element_alignment;
} PartMaker;

typedef struct PartBinder {
    NestedColumn *column;
    const BindContext *context;
    Place place;
} PartBinder;

void report_unreadable_as(const Shape *shape, SqlType declared, Place place) {
    char category = TypeCategory(declared.id);
    bool may_need_unit = shape->kind == SHAPE_SCALAR &&
                         type_is_integer(natural_type(shape->node)) &&
                         (category == TYPCATEGORY_DATETIME || category == TYPCATEGORY_TIMESPAN);
    ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
            errmsg("cannot read type %s from %s", sql_type_name(declared), describe_place(place)),
            errdetail("The file has %s.", describe_shape(shape)),
            errhint("Declare it as %s, or as a type to which that can be cast.%s",
                    sql_type_name(inferred_type(shape, false)),
                    may_need_unit
                        ? " If it counts days or a smaller unit, set the column option unit."
                        : ""));
}

static bool bind_part(const PartBinder *binder, PartMaker *part, Shape *shape, SqlType declared);

static bool bind_array(const PartBinder *binder, PartMaker *part, Shape *shape, SqlType array) {
    part->kind = PART_ARRAY;
    part->element_type = get_element_type(array.id);
    get_typlenbyvalalign(part->element_type, &part->element_length, &part->element_by_value,
                         &part->element_alignment);
    part->children = SCRATCH_ARRAY(binder->context->memory, PartMaker, 1);
    return bind_part(binder, part->children, shape->children,
                     (SqlType){part->element_type, array.typmod});
}

/* Returns the index of the field with this name, exactly or else ignoring case; or ABSENT. */
static int find_field(const PartBinder *binder, const Shape *shape, Bytes name) {
    int matches;
    const Shape *found = shape_find_field(shape, name, &matches);
    if (matches > 1)
        host_fail(FAIL_AMBIGUOUS, binder->place, "field name \"%s\" matches several fields",
                  (const char *)name.data);
    return found ? (int)(found - shape->children) : ABSENT;
}

static void bind_default(const PartBinder *binder, PartMaker *part, int attribute, SqlType declared,
                         const AbsentField *absent) {
    Scratch *memory = binder->context->memory;
    SqlType base = sql_type_base(declared);
    require_scalar_default(absent->field);
    LeafMaker maker =
        leaf_maker_for(binder->context, absent->field, declared, base, value_type_of(base));
    if (!maker.cast->exists)
        report_unreadable_as(&(Shape){SHAPE_SCALAR, absent->field}, declared, binder->place);
    if (!part->defaults) {
        part->defaults = SCRATCH_ARRAY(memory, NullableDatum, part->row_type->natts);
        for (int i = 0; i < part->row_type->natts; i++)
            part->defaults[i] = (NullableDatum){.isnull = true};
    }
    part->defaults[attribute] = leaf_maker_make_plain(&maker, absent->value, memory);
}

/* Attributes that the struct lacks are NULL or their defaults, and fields that the type lacks are
 * passed over. */
static void bind_row(const PartBinder *binder, PartMaker *part, Shape *shape, Oid row_type) {
    part->kind = PART_ROW;
    part->row_type = lookup_rowtype_tupdesc_copy(row_type, -1);
    part->children = SCRATCH_ARRAY(binder->context->memory, PartMaker, shape->child_count);
    for (int i = 0; i < shape->child_count; i++)
        part->children[i] = (PartMaker){PART_UNUSED, &shape->children[i]};

    for (int i = 0; i < part->row_type->natts; i++) {
        Form_pg_attribute attribute = TupleDescAttr(part->row_type, i);
        SqlType declared = {attribute->atttypid, attribute->atttypmod};
        if (attribute->attisdropped)
            continue;
        Bytes name = text_as_utf8(NameStr(attribute->attname));
        int field = find_field(binder, shape, name);
        const AbsentField *absent = field == ABSENT ? shape_absent_field(shape, name) : NULL;
        if (absent && absent->value.data)
            bind_default(binder, part, i, declared, absent);
        if (field == ABSENT)
            continue;
        Place place = {binder->place.file, ABSENT,
                       schema_dotted_name(shape->children[field].node, binder->context->memory)};
        if (part->children[field].kind != PART_UNUSED)
            host_fail(FAIL_AMBIGUOUS, place, "several attributes match one field");
        if (!bind_part(binder, &part->children[field], &shape->children[field], declared))
            report_unreadable_as(&shape->children[field], declared, place);
        part->children[field].attribute = i;
    }
}

/* Fills in `part` and those below it. Returns false if the shape cannot be read as `declared`. */
static bool bind_part(const PartBinder *binder, PartMaker *part, Shape *shape, SqlType declared) {
    SqlType base = sql_type_base(declared), built = base;
    *part = (PartMaker){PART_LEAF, shape, .has_constraints = type_has_constraints(declared.id)};
    if (shape->kind == SHAPE_SCALAR && shape->node->meaning.kind == LOGICAL_ALWAYS_NULL) {
        part->kind = PART_UNUSED;
        return true;
    }
    if (shape->kind == SHAPE_SCALAR) {
        bool is_readable = nested_use_leaf(binder->column, binder->context, shape, declared);
        part->cast = nested_leaf(binder->column, shape)->maker.cast;
        return is_readable;
    }

    if (shape->kind == SHAPE_ENTRY) {
        part->kind = PART_ENTRY;
        part->children = SCRATCH_ARRAY(binder->context->memory, PartMaker, 1);
        if (!bind_part(binder, part->children, &shape->children[1], declared))
            report_unreadable_as(&shape->children[1], declared, binder->place);
        part->cast = part->children->cast;
        return true;
    }

    bool wants_json = base.id == JSONBOID || base.id == JSONOID;
    if (shape->kind == SHAPE_LIST && !wants_json && !type_is_array(base.id))
        built = inferred_type(shape, binder->context->text.binary_as_text);
    if (shape->kind == SHAPE_LIST && type_is_array(built.id)) {
        if (!bind_array(binder, part, shape, built))
            return false;
    } else if (shape->kind == SHAPE_STRUCT && get_typtype(base.id) == TYPTYPE_COMPOSITE) {
        bind_row(binder, part, shape, base.id);
    } else {
        /* jsonb casts to numbers and booleans, but only a variant can hold one. */
        char category = TypeCategory(base.id);
        if (shape->kind != SHAPE_VARIANT &&
            (category == TYPCATEGORY_NUMERIC || category == TYPCATEGORY_BOOLEAN))
            return false;
        part->kind = PART_JSON;
        built = (SqlType){JSONBOID, -1};
        nested_json_bind(binder->column, binder->context, shape);
    }
    part->cast = sql_cast_find(binder->context->casts, built, declared);
    return part->cast->exists;
}

NestedMaker *nested_maker_for(const BindContext *context, Shape shape, SqlType declared,
                              Place place) {
    NestedMaker *maker = SCRATCH_ARRAY(context->memory, NestedMaker, 1);
    *maker = (NestedMaker){
        {shape, scratch_alloc_zeroed(context->memory, shape.leaf_count * sizeof(NestedLeaf)),
         context->text},
        SCRATCH_ARRAY(context->memory, PartMaker, 1)};
    if (!bind_part(&(PartBinder){&maker->column, context, place}, maker->top, &maker->column.shape,
                   declared))
        report_unreadable_as(&shape, declared, place);
    maker->keeps_nulls =
        maker->top->kind != PART_ENTRY && maker->top->cast && maker->top->cast->keeps_nulls;
    return maker;
}

static Datum take_part(NestedColumn *column, const PartMaker *part, bool *is_null);

/* Copies a run of numbers straight into an array. */
static ArrayType *pack_numbers(const PartMaker *part, ValueType type, const int64_t *numbers,
                               uint32_t count, Scratch *memory) {
    size_t header = ARR_OVERHEAD_NONULLS(1), size = header + (size_t)count * part->element_length;
    ArrayType *array = memset(scratch_alloc(memory, size), 0, header);
    SET_VARSIZE(array, size);
    array->ndim = 1;
    array->elemtype = part->element_type;
    ARR_DIMS(array)[0] = (int)count;
    ARR_LBOUND(array)[0] = 1;

    void *restrict data = ARR_DATA_PTR(array);
    if (type.id == TYPE_FLOAT4)
        for (uint32_t i = 0; i < count; i++)
            ((float4 *)data)[i] = (float4)load_double(numbers + i);
    else if (part->element_length == 8)
        memcpy(data, numbers, count * sizeof *numbers);
    else if (part->element_length == 4)
        for (uint32_t i = 0; i < count; i++)
            ((int32 *)data)[i] = (int32)numbers[i];
    else
        for (uint32_t i = 0; i < count; i++)
            memcpy((char *)data + (size_t)i * part->element_length, numbers + i,
                   part->element_length);
    return array;
}

/*
 * This is the fast path for a list that has been entered: it copies all the elements at once. It
 * returns NULL, having consumed nothing, unless they are by-value, none is NULL, and a kernel has
 * already cast them all.
 */
static ArrayType *take_plain_numbers(NestedColumn *column, const PartMaker *part) {
    if (part->children->kind != PART_LEAF || !part->element_by_value)
        return NULL;
    const NestedLeaf *leaf = nested_leaf(column, part->children->shape);
    uint32_t first;
    if (!leaf->maker.has_cast_kernel || leaf->maker.has_constraints || leaf->values.typed.flags)
        return NULL;
    uint32_t count = assembly_take_scalars(column->assembly, part->shape, &first);
    return count ? pack_numbers(part, leaf->maker.type,
                                (const int64_t *)leaf->values.typed.values + first, count,
                                column->memory)
                 : NULL;
}

static ArrayType *take_array(NestedColumn *column, const PartMaker *part) {
    if (!assembly_enter(column->assembly, part->shape))
        return construct_empty_array(part->element_type);
    ArrayType *numbers = take_plain_numbers(column, part);
    if (numbers)
        return numbers;

    ByteBuffer values = buffer_in(arena_of(CurrentMemoryContext)), nulls = values;
    do {
        bool is_null;
        Datum value = take_part(column, part->children, &is_null);
        *BUFFER_PUSH(&values, Datum) = value;
        *BUFFER_PUSH(&nulls, bool) = is_null;
        CHECK_FOR_INTERRUPTS();
    } while (assembly_continues(column->assembly, part->shape));
    return construct_md_array(BUFFER_ITEMS(&values, Datum), BUFFER_ITEMS(&nulls, bool), 1,
                              (int[]){(int)BUFFER_COUNT(&nulls, bool)}, (int[]){1},
                              part->element_type, part->element_length, part->element_by_value,
                              part->element_alignment);
}

static Datum take_row(NestedColumn *column, const PartMaker *part) {
    size_t count = (size_t)part->row_type->natts;
    Datum *values = SCRATCH_ARRAY(column->memory, Datum, count);
    bool *nulls = memset(scratch_alloc(column->memory, count), true, count);
    for (size_t i = 0; part->defaults && i < count; i++) {
        values[i] = part->defaults[i].value;
        nulls[i] = part->defaults[i].isnull;
    }
    for (const PartMaker *field = part->children; field < part->children + part->shape->child_count;
         field++) {
        if (field->kind == PART_UNUSED)
            assembly_skip(column->assembly, field->shape);
        else
            values[field->attribute] = take_part(column, field, &nulls[field->attribute]);
    }
    return HeapTupleGetDatum(heap_form_tuple(part->row_type, values, nulls));
}

/* Of equal keys the last counts, as in jsonb. */
static Datum take_entry(NestedColumn *column, const PartMaker *part, bool *is_null) {
    Assembly *assembly = column->assembly;
    const Shape *map = part->shape, *keys = map->children;
    Datum value = 0;
    for (bool more = assembly_enter(assembly, map); more;
         more = assembly_continues(assembly, map)) {
        if (!assembly_take_null(assembly, keys) &&
            pick_key_equals(leaf_form(keys->node), assembly_leaf(assembly, keys)->records,
                            assembly_take_scalar(assembly, keys), map->key))
            value = take_part(column, part->children, is_null);
        else
            assembly_skip(assembly, part->children->shape);
    }
    return *is_null && part->has_constraints && part->cast ? sql_cast_apply(part->cast, 0, is_null)
                                                           : value;
}

static Datum take_part(NestedColumn *column, const PartMaker *part, bool *is_null) {
    Datum value;
    *is_null = true;
    if (part->kind == PART_UNUSED) {
        assembly_skip(column->assembly, part->shape);
        return 0;
    }
    if (assembly_take_null(column->assembly, part->shape))
        return part->has_constraints && part->cast ? sql_cast_apply(part->cast, 0, is_null) : 0;

    if (part->kind == PART_ENTRY)
        return take_entry(column, part, is_null);
    if (part->kind == PART_LEAF) {
        const NestedLeaf *leaf = nested_start_scalar(column, part->shape);
        value = leaf_maker_make(&leaf->maker, &leaf->values, column->current_position, is_null,
                                column->memory);
        nested_end_scalar(column);
        return value;
    }
    if (part->kind == PART_JSON) {
        JsonbValue json = nested_json_take(column, part->shape);
        value = JsonbPGetDatum(JsonbValueToJsonb(&json));
    } else {
        value = part->kind == PART_ARRAY ? PointerGetDatum(take_array(column, part))
                                         : take_row(column, part);
    }
    *is_null = false;
    return sql_cast_apply(part->cast, value, is_null);
}

Datum nested_maker_make(NestedMaker *maker, FileBatch *batch, int column, uint32_t row,
                        bool *is_null, Scratch *memory) {
    nested_start_row(&maker->column, batch, column, row, memory);
    Datum value = take_part(&maker->column, maker->top, is_null);
    assembly_finish_row(maker->column.assembly);
    return value;
}
