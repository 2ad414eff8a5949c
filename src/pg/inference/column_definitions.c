#include "pg/inference/column_definitions.h"

#include "access/htup_details.h"
#include "catalog/heap.h"
#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "parser/parse_coerce.h"
#include "utils/builtins.h"
#include "utils/hsearch.h"
#include "utils/lsyscache.h"

#include "base/letter_case.h"
#include "pg/catalog/ddl.h"
#include "pg/host/host.h"

#define MOST_EXPLAINED_CONFLICTS 20

char *unique_identifier(const char *name, bool (*is_taken)(const char *name, void *context),
                        void *context) {
    for (int number = 1;; number++) {
        const char *suffix = number == 1 ? "" : psprintf("_%d", number);
        char *candidate = psprintf(
            "%.*s%s", pg_mbcliplen(name, (int)strlen(name), NAMEDATALEN - 1 - (int)strlen(suffix)),
            name, suffix);
        CHECK_FOR_INTERRUPTS();
        if (!is_taken(candidate, context))
            return candidate;
    }
}

/* Returns true if the name is in use or a system column's. Otherwise it records it as taken. */
static bool was_taken_else_take(const char *name, void *taken) {
    bool found = SystemAttributeByName(name) != NULL;
    if (!found)
        hash_search(taken, name, HASH_ENTER, &found);
    return found;
}

List *column_names_for(List *columns, const TableOptions *options, List *taken) {
    HASHCTL control = {
        .keysize = NAMEDATALEN, .entrysize = NAMEDATALEN, .hcxt = CurrentMemoryContext};
    HTAB *in_use = hash_create("parquet_fdw column names", 64, &control,
                               HASH_ELEM | HASH_STRINGS | HASH_CONTEXT);
    List *names = NIL;
    ListCell *cell;
    foreach (cell, taken)
        was_taken_else_take(lfirst(cell), in_use);
    foreach (cell, columns) {
        const InferredColumn *column = lfirst(cell);
        char *wanted = pnstrdup((const char *)column->name.data, column->name.size);
        if (options->lowercase_names)
            lower_case_in_place(wanted);
        names = lappend(
            names, unique_identifier(*wanted ? printable_text(bytes_of_string(wanted)) : "column",
                                     was_taken_else_take, in_use));
    }
    return names;
}

/* Tells whether a cast to the type may round, as it would if a later file had a wider type. */
static bool type_may_round(Oid type) {
    Oid element = get_element_type(type);
    type = OidIsValid(element) ? element : type;
    return type == DATEOID || TypeCategory(type) == TYPCATEGORY_NUMERIC;
}

char *type_in_definition(SqlType type) {
    return format_type_extended(type.id, type.typmod,
                                FORMAT_TYPE_TYPEMOD_GIVEN | FORMAT_TYPE_FORCE_QUALIFY);
}

static char *definition_of(const InferredColumn *column, const char *name) {
    char *in_file = printable_text(column->name);
    List *options = NIL;
    if (column->needs_place || strcmp(name, in_file) != 0)
        options = lappend(options, psprintf("column_name %s", quote_literal_cstr(in_file)));
    if (column->needs_place)
        options = lappend(options, psprintf("column_index '%d'", column->place));
    if (type_may_round(column->type.id))
        options = lappend(
            options, psprintf("inferred_as %s", quote_literal_cstr(sql_type_name(column->type))));
    return psprintf("%s %s%s", quote_identifier(name), type_in_definition(column->type),
                    options ? psprintf(" OPTIONS (%s)", comma_separated("", options)) : "");
}

static void notice_conflicts(const char *table, List *columns, List *names) {
    StringInfoData detail;
    int count = 0;
    initStringInfo(&detail);
    for (int i = 0; i < list_length(columns); i++) {
        const InferredColumn *column = list_nth(columns, i);
        const char *conflict = describe_conflict(column->sightings);
        if (conflict && ++count <= MOST_EXPLAINED_CONFLICTS)
            appendStringInfo(&detail, "%sColumn \"%s\" became %s. It is %s.",
                             detail.len ? "\n" : "", (char *)list_nth(names, i),
                             sql_type_name(column->type), conflict);
    }
    if (count > 0)
        ereport(
            NOTICE, errcode(ERRCODE_DATATYPE_MISMATCH),
            errmsg_plural("the files of \"%s\" disagree on the type of %d column",
                          "the files of \"%s\" disagree on the types of %d columns", count, table,
                          count),
            errdetail_internal("%s", detail.data),
            errhint("To choose another type, use ALTER FOREIGN TABLE ... ALTER COLUMN ... TYPE. "
                    "parquet_verify() then lists the values that do not fit it."));
}

List *column_definitions_for(const char *table, List *columns, List *names) {
    List *definitions = NIL;
    for (int i = 0; i < list_length(columns); i++)
        definitions = lappend(definitions, definition_of(list_nth(columns, i), list_nth(names, i)));
    notice_conflicts(table, columns, names);
    return definitions;
}

List *define_new_table(const char *table, Store *store, const TableOptions *options,
                       const FileList *files) {
    InferredTable inferred = infer_table(store, options, files, MOST_INFERRED_FILES);
    report_invalid_files(&inferred, options->skip_invalid_files);
    if (!inferred.has_valid_file)
        ereport(ERROR, errcode(ERRCODE_UNDEFINED_FILE),
                errmsg("there is no file to take the columns from"),
                errhint("List the columns, or add a file first."));
    if (list_length(inferred.columns) > MaxHeapAttributeNumber)
        ereport(ERROR, errcode(ERRCODE_TOO_MANY_COLUMNS),
                errmsg("%s has %d columns, and a table can have at most %d",
                       files->snapshot ? "the schema"
                                       : describe_place(place_of_file(files->files[0].path)),
                       list_length(inferred.columns), MaxHeapAttributeNumber),
                errhint("Declare only the columns that you need."));
    return column_definitions_for(table, inferred.columns,
                                  column_names_for(inferred.columns, options, NIL));
}
