#include "pg/expr/time_calls.h"

#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "parser/scansup.h"
#include "utils/builtins.h"
#include "utils/datetime.h"
#include "utils/timestamp.h"

#include "engine/functions/time_functions.h"
#include "engine/functions/time_text.h"
#include "pg/expr/interval_parts.h"
#include "pg/values/time_zones.h"

/* The seconds from 1970 to any timestamp have at most 13 digits, and to any date 15. */
#define EPOCH_DIGITS 13
#define DATE_EPOCH_DIGITS 15
#define MICRO_DIGITS 6

#define UNKNOWN_UNIT (-1)

/* Returns one of PostgreSQL's DTK_ codes, or UNKNOWN_UNIT. It knows each unit's other spellings. */
static int unit_of(const Expr *expr) {
    const Const *constant = as_known_value(expr);
    if (!constant)
        return UNKNOWN_UNIT;
    const char *written = TextDatumGetCString(constant->constvalue);
    char *name = downcase_truncate_identifier(written, (int)strlen(written), false);
    int unit;
    if (DecodeUnits(0, name, &unit) == UNITS)
        return unit;
    int kind = DecodeSpecial(0, name, &unit);
    /* Of the words in this second table, date_trunc() takes none, and extract() these. */
    return (kind == RESERV && unit == DTK_EPOCH) ||
                   (kind == UNITS && (unit == DTK_DOW || unit == DTK_ISODOW || unit == DTK_DOY ||
                                      unit == DTK_ISOYEAR))
               ? unit
               : UNKNOWN_UNIT;
}

static bool field_of_unit(int unit, DateField *field) {
    static const int units[] = {[DATE_SECOND] = DTK_SECOND,   [DATE_MINUTE] = DTK_MINUTE,
                                [DATE_HOUR] = DTK_HOUR,       [DATE_DAY] = DTK_DAY,
                                [DATE_WEEK] = DTK_WEEK,       [DATE_MONTH] = DTK_MONTH,
                                [DATE_QUARTER] = DTK_QUARTER, [DATE_YEAR] = DTK_YEAR,
                                [DATE_DAY_OF_WEEK] = DTK_DOW, [DATE_ISO_DAY_OF_WEEK] = DTK_ISODOW,
                                [DATE_DAY_OF_YEAR] = DTK_DOY, [DATE_ISO_YEAR] = DTK_ISOYEAR};
    for (*field = 0; *field < COUNT_OF(units); ++*field)
        if (units[*field] == unit)
            return true;
    return false;
}

/* Makes `builder` use the zone that a constant names, as text or as an offset. */
static bool use_zone(ExprBuilder *builder, const Expr *expr) {
    const Const *constant = as_known_value(expr);
    const pg_tz *rules = NULL;
    if (constant && constant->consttype == INTERVALOID) {
        const Interval *offset = DatumGetIntervalP(constant->constvalue);
        if (!offset->month && !offset->day)
            rules = time_zone_at_offset(offset->time / MICROS_PER_SECOND);
    } else if (constant) {
        rules = time_zone_named(TextDatumGetCString(constant->constvalue));
    }
    if (!rules)
        return false;
    builder->zone = SCRATCH_ARRAY(builder->memory, TimeZone, 1);
    *builder->zone = time_zone_of(rules);
    return builder->names_zone = true;
}

static BatchExpr *clock_time_of(Translator *translator, BatchExpr *time) {
    return time->type.id == TYPE_TIMESTAMP
               ? time
               : build_cast(&translator->builder, time, type_of(TYPE_TIMESTAMP));
}

BatchExpr *translate_date_trunc(Translator *translator, const SqlCall *call) {
    ExprBuilder builder = translator->builder;
    DateField field;
    if (!field_of_unit(unit_of(linitial(call->args)), &field) ||
        (list_length(call->args) > 2 && !use_zone(&builder, lthird(call->args))))
        return NULL;
    return build_date_function(&builder, EXPR_TRUNCATE, field,
                               translate_argument(translator, call, 1));
}

static BatchExpr *with_constant(const ExprBuilder *builder, Operation operation, BatchExpr *integer,
                                int64_t constant) {
    return build_arithmetic(builder, operation, TYPE_INT8, integer,
                            build_integer(builder, TYPE_INT8, constant));
}

/* Returns a count of units of 10^-scale as the decimal that it stands for. */
static BatchExpr *with_point(const ExprBuilder *builder, BatchExpr *count, int scale) {
    BatchExpr *unit = expr_constant((Cell){.value.integer = 1, .scale = (uint8_t)scale},
                                    decimal_type(Max(scale, 1), scale, false), builder->memory);
    return count ? build_arithmetic(builder, OPERATION_MULTIPLY, TYPE_DECIMAL,
                                    build_cast(builder, count, type_as_decimal(count->type)), unit)
                 : NULL;
}

static BatchExpr *epoch_of_time(Translator *translator, BatchExpr *time, bool wants_float) {
    const ExprBuilder *builder = &translator->builder;
    if (time->type.id != TYPE_DATE)
        return translate_kernel(
            translator, (Function){time_as_epoch, IS_MONOTONIC},
            wants_float ? type_of(TYPE_FLOAT8)
                        : decimal_type(EPOCH_DIGITS + MICRO_DIGITS, MICRO_DIGITS, false),
            &time, 1);
    BatchExpr *days = build_arithmetic(builder, OPERATION_SUBTRACT, TYPE_INT8, time,
                                       build_integer(builder, TYPE_DATE, -DAYS_FROM_1970_TO_2000));
    return build_cast(builder, integer_times(builder, days, SECS_PER_DAY),
                      decimal_type(DATE_EPOCH_DIGITS, 0, false));
}

/* date_part() adds the seconds of the days to those of the time, and so rounds twice. */
static BatchExpr *epoch_of_interval(const ExprBuilder *builder, IntervalParts parts,
                                    bool wants_float) {
    if (!wants_float)
        return with_point(builder, interval_parts_length(builder, parts), MICRO_DIGITS);
    ValueType real = type_of(TYPE_FLOAT8);
    BatchExpr *of_time = build_arithmetic(builder, OPERATION_DIVIDE, TYPE_FLOAT8,
                                          build_cast(builder, parts.micros, real),
                                          build_float(builder, MICROS_PER_SECOND)),
              *of_days =
                  build_cast(builder, integer_times(builder, parts.days, SECS_PER_DAY), real);
    if (of_time && of_days)
        return build_arithmetic(builder, OPERATION_ADD, TYPE_FLOAT8, of_time, of_days);
    return of_time ? of_time : of_days;
}

static BatchExpr *extract_from_interval(Translator *translator, int unit, Expr *interval,
                                        bool wants_float) {
    const ExprBuilder *builder = &translator->builder;
    IntervalParts parts;
    if (!translate_interval(translator, interval, &parts) || parts.months)
        return NULL;
    if (unit == DTK_EPOCH)
        return epoch_of_interval(builder, parts, wants_float);
    /*
     * A field of one part would hide an overflow in another, which only a difference cannot have.
     */
    if (parts.days && parts.micros && !parts.length)
        return NULL;
    BatchExpr *field = unit == DTK_DAY ? parts.days : NULL;
    if (unit == DTK_HOUR)
        field = with_constant(builder, OPERATION_DIVIDE, parts.micros, MICROS_PER_HOUR);
    if (unit == DTK_MINUTE)
        field =
            with_constant(builder, OPERATION_DIVIDE,
                          with_constant(builder, OPERATION_MODULO, parts.micros, MICROS_PER_HOUR),
                          MICROS_PER_MINUTE);
    return build_cast(builder, field,
                      wants_float ? type_of(TYPE_FLOAT8) : decimal_type(NARROW_DIGITS, 0, false));
}

BatchExpr *translate_extract(Translator *translator, const SqlCall *call) {
    const ExprBuilder *builder = &translator->builder;
    int unit = unit_of(linitial(call->args));
    bool wants_float = call->result_type == FLOAT8OID;
    if (exprType(lsecond(call->args)) == INTERVALOID)
        return extract_from_interval(translator, unit, lsecond(call->args), wants_float);
    BatchExpr *time = translate_argument(translator, call, 1);
    if (unit == DTK_EPOCH)
        return epoch_of_time(translator, time, wants_float);

    DateField field = DATE_SECOND;
    bool is_finer = unit == DTK_MILLISEC || unit == DTK_MICROSEC;
    BatchExpr *result = is_finer || field_of_unit(unit, &field)
                            ? build_date_function(builder, EXPR_EXTRACT, field, time)
                            : NULL;
    /* These are the microseconds too, with the point in another place. */
    if (result && is_finer)
        result->type.scale = unit == DTK_MILLISEC ? 3 : 0;
    if (!result || !wants_float)
        return result;
    /* date_part() rounds fractions in its own way. */
    return result->type.scale == 0 ? build_cast(builder, result, type_of(TYPE_FLOAT8)) : NULL;
}

BatchExpr *translate_at_time_zone(Translator *translator, const SqlCall *call) {
    ExprBuilder builder = translator->builder;
    return use_zone(&builder, linitial(call->args))
               ? build_cast(
                     &builder, translate_argument(translator, call, 1),
                     type_of(call->result_type == TIMESTAMPOID ? TYPE_TIMESTAMP : TYPE_TIMESTAMPTZ))
               : NULL;
}

BatchExpr *translate_date_bin(Translator *translator, const SqlCall *call) {
    const Const *stride = as_known_value(linitial(call->args)),
                *origin = as_known_value(lthird(call->args));
    const Interval *length = stride ? DatumGetIntervalP(stride->constvalue) : NULL;
    if (!origin || !length || length->month ||
        TIMESTAMP_NOT_FINITE(DatumGetInt64(origin->constvalue)) || length->day < 0 ||
        length->day > -FIRST_DAY || length->time < 0 || length->time > -FIRST_MICROS ||
        (!length->day && !length->time))
        return NULL;
    BatchExpr *args[] = {
        translate_argument(translator, call, 1),
        build_integer(&translator->builder, TYPE_INT8, length->day * MICROS_PER_DAY + length->time),
        translate_argument(translator, call, 2)};
    return translate_kernel(translator, (Function){time_bin, IS_MONOTONIC},
                            type_of(args[0]->type.id), args, COUNT_OF(args));
}

static BatchExpr *plus_days(Translator *translator, BatchExpr *time, BatchExpr *days) {
    const ExprBuilder *builder = &translator->builder;
    return build_arithmetic(builder, OPERATION_ADD, time->type.id, time,
                            integer_times(builder, days, MICROS_PER_DAY));
}

static BatchExpr *plus_months(Translator *translator, BatchExpr *time, BatchExpr *months) {
    return translate_kernel(translator, (Function){time_add_months, IS_NEARLY_MONOTONIC},
                            type_of(TYPE_TIMESTAMP), (BatchExpr *[]){time, months}, 2);
}

/*
 * An instant moves by months and days as the session's clocks show it. A count of zero must leave
 * it alone, since the way back from an hour that occurs twice might not lead to it.
 */
static BatchExpr *moved_on_clocks(Translator *translator, BatchExpr *time, BatchExpr *count,
                                  BatchExpr *(*plus)(Translator *, BatchExpr *, BatchExpr *)) {
    const ExprBuilder *builder = &translator->builder;
    if (!count || !time)
        return time;
    if (time->type.id == TYPE_TIMESTAMP || (plus == plus_days && builder->zone->is_fixed))
        return plus(translator, time, count);
    BatchExpr *moved = build_cast(builder, plus(translator, clock_time_of(translator, time), count),
                                  type_of(TYPE_TIMESTAMPTZ));
    if (count->kind == EXPR_CONSTANT)
        return moved;
    return build_choice(
        builder,
        build_comparison(builder, COMPARE_EQUAL, count, build_integer(builder, TYPE_INT4, 0)), time,
        moved);
}

static BatchExpr *translate_move(Translator *translator, const SqlCall *call, bool subtracts) {
    const ExprBuilder *builder = &translator->builder;
    BatchExpr *time = translate_argument(translator, call, 0);
    IntervalParts parts;
    if (!translate_interval(translator, lsecond(call->args), &parts))
        return NULL;
    parts = subtracts ? interval_negated(builder, parts) : parts;
    time = time->type.id == TYPE_DATE ? clock_time_of(translator, time) : time;
    time = moved_on_clocks(translator, time, parts.months, plus_months);
    time = moved_on_clocks(translator, time, parts.days, plus_days);
    return parts.micros && time
               ? build_arithmetic(builder, OPERATION_ADD, time->type.id, time, parts.micros)
               : time;
}

BatchExpr *translate_later_time(Translator *translator, const SqlCall *call) {
    return translate_move(translator, call, false);
}

BatchExpr *translate_earlier_time(Translator *translator, const SqlCall *call) {
    return translate_move(translator, call, true);
}

BatchExpr *translate_time_of_day(Translator *translator, const SqlCall *call) {
    BatchExpr *time = clock_time_of(translator, translate_argument(translator, call, 0));
    return translate_kernel(translator, (Function){time_of_day}, type_of(TYPE_TIME), &time, 1);
}

BatchExpr *translate_to_char(Translator *translator, const SqlCall *call) {
    const BatchExpr *text = translate_argument(translator, call, 1);
    TimeFormat *format =
        text->kind == EXPR_CONSTANT && !text->constant.flag
            ? time_format_parse(text->constant.value.bytes, translator->builder.memory)
            : NULL;
    if (!format)
        return NULL;
    BatchExpr *time = clock_time_of(translator, translate_argument(translator, call, 0));
    unsigned traits = IS_COSTLY | (time_format_keeps_order(format) ? IS_MONOTONIC : 0);
    return translate_kernel(translator, (Function){time_format, traits, format}, type_of(TYPE_TEXT),
                            &time, 1);
}
