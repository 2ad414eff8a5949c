#include "pg/commands/import.h"

#include "access/htup_details.h"
#include "commands/defrem.h"
#include "foreign/fdwapi.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "utils/builtins.h"

#include "base/letter_case.h"
#include "parquet/format/enums.h"
#include "pg/catalog/ddl.h"
#include "pg/catalog/privileges.h"
#include "pg/host/host.h"
#include "pg/host/path_encoding.h"
#include "pg/inference/inference.h"
#include "pg/store/server_store.h"
#include "storage/listing/table_format.h"
#include "storage/local/local_directory.h"
#include "storage/paths/path_names.h"

typedef struct Importer {
    ImportForeignSchemaStmt *statement;
    List *definitions; /* of DefElem, without filename */
    TableOptions options;
    Store *store;
    Scratch memory;
    List *names, *statements;
} Importer;

/* Returns the length of the name's Parquet suffix, or 0 if it has none. */
static size_t suffix_length(const char *name) {
    static const char *const suffixes[] = {".parquet", ".parq", ".pq", ".parquet.encrypted"};
    for (int i = 0; i < COUNT_OF(suffixes); i++) {
        size_t length = strlen(suffixes[i]);
        if (strlen(name) >= length && pg_strcasecmp(name + strlen(name) - length, suffixes[i]) == 0)
            return length;
    }
    return 0;
}

/*
 * Tells whether a file has Parquet's magic bytes. A local file that cannot be read does not. Of a
 * remote file the last bytes are checked, because opening it fetches its tail.
 */
static bool has_magic(Store *store, const ListedPath *listed, Arena *arena) {
    uint8_t magic[MAGIC_BYTES] = {0};
    if (url_scheme(listed->path) == SCHEME_LOCAL) {
        HostFile *file =
            local_path_kind(listed->path) == PATH_FILE ? host_file_open(arena, listed->path) : NULL;
        if (file)
            host_file_read(file, magic, sizeof magic, 0);
    } else {
        Source *source = store_open(store, listed, arena);
        if (source->size >= MAGIC_BYTES)
            source_read(source, source->size - MAGIC_BYTES, sizeof magic, magic);
    }
    return memcmp(magic, "PAR1", sizeof magic) == 0 || memcmp(magic, "PARE", sizeof magic) == 0;
}

/* Counts the files that are not Parquet. One with a Parquet suffix is trusted without a look. */
static int count_other_files(Importer *importer, const FileList *files) {
    FileList unnamed = {ARENA_NEW(importer->memory.arena, ListedPath, files->count)};
    int foreign = 0;
    for (int i = 0; i < files->count; i++)
        if (suffix_length(files->files[i].path) == 0)
            unnamed.files[unnamed.count++] = files->files[i];
    FileSample all = file_sample_of(&unnamed, importer->store, unnamed.count);
    for (int i = 0; i < unnamed.count; i++) {
        Arena *arena = arena_create(importer->memory.arena, "parquet_fdw import");
        foreign += !has_magic(importer->store, &unnamed.files[file_sample_visit(&all, i)], arena);
        arena_destroy(arena);
    }
    return foreign;
}

/*
 * Returns the filename option for a path. A remote path is quoted if it would otherwise be split
 * into several. Returns NULL if it would be split, and has a double quote of its own.
 */
static char *filename_option_of(const char *path, Scratch *memory) {
    bool is_split = url_scheme(path) != SCHEME_LOCAL &&
                    strcmp(path_list_of_option(path, memory).paths[0], path) != 0;
    if (is_split && strchr(path, '"'))
        return NULL;
    return is_split ? psprintf("\"%s\"", path) : pstrdup(path);
}

static bool is_listed_name(const char *name, void *names) {
    ListCell *cell;
    foreach (cell, (List *)names)
        if (strcmp(lfirst(cell), name) == 0)
            return true;
    return false;
}

static char *table_name_of(const Importer *importer, const char *entry) {
    char *name = pnstrdup(
        entry, strlen(entry) - (strlen(entry) > suffix_length(entry) ? suffix_length(entry) : 0));
    if (importer->options.lowercase_names)
        lower_case_in_place(name);
    return unique_identifier(printable_text(bytes_of_string(name)), is_listed_name,
                             importer->names);
}

static void import_path(Importer *importer, ListedPath listed, const char *entry, PathKind kind) {
    const char *path = listed.path;
    FileList files = {&listed, 1};
    if (kind == PATH_FILE && count_other_files(importer, &files) > 0)
        return;
    /* The name is taken before LIMIT TO or EXCEPT applies, so those do not alter other names. */
    char *name = table_name_of(importer, entry);
    importer->names = lappend(importer->names, name);
    if (!IsImportableForeignTable(name, importer->statement))
        return;

    const char *spelled = path_for_database(listed.object.address ? listed.object.address : path);
    if (!spelled) {
        ereport(WARNING, errcode(ERRCODE_UNTRANSLATABLE_CHARACTER),
                errmsg("skipping \"%s\", whose path cannot be written in the database's encoding",
                       name),
                errhint("Create a table for it with a glob."));
        return;
    }
    char *filename = filename_option_of(spelled, &importer->memory);
    if (!filename) {
        ereport(
            WARNING, errcode(ERRCODE_INVALID_NAME),
            errmsg("skipping \"%s\", whose quotes and spaces would make several paths of it", name),
            errhint("Create a table for it with a glob."));
        return;
    }
    const char *format =
        kind == PATH_DIRECTORY ? table_format_of(importer->store, path, &importer->memory) : NULL;
    if (format) {
        ereport(
            WARNING, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
            errmsg("skipping %s table \"%s\", whose files may hold deleted rows", format, name));
        return;
    }
    Listing listing = listing_in(importer->store, &importer->memory);
    const char *directory = path_join(spelled, "", &importer->memory);
    if (kind == PATH_DIRECTORY)
        files = file_list_from(&listing, &importer->options, &(PathList){&directory, 1});
    int foreign = kind == PATH_DIRECTORY ? count_other_files(importer, &files) : 0;
    if (foreign > 0 && foreign < files.count)
        ereport(
            WARNING, errcode(ERRCODE_WRONG_OBJECT_TYPE),
            errmsg("skipping directory \"%s\", which also holds files that are not Parquet", name),
            errhint("Create a table for it with a glob."));
    if (foreign > 0 || files.count == 0)
        return;

    List *columns = infer_column_definitions(importer->store, &importer->options, &files);
    if (list_length(columns) > MaxHeapAttributeNumber) {
        ereport(WARNING, errcode(ERRCODE_TOO_MANY_COLUMNS),
                errmsg("skipping \"%s\", which has %d columns", name, list_length(columns)),
                errhint("Create a table with only the columns that you need."));
        return;
    }
    List *definitions = lcons(makeDefElem("filename", (Node *)makeString(filename), -1),
                              list_copy(importer->definitions));
    importer->statements =
        lappend(importer->statements,
                create_table_statement(quote_identifier(name), columns,
                                       importer->statement->server_name, definitions));
}

static const char *last_segment(const char *path) {
    size_t end = strlen(path), start;
    while (end > 1 && path[end - 1] == '/')
        end--;
    for (start = end; start > 0 && path[start - 1] != '/';)
        start--;
    return start < end ? pnstrdup(path + start, end - start) : "data";
}

/*
 * Tells whether a directory is one table rather than a schema of them. That is so if it holds only
 * key=value partitions, or is the top of a table format.
 */
static bool is_one_data_set(const Importer *importer, const char *path, Directory directory,
                            Scratch *memory) {
    bool has_partitions = false;
    for (size_t i = 0; i < directory.count; i++) {
        const DirectoryEntry *entry = &directory.entries[i];
        if (name_is_bookkeeping(entry->name))
            continue;
        if (entry->kind != PATH_DIRECTORY || !strchr(entry->name, '='))
            return table_format_of(importer->store, path, memory) != NULL;
        has_partitions = importer->options.hive_partitioning;
    }
    return has_partitions;
}

static ListedPath path_of_entry(Importer *importer, const char *directory,
                                const DirectoryEntry *entry) {
    ListedPath listed =
        listed_path_of(path_join(directory, entry->name, &importer->memory), &importer->memory);
    listed.object = entry->object;
    return listed;
}

typedef struct EntryWindow {
    AnnounceWindow window;
    Importer *importer;
    const char *path;
    const DirectoryEntry *entries;
} EntryWindow;

static Announcement announce_entry(AnnounceWindow *window, size_t index) {
    const EntryWindow *directory = (EntryWindow *)window;
    const DirectoryEntry *entry = &directory->entries[index];
    if (entry->kind != PATH_FILE || name_is_bookkeeping(entry->name))
        return PASSED_OVER;
    ListedPath listed = path_of_entry(directory->importer, directory->path, entry);
    store_announce_file(directory->importer->store, &listed);
    return ANNOUNCED;
}

static void import_entries(Importer *importer, const char *path, Directory directory) {
    EntryWindow ahead = {{directory.count, announce_entry}, importer, path, directory.entries};
    for (size_t i = 0; i < directory.count; i++) {
        /* Under LIMIT TO, most footers are not wanted. */
        if (importer->statement->list_type != FDW_IMPORT_SCHEMA_LIMIT_TO)
            announce_window_reach(&ahead.window, i);
        const DirectoryEntry *entry = &directory.entries[i];
        if (!name_is_bookkeeping(entry->name))
            import_path(importer, path_of_entry(importer, path, entry), entry->name, entry->kind);
    }
}

List *import_schema(ImportForeignSchemaStmt *statement, Oid server) {
    TableOptions options = table_options_from(statement->options);
    Importer importer = {statement, .options = options, .store = store_for_import(server, &options),
                         .memory = scratch_in(arena_of(CurrentMemoryContext))};
    const char *named =
        importer.options.filename ? importer.options.filename : statement->remote_schema;
    ListCell *cell;
    require_path_privilege((PathList){&named, 1}, "import files");
    if (importer.options.files_func)
        ereport(ERROR, errcode(ERRCODE_FDW_INVALID_OPTION_NAME),
                errmsg("option \"files_func\" cannot be used in an import"));
    foreach (cell, statement->options)
        if (strcmp(lfirst_node(DefElem, cell)->defname, "filename") != 0)
            importer.definitions = lappend(importer.definitions, lfirst(cell));

    ListedPath listed = listed_path_of(path_from_database(named), &importer.memory);
    const char *path = listed.path;
    PathKind kind = store_path_kind(importer.store, &listed);
    bool may_be_cut = strlen(named) == NAMEDATALEN - 1;
    if (kind == PATH_MISSING && url_scheme(path) != SCHEME_LOCAL && !may_be_cut)
        store_fail_missing(importer.store, &listed);
    if (kind == PATH_MISSING)
        ereport(ERROR, errcode(ERRCODE_UNDEFINED_FILE),
                errmsg("directory \"%s\" does not exist", named),
                may_be_cut
                    ? errhint("PostgreSQL cuts a schema name to %d bytes. Give a longer path in "
                              "OPTIONS (filename '...').",
                              NAMEDATALEN - 1)
                    : 0);
    Directory directory = kind == PATH_DIRECTORY
                              ? store_directory(importer.store, path, "", &importer.memory)
                              : (Directory){0};
    if (kind == PATH_FILE || is_one_data_set(&importer, path, directory, &importer.memory)) {
        import_path(&importer, listed, last_segment(path), kind);
        return importer.statements;
    }
    import_entries(&importer, path, directory);
    return importer.statements;
}
