#include "pg/import.h"

#include "access/htup_details.h"
#include "commands/defrem.h"
#include "foreign/fdwapi.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "utils/builtins.h"

#include "base/letter_case.h"
#include "parquet/format.h"
#include "pg/ddl.h"
#include "pg/host.h"
#include "pg/inference.h"
#include "storage/directory.h"

typedef struct Importer {
    ImportForeignSchemaStmt *statement;
    List *definitions; /* of DefElem, without filename */
    TableOptions options;
    Scratch memory;
    List *names, *statements;
} Importer;

/* The length of a Parquet suffix, or 0. */
static size_t suffix_length(const char *name) {
    const char *dot = strrchr(name, '.');
    return dot && (pg_strcasecmp(dot, ".parquet") == 0 || pg_strcasecmp(dot, ".parq") == 0 ||
                   pg_strcasecmp(dot, ".pq") == 0)
               ? strlen(dot)
               : 0;
}

static bool looks_like_parquet(const char *path, Arena *parent) {
    if (suffix_length(path) > 0)
        return true;
    if (path_kind(path) != PATH_FILE)
        return false;
    uint8_t magic[MAGIC_BYTES] = {0};
    Arena *arena = arena_create(parent, "parquet_fdw import");
    HostFile *file = host_file_open(arena, path);
    bool matches = file && host_file_read(file, magic, sizeof magic, 0) == sizeof magic &&
                   memcmp(magic, "PAR1", sizeof magic) == 0;
    arena_destroy(arena);
    return matches;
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

static void import_path(Importer *importer, const char *path, const char *entry, PathKind kind) {
    Arena *arena = importer->memory.arena;
    if (kind == PATH_FILE && !looks_like_parquet(path, arena))
        return;
    char *name = table_name_of(importer, entry);
    importer->names = lappend(importer->names, name);
    if (!IsImportableForeignTable(name, importer->statement))
        return;

    const char *format =
        kind == PATH_DIRECTORY ? directory_table_format(path, &importer->memory) : NULL;
    if (format) {
        ereport(
            WARNING, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
            errmsg("skipping %s table \"%s\", whose files may hold deleted rows", format, name));
        return;
    }
    Listing listing = listing_in(&importer->memory);
    FileList files = file_list_from(&listing, &importer->options, &(PathList){&path, 1});
    int foreign = 0;
    for (int i = 0; i < files.count; i++)
        foreign += !looks_like_parquet(files.files[i].path, arena);
    if (foreign > 0 && foreign < files.count)
        ereport(
            WARNING, errcode(ERRCODE_WRONG_OBJECT_TYPE),
            errmsg("skipping directory \"%s\", which also holds files that are not Parquet", name),
            errhint("Create a table for it with a glob."));
    if (foreign > 0 || files.count == 0)
        return;

    List *columns = infer_column_definitions(&importer->options, &files);
    if (list_length(columns) > MaxHeapAttributeNumber) {
        ereport(WARNING, errcode(ERRCODE_TOO_MANY_COLUMNS),
                errmsg("skipping \"%s\", which has %d columns", name, list_length(columns)),
                errhint("Create a table with only the columns that you need."));
        return;
    }
    List *definitions = lcons(
        makeDefElem("filename", (Node *)makeString(printable_text(bytes_of_string(path))), -1),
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

/* A directory of partitions, or of a table format, is one data set and not a schema of them. */
static bool is_one_data_set(const Importer *importer, const char *path, Directory directory,
                            Scratch *memory) {
    bool has_partitions = false;
    for (size_t i = 0; i < directory.count; i++) {
        const DirectoryEntry *entry = &directory.entries[i];
        if (name_is_bookkeeping(entry->name))
            continue;
        if (entry->kind != PATH_DIRECTORY || !strchr(entry->name, '='))
            return directory_table_format(path, memory) != NULL;
        has_partitions = importer->options.hive_partitioning;
    }
    return has_partitions;
}

List *import_schema(ImportForeignSchemaStmt *statement, Oid server) {
    Importer importer = {statement, .options = table_options_from(statement->options),
                         .memory = scratch_in(arena_of(CurrentMemoryContext))};
    const char *path =
        importer.options.filename ? importer.options.filename : statement->remote_schema;
    ListCell *cell;
    require_file_privilege(GetUserId(), "import files");
    if (importer.options.files_func)
        ereport(ERROR, errcode(ERRCODE_FDW_INVALID_OPTION_NAME),
                errmsg("option \"files_func\" cannot be used in an import"));
    if (path_is_url(path))
        ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
                errmsg("cannot import \"%s\": only local paths are supported", path));
    foreach (cell, statement->options)
        if (strcmp(lfirst_node(DefElem, cell)->defname, "filename") != 0)
            importer.definitions = lappend(importer.definitions, lfirst(cell));

    PathKind kind = path_kind(path);
    if (kind == PATH_MISSING)
        ereport(ERROR, errcode(ERRCODE_UNDEFINED_FILE),
                errmsg("directory \"%s\" does not exist", path),
                strlen(path) == NAMEDATALEN - 1
                    ? errhint("PostgreSQL cuts a schema name to %d bytes. Give a longer path in "
                              "OPTIONS (filename '...').",
                              NAMEDATALEN - 1)
                    : 0);
    Directory directory =
        kind == PATH_DIRECTORY ? directory_read(path, &importer.memory) : (Directory){0};
    if (kind == PATH_FILE || is_one_data_set(&importer, path, directory, &importer.memory)) {
        import_path(&importer, path, last_segment(path), kind);
        return importer.statements;
    }
    for (const DirectoryEntry *entry = directory.entries;
         entry < directory.entries + directory.count; entry++)
        if (!name_is_bookkeeping(entry->name))
            import_path(&importer, path_join(path, entry->name, &importer.memory), entry->name,
                        entry->kind);
    return importer.statements;
}
