#include "pg/table/path_columns.h"

#include "catalog/pg_type.h"
#include "parser/parse_coerce.h"
#include "utils/builtins.h"
#include "utils/date.h"
#include "utils/guc.h"
#include "utils/json.h"
#include "utils/lsyscache.h"
#include "utils/timestamp.h"

#include "pg/host/host.h"
#include "pg/values/datum.h"

static bool is_directory(const ListedPath *listed) {
    return listed->path[strlen(listed->path) - 1] == '/';
}

PathValues path_values_for(const TableOptions *options, const ListedPath *listed, Scratch *memory) {
    const char *pattern = options->path_pattern;
    if (pattern && url_scheme(listed->path) != SCHEME_LOCAL)
        pattern = (const char *)text_as_utf8(pattern).data;
    PathValues values = path_values_of(listed, options->hive_partitioning, pattern, memory);
    if (!values.fits_pattern && !is_directory(listed))
        ereport(ERROR, errcode(ERRCODE_FDW_INVALID_STRING_FORMAT),
                errmsg("the path of %s does not fit path_pattern \"%s\"",
                       describe_place(place_of_file(listed->path)), options->path_pattern),
                errhint("The pattern starts below the directory that the table names."));
    path_values_mark_nulls(&values, options->null_names);
    return values;
}

/*
 * Calls the type's input function. Dates and times are parsed with a fixed DateStyle and TimeZone,
 * so that a directory's name means the same in every session.
 */
static Datum parse_value(SqlType type, char category, char *text) {
    Oid input, parameter;
    getTypeInputInfo(type.id, &input, &parameter);
    if (category != TYPCATEGORY_DATETIME)
        return OidInputFunctionCall(input, text, parameter, type.typmod);

    int level = NewGUCNestLevel();
    set_config_option("datestyle", "ISO, YMD", PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true, 0,
                      false);
    set_config_option("timezone", "UTC", PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true, 0,
                      false);
    Datum value = OidInputFunctionCall(input, text, parameter, type.typmod);
    AtEOXact_GUC(true, level);
    return value;
}

static bool means_null(Bytes text, char category) {
    return !text.data || (text.size == 0 && category != TYPCATEGORY_STRING);
}

/* A built-in type's input function holds no resources, so its error needs no subtransaction. */
bool path_text_as(SqlType type, Bytes text, NullableDatum *result) {
    char category = TypeCategory(type.id);
    MemoryContext context = CurrentMemoryContext;
    int level = NewGUCNestLevel();
    volatile bool is_valid = true;
    *result = (NullableDatum){.isnull = means_null(text, category)};
    PG_TRY();
    {
        if (!result->isnull)
            result->value = parse_value(type, category, (char *)text.data);
    }
    PG_CATCH();
    {
        MemoryContextSwitchTo(context);
        if (ERRCODE_TO_CATEGORY(geterrcode()) != ERRCODE_DATA_EXCEPTION)
            PG_RE_THROW();
        FlushErrorState();
        is_valid = false;
    }
    PG_END_TRY();
    AtEOXact_GUC(is_valid, level);
    return is_valid;
}

/*
 * Rewrites an integer as text for the column's input function. With the option `unit`, an integer
 * in a directory's name is a count of that unit, just as one in a file is.
 */
static const char *count_as_text(const TableColumn *column, const char *count) {
    int64_t micros;
    bool is_point = column->base.id != INTERVALOID && column->base.id != TIMEOID;
    errno = 0;
    if (!(is_point ? timestamp_from_unix : micros_from_unit)(strtoll(count, NULL, 10), column->unit,
                                                             &micros) ||
        errno)
        ereport(ERROR, errcode(ERRCODE_DATETIME_VALUE_OUT_OF_RANGE),
                errmsg("value is out of range for type %s", sql_type_name(column->declared)));
    if (is_point)
        return JsonEncodeDateTime(NULL, TimestampGetDatum(micros), TIMESTAMPOID, NULL);
    if (column->base.id == TIMEOID)
        return JsonEncodeDateTime(NULL, TimeADTGetDatum(micros), TIMEOID, NULL);
    return column->unit == UNIT_DAYS ? psprintf("%s days", count)
                                     : psprintf("%lld microseconds", (long long)micros);
}

static bool is_integer(const char *text) {
    text += *text == '-';
    return *text && !text[strspn(text, "0123456789")];
}

static NullableDatum value_of_text(const TableColumn *column, Bytes text) {
    char category = TypeCategory(column->base.id);
    if (column->unit && text.data && is_integer((const char *)text.data))
        text = bytes_of_string(count_as_text(column, (const char *)text.data));
    bool is_null = means_null(text, category);
    char *recoded = is_null ? NULL : (char *)text_for_database(text).data;
    Datum value = parse_value(column->declared, category, recoded);
    /* Rounding can lose only a fraction or a time of day, so other texts need no check. */
    if (column->refuses_rounding && recoded && strpbrk(recoded, ".:"))
        sql_cast_require_unrounded(&(SqlCast){{TEXTOID, -1},
                                              column->declared,
                                              .cache = &(CastCache){CurrentMemoryContext}},
                                   CStringGetTextDatum(recoded), value);
    return (NullableDatum){value, is_null};
}

const PathValue *path_value_for(const TableColumn *column, const PathValues *values) {
    return column->source == SOURCE_DATA && column->place_in_file == ABSENT
               ? path_values_find(values, column->name_in_file)
               : NULL;
}

typedef struct PathReading {
    const TableColumn *column;
    Bytes text;
    NullableDatum value;
} PathReading;

static void read_value(void *argument) {
    PathReading *reading = argument;
    reading->value = value_of_text(reading->column, reading->text);
}

bool path_column_value(const TableColumn *column, const ListedPath *listed,
                       const PathValues *values, NullableDatum *result, ErrorData **misfit) {
    const PathValue *value = path_value_for(column, values);
    if (!value && (column->source != SOURCE_FILENAME || is_directory(listed)))
        return false;

    PathReading reading = {column,
                           value ? value->text
                                 : text_as_utf8(printable_text(bytes_of_string(listed->path))),
                           {.isnull = true}};
    /* An error in the input of a date would leave the settings that parse_value() has pinned. */
    int level = NewGUCNestLevel();
    *misfit = table_column_try(column, listed->path, read_value, &reading);
    AtEOXact_GUC(!*misfit, level);
    *result = reading.value;
    return true;
}
