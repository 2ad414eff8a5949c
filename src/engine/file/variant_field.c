#include "engine/file/variant_field.h"

#include "base/utf8.h"
#include "engine/batch/batch.h"
#include "engine/kernels/cast.h"
#include "parquet/encodings/variant.h"

typedef enum Outcome { IS_MISSING, IS_FOUND, IS_LEFT_TO_HOST } Outcome;

/* The fields that are found are gathered by their kind, and each kind is converted at once. */
static const struct {
    VariantKind kind;
    TypeId type;
} KINDS[] = {{VARIANT_STRING, TYPE_TEXT},
             {VARIANT_INTEGER, TYPE_INT8},
             {VARIANT_DOUBLE, TYPE_FLOAT8},
             {VARIANT_BOOLEAN, TYPE_BOOL}};

typedef struct Gathered {
    Vector values;
    uint16_t *rows;
    uint32_t count;
} Gathered;

/* Writers sort the names in different orders, so all are tried. Of equal ones the last counts. */
static int64_t child_for(const VariantContext *context, const Variant *parent, JsonStep step) {
    int64_t count = parent->children.count;
    if (parent->kind == VARIANT_ARRAY && step.has_index)
        return step.index < 0 ? step.index + count : step.index < count ? step.index : -1;
    while (parent->kind == VARIANT_OBJECT && step.key.data && count-- > 0)
        if (bytes_equal(variant_field_name(context, parent, (uint32_t)count), step.key))
            return count;
    return -1;
}

static Outcome find_field(const VariantField *field, Bytes metadata, Bytes binary, Place place,
                          Variant *found) {
    VariantContext context = variant_context(metadata, place);
    *found = variant_root(&context, binary);
    for (int i = 0; i < field->step_count; i++) {
        JsonStep step = field->steps[i];
        /* To the SQL operator -> with an integer, a scalar is an array of itself. */
        if (!step.key.data && found->kind != VARIANT_ARRAY && found->kind != VARIANT_OBJECT)
            return IS_LEFT_TO_HOST;
        int64_t child = child_for(&context, found, step);
        if (child < 0)
            return IS_MISSING;
        *found = variant_child(&context, found, (uint32_t)child, i + 1);
    }
    return IS_FOUND;
}

static bool is_plain_text(const VariantField *field, Bytes text) {
    return utf8_all_ascii(&text, 1) || (!field->text.defer_non_ascii && utf8_is_valid(text));
}

/* Returns the flag of a row for which nothing is gathered. */
static uint8_t gather(const VariantField *field, const Variant *found, uint32_t row,
                      Gathered *gathered) {
    if (field->reading == READ_PRESENCE)
        return 0;
    if (found->kind == VARIANT_NULL ||
        (field->reading == READ_VALUE && found->kind >= VARIANT_ARRAY))
        return FLAG_NULL;
    if (found->kind == VARIANT_STRING && !is_plain_text(field, found->scalar.bytes))
        return FLAG_DEFERRED;
    for (int i = 0; i < COUNT_OF(KINDS); i++) {
        if (KINDS[i].kind != found->kind)
            continue;
        values_set(gathered[i].values.values, type_form(type_of(KINDS[i].type)), gathered[i].count,
                   found->scalar);
        gathered[i].rows[gathered[i].count++] = (uint16_t)row;
    }
    return FLAG_DEFERRED;
}

static void put_gathered(const VariantField *field, const Gathered *gathered, ValueType stored,
                         ValueType type, TimeZone *zone, Vector *result, Scratch *scratch) {
    JsonReading reading = json_reading_for(field->reading, stored, type, zone);
    Vector read;
    if (reading.instead_of_cast.kernel)
        read = function_apply(reading.instead_of_cast, type, &(Operand){stored, gathered->values},
                              1, gathered->count, scratch);
    else if (reading.has_cast_kernel)
        read = cast_apply(stored, type, zone, &gathered->values, gathered->count, scratch);
    else
        read = vector_repeat(type_form(type), scalar_placeholder(type_form(type)),
                             reading.is_always_null ? FLAG_NULL : FLAG_DEFERRED, gathered->count,
                             scratch);
    for (uint32_t i = 0; i < gathered->count; i++)
        cell_put(result, type_form(type), gathered->rows[i], cell_at(&read, type, i));
}

static Bytes binary_of(const LeafRecords *records, uint32_t row) {
    uint32_t first = records->first_value[row];
    return records->first_value[row + 1] > first ? BUFFER_ITEMS(&records->values, Bytes)[first]
                                                 : (Bytes){0};
}

Vector variant_field_fill(const VariantField *field, const VariantRows *rows,
                          const Vector *shredded, ValueType type, TimeZone *zone,
                          Scratch *scratch) {
    Vector result = vector_private_copy(shredded, type, rows->count, scratch);
    Gathered gathered[COUNT_OF(KINDS)];
    for (int i = 0; i < COUNT_OF(KINDS); i++)
        gathered[i] = (Gathered){vector_allocate(FORM_WIDE, rows->count, scratch),
                                 SCRATCH_ARRAY(scratch, uint16_t, rows->count)};
    for (uint32_t row = 0; row < rows->count; row++) {
        Bytes binary = binary_of(rows->values, row);
        if (!binary.data)
            continue;
        /* A value that is there in both forms is an error, which the host reports. */
        if (!(result.flags[row] & FLAG_NULL) && field->reading != READ_PRESENCE) {
            result.flags[row] = FLAG_DEFERRED;
            continue;
        }
        Variant found;
        Outcome outcome =
            find_field(field, binary_of(rows->metadata, row), binary, rows->place, &found);
        if (outcome == IS_FOUND && type.is_list)
            outcome = found.kind == VARIANT_ARRAY ? IS_LEFT_TO_HOST : IS_MISSING;
        if (outcome != IS_MISSING)
            result.flags[row] =
                outcome == IS_FOUND ? gather(field, &found, row, gathered) : FLAG_DEFERRED;
    }
    for (int i = 0; i < COUNT_OF(KINDS); i++)
        if (gathered[i].count > 0)
            put_gathered(field, &gathered[i], type_of(KINDS[i].type), type, zone, &result, scratch);
    return result;
}
