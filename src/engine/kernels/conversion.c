#include "engine/kernels/conversion.h"

#include <math.h>

#include "base/calendar.h"
#include "base/json_escapes.h"
#include "base/utf8.h"
#include "engine/kernels/kernel_output.h"
#include "parquet/encodings/plain.h"
#include "parquet/metadata/writer_quirks.h"

#define FIRST_GREGORIAN_DAY (-152384) /* 1582-10-15 */
#define START_OF_1900 (-36524 * MICROS_PER_DAY)
#define UINT64_DIGITS 20

static ValueType natural_integer_type(const LogicalType *meaning) {
    int bits = meaning->bit_width + !meaning->is_signed;
    if (bits > 64)
        return decimal_type(UINT64_DIGITS, 0, false);
    return type_of(bits <= 16 ? TYPE_INT2 : bits <= 32 ? TYPE_INT4 : TYPE_INT8);
}

ValueType natural_type(const SchemaNode *leaf) {
    const LogicalType *meaning = &leaf->meaning;
    switch (meaning->kind) {
    case LOGICAL_STRING:
    case LOGICAL_ENUM:
        return type_of(TYPE_TEXT);
    case LOGICAL_JSON:
        return type_of(TYPE_JSON);
    case LOGICAL_UUID:
        return type_of(TYPE_UUID);
    case LOGICAL_DATE:
        return type_of(TYPE_DATE);
    case LOGICAL_TIME:
        return type_of(TYPE_TIME);
    case LOGICAL_TIMESTAMP:
        return type_of(meaning->is_utc ? TYPE_TIMESTAMPTZ : TYPE_TIMESTAMP);
    case LOGICAL_INTERVAL:
        return type_of(TYPE_INTERVAL);
    case LOGICAL_FLOAT16:
        return type_of(TYPE_FLOAT4);
    case LOGICAL_INTEGER:
        return natural_integer_type(meaning);
    case LOGICAL_DECIMAL:
        if (meaning->precision <= WIDE_DIGITS && meaning->scale >= 0)
            return decimal_type(meaning->precision, meaning->scale, false);
        return (ValueType){TYPE_LONG_DECIMAL, meaning->precision, meaning->scale};
    default:
        break;
    }
    switch (leaf->physical) {
    case PHYSICAL_BOOLEAN:
        return type_of(TYPE_BOOL);
    case PHYSICAL_INT32:
        return type_of(TYPE_INT4);
    case PHYSICAL_INT64:
        return type_of(TYPE_INT8);
    case PHYSICAL_INT96:
        return type_of(TYPE_TIMESTAMP);
    case PHYSICAL_FLOAT:
        return type_of(leaf->is_widened ? TYPE_FLOAT8 : TYPE_FLOAT4);
    case PHYSICAL_DOUBLE:
        return type_of(TYPE_FLOAT8);
    default:
        return type_of(TYPE_BYTEA);
    }
}

ValueType natural_type_with(const SchemaNode *leaf, bool binary_as_text) {
    ValueType type = natural_type(leaf);
    bool is_bare_binary = type.id == TYPE_BYTEA && leaf->meaning.kind == LOGICAL_NONE;
    return binary_as_text && is_bare_binary ? type_of(TYPE_TEXT) : type;
}

/* Returns the type to read a leaf as, which is `natural` unless `wanted` calls for another. */
static TypeId reading_of(const SchemaNode *leaf, TypeId natural, TypeId wanted) {
    bool is_string = natural == TYPE_TEXT || natural == TYPE_JSON || natural == TYPE_BYTEA;
    if (is_string && (wanted == TYPE_TEXT || wanted == TYPE_BYTEA))
        return wanted;
    if (natural == TYPE_BYTEA && wanted == TYPE_UUID && leaf_width(leaf) == 16)
        return wanted;
    if (natural == TYPE_INT2 && wanted != TYPE_INT2 && !leaf_is_unsigned(leaf))
        return TYPE_INT4;
    if (natural == TYPE_TIME && wanted == TYPE_DURATION)
        return wanted;
    if (natural == TYPE_TIMESTAMPTZ && wanted == TYPE_TIMESTAMP)
        return wanted;
    if (type_is_timestamp(type_of(natural)) && wanted == TYPE_INT8)
        return wanted;
    if (leaf->physical == PHYSICAL_INT96 && wanted == TYPE_TIMESTAMPTZ)
        return wanted;
    return natural;
}

static bool is_plain_integer(const SchemaNode *leaf) {
    return (leaf->physical == PHYSICAL_INT32 || leaf->physical == PHYSICAL_INT64) &&
           (leaf->meaning.kind == LOGICAL_NONE || leaf->meaning.kind == LOGICAL_INTEGER);
}

/* Returns the unit in which a plain integer is read as the wanted type, or UNIT_NONE. */
static TimeUnit unit_of_integer(const SchemaNode *leaf, TypeId wanted, TimeUnit given) {
    if (!is_plain_integer(leaf) || wanted < TYPE_DATE || wanted > TYPE_DURATION)
        return UNIT_NONE;
    return wanted == TYPE_DURATION && leaf->duration_unit ? leaf->duration_unit : given;
}

static Conversion conversion_of_count(const SchemaNode *leaf, TypeId wanted, TimeUnit unit) {
    ValueType type = type_of(wanted == TYPE_DATE && unit != UNIT_DAYS ? TYPE_TIMESTAMP : wanted);
    type.is_in_days = wanted == TYPE_DURATION && unit == UNIT_DAYS;
    return (Conversion){leaf, type, .unit = unit};
}

Conversion conversion_for(const Footer *footer, const SchemaNode *leaf, TypeId wanted,
                          TextRules text, TimeUnit unit) {
    unit = unit_of_integer(leaf, wanted, unit);
    if (unit)
        return conversion_of_count(leaf, wanted, unit);

    unit = leaf->meaning.kind == LOGICAL_DATE ? UNIT_DAYS : leaf->meaning.unit;
    bool has_infinities = unit != UNIT_NANOS || (footer->quirks & QUIRK_INFINITE_NANOS);
    Conversion conversion = {leaf, natural_type(leaf), text, unit, has_infinities, footer->quirks};
    const LegacyCalendar *calendar = &footer->calendar;
    conversion.has_julian_dates =
        leaf->physical == PHYSICAL_INT96
            ? calendar->in_int96
            : (conversion.type.id == TYPE_DATE && calendar->in_dates) ||
                  (conversion.type.id == TYPE_TIMESTAMPTZ && calendar->in_timestamps);
    conversion.has_local_history =
        conversion.has_julian_dates && calendar->in_local_zone && conversion.type.id != TYPE_DATE;
    conversion.type.id = reading_of(leaf, conversion.type.id, wanted);
    return conversion;
}

static Vector convert_integers(const Conversion *conversion, const Vector *stored, uint32_t count,
                               Scratch *scratch) {
    const SchemaNode *leaf = conversion->leaf;
    if (!leaf_is_unsigned(leaf) || leaf->meaning.bit_width == 64) {
        KernelOutput output = kernel_output_over(stored, count, scratch);
        if (conversion->type.id == TYPE_INT2)
            kernel_output_require_range(&output, INT16_MIN, INT16_MAX);
        if (leaf_is_unsigned(leaf))
            kernel_output_require_range(&output, 0, INT64_MAX);
        return output.result;
    }
    /* Some writers sign-extend the small unsigned types, so the annotated width decides. */
    KernelOutput output = kernel_output_allocate(FORM_INT, stored->flags, count, scratch);
    int64_t mask = ((int64_t)1 << leaf->meaning.bit_width) - 1, *restrict out =
                                                                    output.result.values;
    for (uint32_t i = 0; i < count; i++)
        out[i] = ((const int64_t *)stored->values)[i] & mask;
    return output.result;
}

/*
 * Reads a big-endian decimal, and returns false if it does not fit 128 bits. The usual case is one
 * or two loads, which may reach into the slack, and a shift that extends the sign.
 */
ALWAYS_INLINE bool read_decimal(Bytes stored, Int128 *value) {
    if (RARELY(stored.size - 1 >= 16))
        return decimal_from_big_endian(stored, value);
    uint64_t high = __builtin_bswap64(load_u64(stored.data));
    if (stored.size <= 8)
        *value = (int64_t)high >> (64 - 8 * stored.size);
    else
        *value = (Int128)((UInt128)high << 64 | __builtin_bswap64(load_u64(stored.data + 8))) >>
                 (128 - 8 * stored.size);
    return true;
}

/* Returns the value that stands in for a decimal that is too long for its form. */
static Int128 lost_decimal(ValueForm form) {
    return form == FORM_INT ? INT64_MIN : INT128_LOWEST;
}

static Vector convert_decimals(const Conversion *conversion, const Vector *stored, uint32_t count,
                               Scratch *scratch) {
    ValueForm form = type_form(conversion->type);
    bool is_binary = leaf_form(conversion->leaf) == FORM_BYTES,
         is_unsigned = leaf_is_unsigned(conversion->leaf);
    Int128 highest = type_highest(conversion->type);
    if (!is_binary && form == FORM_INT) {
        KernelOutput output = kernel_output_over(stored, count, scratch);
        kernel_output_require_range(&output, (int64_t)-highest, (int64_t)highest);
        return output.result;
    }

    KernelOutput output = kernel_output_allocate(form, stored->flags, count, scratch);
    for (uint32_t i = 0; i < count; i++) {
        Int128 value = 0;
        bool fits = true;
        if (is_binary)
            fits = read_decimal(((const Bytes *)stored->values)[i], &value);
        else if (is_unsigned)
            value = ((const uint64_t *)stored->values)[i];
        else
            value = ((const int64_t *)stored->values)[i];
        if (RARELY(!fits || value > highest || value < -highest)) {
            kernel_output_defer(&output, i);
            if (!fits || (form == FORM_INT && value != (int64_t)value))
                value = lost_decimal(form);
        }
        set_exact(output.result.values, form, i, value);
    }
    return output.result;
}

bool conversion_kept_value(const Conversion *conversion, Scalar value) {
    ValueForm form = type_form(conversion->type);
    return conversion->type.id == TYPE_DECIMAL && (leaf_form(conversion->leaf) != FORM_BYTES ||
                                                   exact_at(&value, form, 0) != lost_decimal(form));
}

/* A TYPE_LONG_DECIMAL is held as big-endian bytes, so this converts those stored as integers. */
static Vector convert_long_decimals(const Vector *stored, uint32_t count, Scratch *scratch) {
    KernelOutput output = kernel_output_allocate(FORM_BYTES, stored->flags, count, scratch);
    uint64_t *swapped = SCRATCH_ARRAY(scratch, uint64_t, count);
    for (uint32_t i = 0; i < count; i++) {
        swapped[i] = __builtin_bswap64(((const uint64_t *)stored->values)[i]);
        ((Bytes *)output.result.values)[i] = (Bytes){(const uint8_t *)&swapped[i], sizeof *swapped};
    }
    return output.result;
}

static Vector convert_dates(const Conversion *conversion, const Vector *stored, uint32_t count,
                            Scratch *scratch) {
    KernelOutput output = kernel_output_allocate(FORM_INT, stored->flags, count, scratch);
    const int64_t *in = stored->values;
    int64_t *days = output.result.values;
    kernel_output_scale(&output, in, 1, -DAYS_FROM_1970_TO_2000);
    if (integers_within(days, count, FIRST_GREGORIAN_DAY, END_DAY - 1))
        return output.result;

    for (uint32_t i = 0; i < count; i++) {
        if (conversion->has_julian_dates && days[i] < FIRST_GREGORIAN_DAY)
            days[i] = calendar_relabel_julian(days[i]);
        if (conversion->has_infinities && (in[i] == INT32_MAX || in[i] == -INT32_MAX))
            days[i] = in[i] > 0 ? INT32_MAX : INT32_MIN;
        else if (days[i] < FIRST_DAY || days[i] >= END_DAY)
            kernel_output_defer(&output, i);
    }
    return output.result;
}

/* Returns the microseconds in a unit. The result has no meaning for nanoseconds. */
static int64_t micros_in_unit(TimeUnit unit) {
    if (unit == UNIT_DAYS)
        return MICROS_PER_DAY;
    return unit == UNIT_SECONDS ? MICROS_PER_SECOND : unit == UNIT_MILLIS ? 1000 : 1;
}

bool micros_from_unit(int64_t count, TimeUnit unit, int64_t *micros) {
    if (unit != UNIT_NANOS)
        return !__builtin_mul_overflow(count, micros_in_unit(unit), micros);
    *micros = floor_divide(count, 1000);
    return true;
}

bool timestamp_from_unix(int64_t count, TimeUnit unit, int64_t *micros) {
    return micros_from_unit(count, unit, micros) &&
           !__builtin_sub_overflow(*micros, MICROS_FROM_1970_TO_2000, micros) &&
           micros_in_range(*micros);
}

/* Converts times of day, and durations. */
static Vector convert_times(const Conversion *conversion, const Vector *stored, uint32_t count,
                            Scratch *scratch) {
    KernelOutput output = kernel_output_allocate(FORM_INT, stored->flags, count, scratch);
    const int64_t *in = stored->values;
    int64_t *micros = output.result.values, factor = micros_in_unit(conversion->unit);
    if (conversion->unit != UNIT_NANOS &&
        integers_within(in, count, -INT64_MAX / factor, INT64_MAX / factor)) {
        kernel_output_scale(&output, in, factor, 0);
    } else {
        for (uint32_t i = 0; i < count; i++) {
            if (in[i] == INT64_MIN && (conversion->quirks & QUIRK_NOT_A_TIME))
                kernel_output_flag(&output, i, FLAG_NULL);
            if (!micros_from_unit(in[i], conversion->unit, &micros[i]))
                kernel_output_defer(&output, i);
        }
    }
    if (conversion->type.id == TYPE_TIME)
        kernel_output_require_range(&output, 0, MICROS_PER_DAY);
    return output.result;
}

static void relabel_julian_timestamps(const Conversion *conversion, KernelOutput *output) {
    int64_t *micros = output->result.values;
    if (!conversion->has_julian_dates ||
        integers_within(micros, output->count, START_OF_1900, INT64_MAX))
        return;
    for (uint32_t i = 0; i < output->count; i++) {
        if (micros[i] >= START_OF_1900 || !micros_in_range(micros[i]))
            continue;
        int64_t day = floor_divide(micros[i], MICROS_PER_DAY);
        if (day < FIRST_GREGORIAN_DAY)
            micros[i] += (calendar_relabel_julian(day) - day) * MICROS_PER_DAY;
        if (conversion->has_local_history || !micros_in_range(micros[i]))
            kernel_output_defer(output, i);
    }
}

static Vector convert_timestamps(const Conversion *conversion, const Vector *stored, uint32_t count,
                                 Scratch *scratch) {
    KernelOutput output = kernel_output_allocate(FORM_INT, stored->flags, count, scratch);
    const int64_t *in = stored->values;
    int64_t *micros = output.result.values;
    TimeUnit unit = conversion->unit;
    int64_t factor = micros_in_unit(unit), safe = -FIRST_MICROS / factor;

    if (unit != UNIT_NANOS && integers_within(in, count, -safe / 2, safe)) {
        kernel_output_scale(&output, in, factor, -MICROS_FROM_1970_TO_2000);
    } else {
        for (uint32_t i = 0; i < count; i++) {
            bool fits = timestamp_from_unix(in[i], unit, &micros[i]);
            if (conversion->has_infinities && (in[i] == INT64_MAX || in[i] == -INT64_MAX))
                micros[i] = in[i] > 0 ? INT64_MAX : INT64_MIN;
            else if (in[i] == INT64_MIN && (conversion->quirks & QUIRK_NOT_A_TIME))
                kernel_output_flag(&output, i, FLAG_NULL);
            else if (!fits)
                kernel_output_defer(&output, i);
        }
    }
    relabel_julian_timestamps(conversion, &output);
    return output.result;
}

/*
 * Returns the microseconds since 2000. An INT96 is eight bytes of nanoseconds within the day, and
 * then four of a Julian day number.
 */
ALWAYS_INLINE Int128 micros_of_int96(const uint8_t *bytes) {
    int64_t day = load_i32(bytes + 8);
    Int128 exact =
        (Int128)(day - JULIAN_DAY_OF_2000) * MICROS_PER_DAY + floor_divide(load_i64(bytes), 1000);
    /*
     * Spark computes these in 64-bit microseconds from Julian day 0. For dates in the far
     * future that wraps round and gives a negative day, which this undoes.
     */
    return RARELY(day < 0 && exact - FIRST_MICROS >= INT64_MIN) ? exact + ((Int128)1 << 64) : exact;
}

static Vector convert_int96(const Conversion *conversion, const Vector *stored, uint32_t count,
                            Scratch *scratch) {
    KernelOutput output = kernel_output_allocate(FORM_INT, stored->flags, count, scratch);
    int64_t *micros = output.result.values;
    for (uint32_t i = 0; i < count; i++) {
        Int128 exact = micros_of_int96(((const Bytes *)stored->values)[i].data);
        micros[i] = (int64_t)exact;
        if (RARELY(exact < FIRST_MICROS || exact >= END_MICROS))
            kernel_output_defer(&output, i);
    }
    relabel_julian_timestamps(conversion, &output);
    return output.result;
}

/* Read as an integer, an INT96 counts microseconds since 1970. */
static Vector count_int96(const Vector *stored, uint32_t count, Scratch *scratch) {
    KernelOutput output = kernel_output_allocate(FORM_INT, stored->flags, count, scratch);
    int64_t *micros = output.result.values;
    for (uint32_t i = 0; i < count; i++) {
        Int128 exact =
            micros_of_int96(((const Bytes *)stored->values)[i].data) + MICROS_FROM_1970_TO_2000;
        micros[i] = (int64_t)exact;
        if (micros[i] != exact)
            kernel_output_defer(&output, i);
    }
    return output.result;
}

static Vector convert_text(const Conversion *conversion, const Vector *stored, uint32_t count,
                           Scratch *scratch) {
    const Bytes *in = stored->values;
    if (utf8_all_ascii(in, count))
        return *stored;

    KernelOutput output = kernel_output_allocate(FORM_BYTES, stored->flags, count, scratch);
    Bytes *out = output.result.values;
    for (uint32_t i = 0; i < count; i++) {
        out[i] = in[i];
        if (utf8_all_ascii(&in[i], 1))
            continue;
        bool is_valid = utf8_is_valid(in[i]);
        if (!is_valid && conversion->text.replace_invalid)
            out[i] = utf8_repair(in[i], scratch);
        if (conversion->text.defer_non_ascii || !(is_valid || conversion->text.replace_invalid))
            kernel_output_defer(&output, i);
    }
    return output.result;
}

static Vector convert_json(const Conversion *conversion, const Vector *stored, uint32_t count,
                           Scratch *scratch) {
    Vector text = convert_text(conversion, stored, count, scratch);
    if (!conversion->text.replace_invalid)
        return text;
    KernelOutput output = kernel_output_allocate(FORM_BYTES, text.flags, count, scratch);
    for (uint32_t i = 0; i < count; i++)
        ((Bytes *)output.result.values)[i] =
            json_repair_escapes(((const Bytes *)text.values)[i], scratch);
    return output.result;
}

static Vector convert_halves(const Vector *stored, uint32_t count, Scratch *scratch) {
    KernelOutput output = kernel_output_allocate(FORM_FLOAT, stored->flags, count, scratch);
    for (uint32_t i = 0; i < count; i++)
        ((double *)output.result.values)[i] =
            half_float_value(load_u16(((const Bytes *)stored->values)[i].data));
    return output.result;
}

Vector conversion_apply(const Conversion *conversion, const Vector *stored, uint32_t count,
                        Scratch *scratch) {
    bool is_binary = leaf_form(conversion->leaf) == FORM_BYTES;
    Vector counts;
    if (conversion->unit && leaf_is_unsigned(conversion->leaf)) {
        counts = convert_integers(conversion, stored, count, scratch);
        stored = &counts;
    }
    switch (conversion->type.id) {
    case TYPE_INT2:
    case TYPE_INT4:
    case TYPE_INT8:
        return is_binary ? count_int96(stored, count, scratch)
                         : convert_integers(conversion, stored, count, scratch);
    case TYPE_FLOAT4:
        return is_binary ? convert_halves(stored, count, scratch) : *stored;
    case TYPE_DECIMAL:
        return convert_decimals(conversion, stored, count, scratch);
    case TYPE_LONG_DECIMAL:
        return is_binary ? *stored : convert_long_decimals(stored, count, scratch);
    case TYPE_DATE:
        return convert_dates(conversion, stored, count, scratch);
    case TYPE_TIME:
    case TYPE_DURATION:
        return convert_times(conversion, stored, count, scratch);
    case TYPE_TIMESTAMP:
    case TYPE_TIMESTAMPTZ:
        return (is_binary ? convert_int96 : convert_timestamps)(conversion, stored, count, scratch);
    case TYPE_TEXT:
    case TYPE_JSON:
        return (conversion->text.is_json ? convert_json : convert_text)(conversion, stored, count,
                                                                        scratch);
    default:
        return *stored;
    }
}

/* Returns whether `value` lies in the part of history where the conversion may not keep order. */
static bool is_julian_timestamp(const Conversion *conversion, Scalar value) {
    return conversion->has_julian_dates && type_is_timestamp(conversion->type) &&
           value.integer < START_OF_1900;
}

Vector conversion_of_plain(const Conversion *conversion, Bytes plain, Scratch *scratch) {
    Scalar *stored = SCRATCH_ARRAY(scratch, Scalar, 1);
    *stored = plain_bound(conversion->leaf, scratch_copy(scratch, plain));
    return conversion_apply(conversion, &(Vector){.values = stored}, 1, scratch);
}

bool conversion_of_bound(const Conversion *conversion, Bytes bound, Scalar *value,
                         Scratch *scratch) {
    if (!bound.data)
        return false;
    if (type_form(conversion->type) == FORM_BYTES) {
        /* A bound may be cut short in the middle of a character, so it stays raw. */
        value->bytes = bound;
        return conversion->type.id < TYPE_JSON &&
               !(conversion->type.id == TYPE_TEXT && conversion->text.replace_invalid);
    }
    if (conversion->leaf->physical == PHYSICAL_INT96 && load_i32(bound.data + 8) < 0)
        return false;

    Scalar stored = plain_bound(conversion->leaf, bound);
    Vector converted = conversion_apply(conversion, &(Vector){.values = &stored}, 1, scratch);
    *value = values_get(converted.values, type_form(conversion->type), 0);
    return !vector_flag(&converted, 0) && !is_julian_timestamp(conversion, *value);
}

/* Finds the number that the file would store for `value`. Returns false if that is not certain. */
static bool invert_number(const Conversion *conversion, Scalar value, Int128 *number) {
    const SchemaNode *leaf = conversion->leaf;
    *number = exact_at(&value, type_form(conversion->type), 0);
    /* A small unsigned integer may be stored with its sign extended. */
    if (leaf_is_unsigned(leaf) && leaf->meaning.bit_width < 32)
        return false;
    switch (conversion->type.id) {
    case TYPE_INT2:
    case TYPE_INT4:
    case TYPE_INT8:
        return leaf->physical != PHYSICAL_INT96;
    case TYPE_DECIMAL:
        return leaf->physical != PHYSICAL_BYTE_ARRAY && leaf_width(leaf) <= sizeof *number;
    case TYPE_DATE:
        *number += DAYS_FROM_1970_TO_2000;
        return !days_infinite(value.integer) &&
               !(conversion->has_julian_dates && value.integer < FIRST_GREGORIAN_DAY + 31);
    case TYPE_TIME:
    case TYPE_DURATION:
    case TYPE_TIMESTAMP:
    case TYPE_TIMESTAMPTZ:
        *number += type_is_timestamp(conversion->type) ? MICROS_FROM_1970_TO_2000 : 0;
        *number /= micros_in_unit(conversion->unit);
        return leaf->physical != PHYSICAL_INT96 && conversion->unit != UNIT_NANOS &&
               !micros_infinite(value.integer) && !is_julian_timestamp(conversion, value);
    default:
        return false;
    }
}

bool conversion_invert(const Conversion *conversion, Scalar value, Bytes *stored,
                       Scratch *scratch) {
    const SchemaNode *leaf = conversion->leaf;
    if (type_form(conversion->type) == FORM_BYTES)
        return conversion_of_bound(conversion, *stored = value.bytes, &value, scratch);

    size_t width = leaf_width(leaf);
    uint8_t *bytes = scratch_alloc(scratch, sizeof(Int128));
    *stored = (Bytes){bytes, width};
    if (type_is_float(conversion->type)) {
        float narrow = (float)value.real;
        if (leaf->physical == PHYSICAL_FIXED_BYTES)
            return false;
        memcpy(bytes, leaf->physical == PHYSICAL_FLOAT ? (void *)&narrow : (void *)&value.real,
               width);
        /* Zero has two forms, and NaN has many. */
        return value.real != 0 && !isnan(value.real);
    }

    Int128 number;
    if (!invert_number(conversion, value, &number))
        return false;
    for (size_t i = 0; i < width; i++)
        bytes[leaf->physical == PHYSICAL_FIXED_BYTES ? width - 1 - i : i] =
            (uint8_t)((UInt128)number >> (8 * i));
    return true;
}
