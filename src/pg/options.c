#include "pg/options.h"

#include "access/reloptions.h"
#include "catalog/pg_attribute.h"
#include "catalog/pg_authid.h"
#include "catalog/pg_foreign_server.h"
#include "catalog/pg_foreign_table.h"
#include "catalog/pg_user_mapping.h"
#include "commands/defrem.h"
#include "foreign/foreign.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/varlena.h"

#include "pg/ddl.h"
#include "pg/host.h"
#include "storage/path_values.h"

extern PGDLLEXPORT Datum parquet_fdw_handler(PG_FUNCTION_ARGS);

#define LONGEST_COMPARED_NAME 200

typedef enum OptionKind { OPTION_TEXT, OPTION_SWITCH, OPTION_COUNT, OPTION_CHOICE } OptionKind;

typedef struct Option {
    const char *name;
    OptionKind kind;
    size_t offset;
    const char *choices[3]; /* in the order of the enum; NULL for a value that has no name */
} Option;

#define TABLE_OPTION(name, ...) #name, __VA_ARGS__, offsetof(TableOptions, name)

static const Option TABLE_OPTIONS[] = {
    {TABLE_OPTION(filename, OPTION_TEXT)},
    {TABLE_OPTION(files_func, OPTION_TEXT)},
    {TABLE_OPTION(files_func_arg, OPTION_TEXT)},
    {TABLE_OPTION(path_pattern, OPTION_TEXT)},
    {TABLE_OPTION(sorted, OPTION_TEXT)},
    {TABLE_OPTION(read_mode, OPTION_CHOICE), {"auto", "whole", "range"}},
    {TABLE_OPTION(missing_columns, OPTION_CHOICE), {"warn", "null", "error"}},
    {TABLE_OPTION(invalid_text, OPTION_CHOICE), {"error", "replace"}},
    {TABLE_OPTION(max_open_files, OPTION_COUNT)},
    {TABLE_OPTION(use_statistics, OPTION_SWITCH)},
    {TABLE_OPTION(verify_checksums, OPTION_SWITCH)},
    {TABLE_OPTION(lowercase_names, OPTION_SWITCH)},
    {TABLE_OPTION(hive_partitioning, OPTION_SWITCH)},
    {TABLE_OPTION(files_in_order, OPTION_SWITCH)},
    {"use_mmap", OPTION_SWITCH, offsetof(TableOptions, is_ignored)},
    {"use_threads", OPTION_SWITCH, offsetof(TableOptions, is_ignored)},
    {NULL}};

static const Option COLUMN_OPTIONS[] = {
    {"column_name", OPTION_TEXT, offsetof(ColumnOptions, column_name)},
    {"source", OPTION_CHOICE, offsetof(ColumnOptions, source), {NULL, "filename", "row_number"}},
    {NULL}};

static const Option NO_OPTIONS[] = {{NULL}};

const char *nearest_name(const char *name, List *candidates) {
    const char *nearest = NULL;
    int size = (int)strlen(name), least = Min(size / 2, 4) + 1;
    ListCell *cell;
    foreach (cell, candidates) {
        const char *candidate = lfirst(cell);
        if (size > LONGEST_COMPARED_NAME || strlen(candidate) > LONGEST_COMPARED_NAME)
            continue;
        int distance = varstr_levenshtein_less_equal(name, size, candidate, (int)strlen(candidate),
                                                     1, 1, 1, least, true);
        if (distance < least) {
            least = distance;
            nearest = candidate;
        }
    }
    return nearest;
}

static const Option *find_option(const Option *options, const char *name) {
    while (options->name && strcmp(options->name, name) != 0)
        options++;
    return options->name ? options : NULL;
}

static void report_unknown(int level, const Option *options, const char *name) {
    List *names = NIL;
    for (; options->name; options++)
        names = lappend(names, (void *)options->name);
    const char *nearest = nearest_name(name, names);
    ereport(level, errcode(ERRCODE_FDW_INVALID_OPTION_NAME),
            level == ERROR
                ? errmsg("invalid option \"%s\"", name)
                : errmsg("option \"%s\" is not known to parquet_fdw, and has no effect", name),
            nearest ? errhint("Perhaps you meant the option \"%s\".", nearest)
            : names ? errhint("Valid options here are: %s.", comma_separated("", names))
                    : 0);
}

static _Noreturn void reject_value(const char *name, const char *value, const char *hint) {
    ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
            errmsg("invalid value for option \"%s\": \"%s\"", name, value), errhint("%s", hint));
}

static int parse_choice(const Option *option, const char *value) {
    List *names = NIL;
    for (int i = 0; i < COUNT_OF(option->choices); i++) {
        if (!option->choices[i])
            continue;
        if (pg_strcasecmp(option->choices[i], value) == 0)
            return i;
        names = lappend(names, (void *)option->choices[i]);
    }
    reject_value(option->name, value,
                 psprintf("Valid values are: %s.", comma_separated("", names)));
}

static void set_option(const Option *option, const char *value, void *target) {
    void *field = (char *)target + option->offset;
    switch (option->kind) {
    case OPTION_TEXT:
        *(const char **)field = value;
        break;
    case OPTION_CHOICE:
        *(int *)field = parse_choice(option, value);
        break;
    case OPTION_SWITCH:
        if (!parse_bool(value, field))
            reject_value(option->name, value, "The value must be 'true' or 'false'.");
        break;
    case OPTION_COUNT:
        if (!parse_int(value, field, 0, NULL) || *(int *)field < 0)
            reject_value(option->name, value,
                         "The value must be a whole number that is not negative.");
        break;
    }
}

/* `unknown_level` is the level at which unknown names are reported, or 0. */
static void set_options(const Option *options, List *definitions, void *target, int unknown_level) {
    ListCell *cell;
    foreach (cell, definitions) {
        DefElem *definition = lfirst(cell);
        const Option *option = find_option(options, definition->defname);
        if (option)
            set_option(option, defGetString(definition), target);
        else if (unknown_level)
            report_unknown(unknown_level, options, definition->defname);
    }
}

TableOptions table_options_from(List *definitions) {
    TableOptions options = {
        .use_statistics = true, .verify_checksums = true, .hive_partitioning = true};
    set_options(TABLE_OPTIONS, definitions, &options, ERROR);
    if (options.path_pattern && !path_pattern_is_valid(options.path_pattern))
        reject_value("path_pattern", options.path_pattern,
                     "A pattern names path segments in braces, as in '{year}/{month}'.");
    return options;
}

ColumnOptions column_options_from(List *definitions) {
    ColumnOptions options = {0};
    set_options(COLUMN_OPTIONS, definitions, &options, 0);
    return options;
}

void require_file_privilege(Oid role, const char *action) {
    if (!has_privs_of_role(role, ROLE_PG_READ_SERVER_FILES))
        ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
                errmsg("permission denied to %s", action),
                errdetail("Role \"%s\" lacks the privileges of the \"pg_read_server_files\" role.",
                          GetUserNameFromId(role, false)));
}

bool is_parquet_server(Oid server) {
    Oid handler = GetForeignDataWrapper(GetForeignServer(server)->fdwid)->fdwhandler;
    FmgrInfo function;
    if (!OidIsValid(handler))
        return false;
    fmgr_info(handler, &function);
    return function.fn_addr == parquet_fdw_handler;
}

/* The files themselves are not touched, so that a dump restores while they are absent. */
static void validate_table(List *definitions) {
    TableOptions options = table_options_from(definitions);
    if (options.filename)
        require_file_privilege(GetUserId(), "set the option \"filename\"");
    if (options.files_func)
        require_file_privilege(GetUserId(), "set the option \"files_func\"");
    if (!options.filename && !options.files_func)
        ereport(ERROR, errcode(ERRCODE_FDW_OPTION_NAME_NOT_FOUND),
                errmsg("a parquet_fdw table needs the option \"filename\" or \"files_func\""));
    if (options.filename && !options.files_func && !*options.filename)
        reject_value("filename", "", "Name a file, a directory or a glob.");
    if (options.files_func_arg)
        DirectFunctionCall1(jsonb_in, CStringGetDatum(options.files_func_arg));
}

SQL_FUNCTION(parquet_fdw_validator);
Datum parquet_fdw_validator(PG_FUNCTION_ARGS) {
    List *definitions = untransformRelOptions(PG_GETARG_DATUM(0));
    Oid catalog = PG_GETARG_OID(1);
    ListCell *cell;

    /* Only tables refuse unknown options: dumps made under adjust/parquet_fdw may hold any others.
     */
    if (catalog == ForeignTableRelationId) {
        validate_table(definitions);
    } else if (catalog == AttributeRelationId) {
        set_options(COLUMN_OPTIONS, definitions, &(ColumnOptions){0}, WARNING);
    } else {
        foreach (cell, definitions) {
            const char *name = lfirst_node(DefElem, cell)->defname;
            if (catalog != UserMappingRelationId || strcmp(name, "user") != 0)
                report_unknown(WARNING, NO_OPTIONS, name);
        }
    }
    PG_RETURN_VOID();
}
