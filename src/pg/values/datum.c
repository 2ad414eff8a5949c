#include "pg/values/datum.h"

#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "utils/builtins.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"
#include "utils/timestamp.h"
#include "utils/uuid.h"

#include "pg/values/types.h"

static Datum interval_of_duration(ValueType type, int64 micros, Scratch *memory) {
    Interval *interval = SCRATCH_ARRAY(memory, Interval, 1);
    *interval = type.is_in_days ? (Interval){.day = (int32)(micros / MICROS_PER_DAY)}
                                : (Interval){.time = micros};
    return IntervalPGetDatum(interval);
}

Datum datum_at(ValueType type, const Vector *vector, uint32_t position, Scratch *memory) {
    Scalar value = values_get(vector->values, type_form(type), position);
    switch (type.id) {
    case TYPE_FLOAT4:
        return Float4GetDatum((float4)value.real);
    case TYPE_DECIMAL:
        return numeric_write_shown(exact_at(&value, type_form(type), 0), type.scale,
                                   shown_scale(type, vector, position),
                                   scratch_alloc(memory, NUMERIC_ROOM));
    case TYPE_DURATION:
        return interval_of_duration(type, value.integer, memory);
    case TYPE_TEXT:
    case TYPE_BYTEA:
        return datum_of_string(value.bytes, memory);
    case TYPE_UUID:
        return PointerGetDatum(memcpy(scratch_alloc(memory, UUID_LEN), value.bytes.data, UUID_LEN));
    default:
        return Int64GetDatum(value.integer);
    }
}

Bytes text_for_database(Bytes text) {
    if (GetDatabaseEncoding() == PG_SQL_ASCII)
        pg_verify_mbstr(PG_UTF8, (const char *)text.data, (int)text.size, false);
    const char *recoded = pg_any_to_server((const char *)text.data, (int)text.size, PG_UTF8);
    return recoded == (const char *)text.data ? text : bytes_of_string(recoded);
}

static Datum interval_of(const uint8_t *stored, Scratch *memory) {
    uint32 months = load_u32(stored), days = load_u32(stored + 4), millis = load_u32(stored + 8);
    if (months > PG_INT32_MAX || days > PG_INT32_MAX)
        ereport(ERROR, errcode(ERRCODE_DATETIME_VALUE_OUT_OF_RANGE),
                errmsg("interval out of range"));
    Interval *interval = SCRATCH_ARRAY(memory, Interval, 1);
    *interval =
        (Interval){.time = (int64)millis * 1000, .day = (int32)days, .month = (int32)months};
    return IntervalPGetDatum(interval);
}

static _Noreturn void report_out_of_range(const Conversion *conversion, Scalar value) {
    char *type = sql_type_name(sql_type_of(conversion->type));
    if (type_is_integer(conversion->type) || conversion->type.id == TYPE_DECIMAL)
        ereport(ERROR, errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
                errmsg("value is out of range for the file's own type %s", type));
    if (conversion->has_local_history && micros_in_range(value.integer))
        ereport(ERROR, errcode(ERRCODE_DATETIME_VALUE_OUT_OF_RANGE),
                errmsg("timestamp before 1900 depends on the time zone history of Spark's legacy "
                       "calendar"),
                errhint("Write the file again with Spark's rebase modes set to CORRECTED."));
    ereport(ERROR, errcode(ERRCODE_DATETIME_VALUE_OUT_OF_RANGE),
            errmsg("value is out of range for type %s", type),
            conversion->type.id == TYPE_TIME ? errhint("Declare the column as interval.")
            : type_is_timestamp(conversion->type)
                ? errhint("Declare the column as bigint to read the number that the file stores.")
                : 0);
}

Datum datum_of_converted(const Conversion *conversion, const Vector *vector, uint32_t position,
                         Scratch *memory) {
    ValueType type = conversion->type;
    Scalar value = values_get(vector->values, type_form(type), position);
    bool is_deferred = vector_flag(vector, position);
    /*
     * A conversion defers three kinds of value: a decimal with more digits than its file states,
     * which is still right; another number or a time that is out of range; and text that has yet to
     * be checked or recoded.
     */
    if (is_deferred && conversion_kept_value(conversion, value))
        return datum_at(type, vector, position, memory);
    if (is_deferred && type_form(type) != FORM_BYTES)
        report_out_of_range(conversion, value);
    if (is_deferred)
        value.bytes = text_for_database(value.bytes);

    switch (type.id) {
    case TYPE_JSON:
        return DirectFunctionCall1(
            jsonb_in, CStringGetDatum(pnstrdup((const char *)value.bytes.data, value.bytes.size)));
    case TYPE_INTERVAL:
        return interval_of(value.bytes.data, memory);
    case TYPE_LONG_DECIMAL:
        return numeric_of_big_endian(value.bytes, type.scale);
    default:
        return is_deferred ? PointerGetDatum(cstring_to_text_with_len(
                                 (const char *)value.bytes.data, (int)value.bytes.size))
                           : datum_at(type, vector, position, memory);
    }
}

static Cell cell_of_numeric(Datum number, ValueType type) {
    NumericParts parts = numeric_parts(number);
    Cell cell = {.scale = (uint8_t)parts.shown_scale};
    Int128 scaled;
    bool fits =
        (type.is_loose ? parts.shown_scale <= type.scale : parts.shown_scale == type.scale) &&
        numeric_scaled(&parts, type.scale, &scaled) && scaled >= type_lowest(type) &&
        scaled <= type_highest(type);
    if (fits)
        set_exact(&cell.value, type_form(type), 0, scaled);
    return fits ? cell : (Cell){.flag = FLAG_DEFERRED};
}

bool interval_length(Datum interval, int64_t *micros) {
    const Interval *parts = DatumGetIntervalP(interval);
    Int128 length =
        ((Int128)parts->month * DAYS_PER_MONTH + parts->day) * MICROS_PER_DAY + parts->time;
    *micros = (int64_t)length;
    return *micros == length;
}

static Cell cell_of_interval(Datum value, ValueType type) {
    const Interval *parts = DatumGetIntervalP(value);
    Cell cell = {0};
    if (parts->month != 0 || (type.is_in_days ? parts->time : parts->day) != 0 ||
        !interval_length(value, &cell.value.integer))
        ereport(ERROR, errcode(ERRCODE_DATETIME_VALUE_OUT_OF_RANGE),
                errmsg("interval is not a count of its column's unit"),
                errhint("Drop the column option unit."));
    return cell;
}

Datum datum_copied(Datum value, int length, Scratch *memory) {
    if (length == -1 && VARATT_IS_EXTERNAL(DatumGetPointer(value)))
        value = PointerGetDatum(PG_DETOAST_DATUM(value));
    return PointerGetDatum(scratch_copy(memory, (Bytes){(const uint8_t *)DatumGetPointer(value),
                                                        datumGetSize(value, false, length)})
                               .data);
}

static Bytes image_of_datum(Datum value, Oid base, Scratch *memory) {
    int16 length;
    bool by_value;
    get_typlenbyval(base, &length, &by_value);
    if (by_value)
        return scratch_copy(memory, (Bytes){(const uint8_t *)&value, sizeof value});
    if (length == -1)
        value = PointerGetDatum(PG_DETOAST_DATUM(value));
    return scratch_copy(memory, (Bytes){(const uint8_t *)DatumGetPointer(value),
                                        datumGetSize(value, false, length)});
}

Cell cell_of_datum(Datum value, bool is_null, Oid base, ValueType type, Scratch *memory) {
    Cell cell = {scalar_placeholder(type_form(type)), is_null ? FLAG_NULL : 0, (uint8_t)type.scale};
    if (is_null)
        return cell;
    if (type.id == TYPE_OPAQUE) {
        cell.value.bytes = image_of_datum(value, base, memory);
        return cell;
    }
    switch (base) {
    case BOOLOID:
        cell.value.integer = DatumGetBool(value);
        break;
    case INT2OID:
        cell.value.integer = DatumGetInt16(value);
        break;
    case INT4OID:
    case DATEOID:
        cell.value.integer = DatumGetInt32(value);
        break;
    case FLOAT4OID:
        cell.value.real = DatumGetFloat4(value);
        break;
    case FLOAT8OID:
        cell.value.real = DatumGetFloat8(value);
        break;
    case NUMERICOID:
        return cell_of_numeric(value, type);
    case INTERVALOID:
        return cell_of_interval(value, type);
    case UUIDOID:
        cell.value.bytes = scratch_copy(memory, (Bytes){DatumGetUUIDP(value)->data, UUID_LEN});
        break;
    case TEXTOID:
    case VARCHAROID:
    case BYTEAOID: {
        const struct varlena *string = PG_DETOAST_DATUM_PACKED(value);
        cell.value.bytes = scratch_copy(
            memory, (Bytes){(const uint8_t *)VARDATA_ANY(string), VARSIZE_ANY_EXHDR(string)});
        break;
    }
    default:
        cell.value.integer = DatumGetInt64(value);
    }
    return cell;
}

Datum datum_of_image(Bytes image, bool by_value) {
    return by_value ? (Datum)load_u64(image.data)
                    : PointerGetDatum(memcpy(palloc(image.size), image.data, image.size));
}
