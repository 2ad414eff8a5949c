#include "pg/path_columns.h"

#include "catalog/pg_type.h"
#include "parser/parse_coerce.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"

#include "pg/datum.h"
#include "pg/host.h"

static bool is_directory(const ListedPath *listed) {
    return listed->path[strlen(listed->path) - 1] == '/';
}

PathValues path_values_for(const TableOptions *options, const ListedPath *listed, Scratch *memory) {
    PathValues values =
        path_values_of(listed, options->hive_partitioning, options->path_pattern, memory);
    if (!values.fits_pattern && !is_directory(listed))
        ereport(ERROR, errcode(ERRCODE_FDW_INVALID_STRING_FORMAT),
                errmsg("the path of %s does not fit path_pattern \"%s\"",
                       describe_place(place_of_file(listed->path)), options->path_pattern),
                errhint("The pattern starts below the directory that the table names."));
    return values;
}

/* A directory's name means the same in every session. */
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

static NullableDatum value_of_text(const TableColumn *column, Bytes text) {
    char category = TypeCategory(column->base.id);
    bool is_null = !text.data || (text.size == 0 && category != TYPCATEGORY_STRING);
    char *recoded = is_null ? NULL : (char *)text_for_database(text).data;
    return (NullableDatum){parse_value(column->declared, category, recoded), is_null};
}

bool path_column_value(const TableColumn *column, const ListedPath *listed,
                       const PathValues *values, NullableDatum *result) {
    const PathValue *value =
        column->source == SOURCE_DATA ? path_values_find(values, column->name_in_file) : NULL;
    if (!value && (column->source != SOURCE_FILENAME || is_directory(listed)))
        return false;

    MemoryContext context = CurrentMemoryContext;
    PG_TRY();
    {
        *result = value_of_text(
            column,
            value ? value->text : text_as_utf8(printable_text(bytes_of_string(listed->path))));
    }
    PG_CATCH();
    { rethrow_at((Place){listed->path, ABSENT, (const char *)column->name_in_file.data}, context); }
    PG_END_TRY();
    return true;
}
