/*
 * Implements import_parquet() and import_parquet_explicit(), for users of adjust/parquet_fdw. Each
 * creates a table over the files that a user's function lists.
 */
#include "pg/host/compat.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/jsonb.h"

#include "pg/catalog/ddl.h"
#include "pg/catalog/privileges.h"
#include "pg/host/host.h"
#include "pg/inference/column_definitions.h"
#include "pg/store/server_store.h"
#include "pg/values/json_value.h"

enum { ARGUMENT_TABLE, ARGUMENT_SCHEMA, ARGUMENT_SERVER, ARGUMENT_NAMES, ARGUMENT_TYPES };

static Datum required_argument(FunctionCallInfo fcinfo, int index, const char *name) {
    if (index >= PG_NARGS() || PG_ARGISNULL(index))
        ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
                errmsg("argument \"%s\" must not be NULL", name));
    return PG_GETARG_DATUM(index);
}

static char *string_of(JsonbValue value) {
    return pnstrdup(value.val.string.val, value.val.string.len);
}

static List *options_of(Jsonb *object) {
    if (!JB_ROOT_IS_OBJECT(object))
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("options must be a JSON object"));
    JsonbIterator *iterator = JsonbIteratorInit(&object->root);
    JsonbValue item;
    List *options = NIL;
    char *name = NULL;
    for (JsonbIteratorToken token;
         (token = JsonbIteratorNext(&iterator, &item, true)) != WJB_DONE;) {
        if (token == WJB_KEY)
            name = string_of(item);
        if (token == WJB_VALUE && item.type != jbvNull)
            options = lappend(options,
                              makeDefElem(name, (Node *)makeString(string_of(json_key(item))), -1));
    }
    return options;
}

static char *filename_option_of(PathList paths) {
    Scratch memory = scratch_in(arena_of(CurrentMemoryContext));
    StringInfoData option;
    initStringInfo(&option);
    if (paths.count == 0)
        ereport(ERROR, errcode(ERRCODE_UNDEFINED_FILE), errmsg("the function listed no files"));
    for (int i = 0; i < paths.count; i++) {
        const char *path = paths.paths[i];
        if (paths.count > 1 && strchr(path, '"'))
            ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                    errmsg("path \"%s\" has a double quote, which a list of files cannot hold",
                           url_without_secrets(path, &memory)),
                    errhint("Use the option files_func."));
        appendStringInfo(&option, strpbrk(path, PATH_SEPARATORS) ? "%s\"%s\"" : "%s%s",
                         i > 0 ? " " : "", path);
    }
    return option.data;
}

/*
 * Creates the table, and infers its columns if `columns` is NIL. In both SQL functions, the last
 * three arguments are the listing function, its argument, and the options.
 */
static void create_table(FunctionCallInfo fcinfo, List *columns) {
    int last = PG_NARGS() - 1;
    char *table = TextDatumGetCString(required_argument(fcinfo, ARGUMENT_TABLE, "tablename"));
    char *server = TextDatumGetCString(required_argument(fcinfo, ARGUMENT_SERVER, "servername"));
    char *schema = PG_ARGISNULL(ARGUMENT_SCHEMA)
                       ? NULL
                       : TextDatumGetCString(PG_GETARG_DATUM(ARGUMENT_SCHEMA));

    List *definitions = PG_ARGISNULL(last) ? NIL : options_of(PG_GETARG_JSONB_P(last));
    TableOptions options = table_options_from(definitions);
    PathList paths = call_path_function(
        DatumGetObjectId(required_argument(fcinfo, last - 2, "func")), fcinfo->args[last - 1]);
    require_path_privilege(paths, "import files");
    definitions = lcons(makeDefElem("filename", (Node *)makeString(filename_option_of(paths)), -1),
                        definitions);
    if (!columns) {
        Scratch memory = scratch_in(arena_of(CurrentMemoryContext));
        Listing listing = listing_in(store_for_import(require_server(server), &options), &memory);
        FileList files = file_list_from(&listing, &options, &paths);
        columns = define_new_table(table, listing.store, &options, &files);
    }
    run_statement(create_table_statement(quote_qualified_identifier(schema, table), columns, server,
                                         definitions));
}

SQL_FUNCTION(import_parquet);
Datum import_parquet(PG_FUNCTION_ARGS) {
    create_table(fcinfo, NIL);
    PG_RETURN_VOID();
}

SQL_FUNCTION(import_parquet_with_attrs);
Datum import_parquet_with_attrs(PG_FUNCTION_ARGS) {
    Datum *names, *types;
    int name_count, type_count;
    List *columns = NIL;
    /* Early builds of adjust/parquet_fdw declared this symbol with other arguments. */
    if (get_fn_expr_argtype(fcinfo->flinfo, ARGUMENT_NAMES) != TEXTARRAYOID)
        ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
                errmsg("this form of import_parquet() is not supported"),
                errhint("Call import_parquet_explicit()."));
    deconstruct_array(DatumGetArrayTypeP(required_argument(fcinfo, ARGUMENT_NAMES, "attnames")),
                      TEXTOID, -1, false, TYPALIGN_INT, &names, NULL, &name_count);
    deconstruct_array(DatumGetArrayTypeP(required_argument(fcinfo, ARGUMENT_TYPES, "atttypes")),
                      REGTYPEOID, sizeof(Oid), true, TYPALIGN_INT, &types, NULL, &type_count);
    if (name_count != type_count || name_count == 0)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("attnames and atttypes must have the same length, and not be empty"));
    for (int i = 0; i < name_count; i++)
        columns =
            lappend(columns, psprintf("%s %s", quote_identifier(TextDatumGetCString(names[i])),
                                      format_type_be_qualified(DatumGetObjectId(types[i]))));
    create_table(fcinfo, columns);
    PG_RETURN_VOID();
}
