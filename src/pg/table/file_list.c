#include "pg/table/file_list.h"

#include "access/htup_details.h"
#include "catalog/pg_authid.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "parser/parse_func.h"
#include "utils/acl.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/regproc.h"
#include "utils/syscache.h"

#include "pg/catalog/privileges.h"
#include "pg/host/host.h"
#include "pg/host/path_encoding.h"
#include "pg/table/table_request.h"
#include "pg/write/draft_set.h"

PathList call_path_function(Oid function, NullableDatum argument) {
    Oid *argument_types;
    int argument_count;
    if (get_func_signature(function, &argument_types, &argument_count) != TEXTARRAYOID ||
        argument_count != 1 || argument_types[0] != JSONBOID || get_func_retset(function) ||
        get_func_prokind(function) != PROKIND_FUNCTION)
        ereport(
            ERROR, errcode(ERRCODE_INVALID_FUNCTION_DEFINITION),
            errmsg("function %s must take jsonb and return text[]", format_procedure(function)));
    if (!may_execute(function, GetUserId()))
        aclcheck_error(ACLCHECK_NO_PRIV, OBJECT_FUNCTION, get_func_name(function));

    FmgrInfo info;
    LOCAL_FCINFO(call, 1);
    fmgr_info(function, &info);
    InitFunctionCallInfoData(*call, &info, 1, InvalidOid, NULL, NULL);
    call->args[0] = argument;
    call->isnull = info.fn_strict && argument.isnull;
    Datum result = call->isnull ? 0 : FunctionCallInvoke(call);

    PathList paths = {0};
    Datum *elements = NULL;
    if (call->isnull || array_contains_nulls(DatumGetArrayTypeP(result)))
        ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
                errmsg("function %s returned NULL in place of a path", format_procedure(function)),
                errhint("Return an empty array when there are no files."));
    deconstruct_array(DatumGetArrayTypeP(result), TEXTOID, -1, false, TYPALIGN_INT, &elements, NULL,
                      &paths.count);
    paths.paths = palloc(paths.count * sizeof *paths.paths);
    for (int i = 0; i < paths.count; i++)
        paths.paths[i] = TextDatumGetCString(elements[i]);
    return paths;
}

static const char *schema_identifier(Oid schema) {
    return quote_identifier(get_namespace_name(schema));
}

/*
 * Looks up a files_func. An unqualified name is sought in the table's schema first, so that it
 * means the same to every reader.
 */
static Oid find_files_func(Oid relation, const char *name) {
    List *names = parse_qualified_name(name);
    Oid argument = JSONBOID, function = InvalidOid;
    if (list_length(names) == 1)
        function = GetSysCacheOid3(PROCNAMEARGSNSP, Anum_pg_proc_oid,
                                   CStringGetDatum(strVal(linitial(names))),
                                   PointerGetDatum(buildoidvector(&argument, 1)),
                                   ObjectIdGetDatum(get_rel_namespace(relation)));
    return OidIsValid(function) ? function : LookupFuncName(names, 1, &argument, false);
}

PathList call_files_func(Oid relation, const TableOptions *options) {
    Oid table_owner = relation_owner(relation),
        function = find_files_func(relation, options->files_func);
    require_file_privilege(
        table_owner,
        psprintf("read the files that \"%s\" lists for its table's owner", options->files_func));
    /*
     * The function's owner must be trusted too. Otherwise a reader could put a function of their
     * own on the search path, and name any file.
     */
    require_file_privilege(
        GetSysCacheOid1(PROCOID, Anum_pg_proc_proowner, ObjectIdGetDatum(function)),
        psprintf("read the files that \"%s\" lists for its own owner", options->files_func));

    /* A reader who may not name files must not steer the function through the search path. */
    int level = NewGUCNestLevel();
    if (!has_privs_of_role(GetUserId(), ROLE_PG_READ_SERVER_FILES)) {
        const char *path =
            psprintf("%s, %s, pg_temp", schema_identifier(get_func_namespace(function)),
                     schema_identifier(get_rel_namespace(relation)));
        set_config_option("search_path", path, PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true, 0,
                          false);
    }
    NullableDatum argument = {.isnull = !options->files_func_arg};
    if (!argument.isnull)
        argument.value = DirectFunctionCall1(jsonb_in, CStringGetDatum(options->files_func_arg));
    PathList paths = call_path_function(function, argument);
    AtEOXact_GUC(true, level);
    return paths;
}

static PathList paths_to_list(const TableOptions *options, const PathList *literal_paths,
                              Scratch *memory) {
    if (options->catalog_table)
        return (PathList){0};
    PathList named =
        literal_paths ? *literal_paths
                      : listing_paths_of_option(options->filename ? options->filename : "", memory);
    PathList paths = {SCRATCH_ARRAY(memory, const char *, named.count), named.count};
    /* The listed files point into these, and may outlast the current memory context. */
    for (int i = 0; i < named.count; i++)
        paths.paths[i] = scratch_string(memory, path_from_database(named.paths[i]));
    return paths;
}

/* The directory of a writable table need not exist before its first rows are committed. */
static void list_writable_table(Listing *listing, const TableOptions *options) {
    const char *named = scratch_string(listing->memory, path_from_database(options->filename)),
               *directory = scratch_string(listing->memory, as_directory(named));
    ListedPath listed = listed_path_of(named, listing->memory);
    PathKind kind = store_path_kind(listing->store, &listed);
    if (kind == PATH_FILE)
        ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
                errmsg("a writable table must name a directory, but \"%s\" is a file",
                       options->filename));
    if (kind == PATH_DIRECTORY)
        listing_add(listing, (PathList){&directory, 1}, true);
    list_waiting_drafts(directory, listing);
}

FileList file_list_from(Listing *listing, const TableOptions *options,
                        const PathList *literal_paths) {
    TableSnapshot *snapshot = NULL;
    if (options->writable && !literal_paths) {
        list_writable_table(listing, options);
    } else {
        TableRequest request = table_request_for(
            listing->store, options, paths_to_list(options, literal_paths, listing->memory),
            literal_paths != NULL, listing->memory);
        snapshot = request.format->list_files(&request, listing);
    }
    return (FileList){BUFFER_ITEMS(&listing->files, ListedPath),
                      (int)BUFFER_COUNT(&listing->files, ListedPath),
                      listing->directories_pruned,
                      listing->unread_share,
                      listing->directories_read > 0 || options->writable,
                      snapshot,
                      listing->files_pruned};
}

TableRequest file_list_request(Oid relation, Store *store, const TableOptions *options,
                               Scratch *memory) {
    PathList paths = options->files_func ? call_files_func(relation, options) : (PathList){0};
    return table_request_for(store, options,
                             paths_to_list(options, options->files_func ? &paths : NULL, memory),
                             options->files_func != NULL, memory);
}

FileList file_list_of_table(Oid relation, Store *store, const TableOptions *options) {
    Scratch memory = scratch_in(arena_of(CurrentMemoryContext));
    Listing listing = listing_in(store, &memory);
    PathList paths = options->files_func ? call_files_func(relation, options) : (PathList){0};
    return file_list_from(&listing, options, options->files_func ? &paths : NULL);
}

bool file_list_may_be_remote(const TableOptions *options) {
    return !options->files_func && options->filename && strstr(options->filename, "://");
}

void file_list_announce(Store *store, const TableOptions *options, ListingStep step) {
    Scratch memory = scratch_in(store->memory.arena);
    Listing listing = listing_in(store, &memory);
    PathList paths = paths_to_list(options, NULL, &memory);
    listing.ignores_formats = options->format == FORMAT_PARQUET;
    if (step != ASK_FOR_FOOTERS || !names_table_with_snapshots(store, options, paths, &memory))
        listing_announce(&listing, paths, step);
    scratch_release(&memory);
}

bool file_list_has_remote(const FileList *list) {
    for (int i = 0; i < list->count; i++)
        if (url_scheme(list->files[i].path) != SCHEME_LOCAL)
            return true;
    return false;
}

static int index_in_list(const FileSample *sample, int i) {
    return sample->size > 1 ? (int)((int64)i * (sample->list->count - 1) / (sample->size - 1)) : 0;
}

static Announcement announce_sampled_file(AnnounceWindow *window, size_t i) {
    const FileSample *sample = (FileSample *)window;
    store_announce_file(sample->store, &sample->list->files[index_in_list(sample, (int)i)]);
    return ANNOUNCED;
}

FileSample file_sample_of(const FileList *list, Store *store, int most) {
    int size = Min(list->count, most);
    return (FileSample){{(size_t)size, announce_sampled_file}, list, store, size};
}

int file_sample_visit(FileSample *sample, int i) {
    announce_window_reach(&sample->window, (size_t)i);
    return index_in_list(sample, i);
}
