#include "pg/table/missing_columns.h"

#include "utils/lsyscache.h"

#include "pg/host/error_trap.h"
#include "pg/host/host.h"
#include "pg/table/column_shape.h"
#include "pg/table/path_columns.h"

#define MOST_SEARCHED 128 /* files, and directories */

/* Returns the name in the file that the column's might be a typo for, or an empty string. */
static const char *similar_name(const TableColumn *column, const Schema *schema) {
    Scratch memory = scratch_in(arena_of(CurrentMemoryContext));
    List *names = NIL;
    for (const SchemaNode *node = schema->nodes + 1; node < schema->nodes + schema->node_count;
         node++)
        if (node->parent->max_repetition == 0)
            names =
                lappend(names, printable_text(bytes_of_string(schema_dotted_name(node, &memory))));
    const char *nearest = nearest_name(printable_text(column->name_in_file), names);
    return nearest ? nearest : "";
}

static int hint_at(const char *similar) {
    return *similar ? errhint("Perhaps you meant the file's column \"%s\".", similar)
                    : errhint("parquet_schema() lists a file's columns. The table option "
                              "missing_columns 'null' allows absent ones.");
}

static void prepare_hint(Table *table, int index, const Schema *schema) {
    TableColumn *column = &table->columns[index];
    if (!table->was_found[index] && !column->similar_name)
        column->similar_name = MemoryContextStrdup(table->context, similar_name(column, schema));
}

void note_missing_column(Table *table, int index, const Schema *schema, const char *file) {
    const TableColumn *column = &table->columns[index];
    if (table->options.missing_columns == MISSING_ERROR)
        ereport(ERROR, errcode(ERRCODE_UNDEFINED_COLUMN),
                errmsg("column \"%s\" does not exist in %s", printable_text(column->name_in_file),
                       describe_place(place_of_file(file))),
                hint_at(similar_name(column, schema)));
    if (table->options.missing_columns == MISSING_WARN)
        prepare_hint(table, index, schema);
}

static bool has_found_all(const Table *table) {
    return !memchr(table->was_found, false, (size_t)table->attribute_count);
}

typedef struct Search {
    Table *table;
    FileList files;
    const PathList *literal_paths;
    const ListedPath *file;
    Arena *file_arena;
} Search;

static void list_without_pruning(void *argument) {
    Search *search = argument;
    Scratch memory = scratch_in(arena_of(search->table->context));
    Listing listing = listing_in(search->table->store, &memory);
    listing.directory_limit = MOST_SEARCHED;
    search->files = file_list_from(&listing, &search->table->options, search->literal_paths);
}

/*
 * This runs as the query ends, when no user's function may be called any more. So it asks for no
 * keys, and cannot see into an encrypted footer.
 */
static void search_file(void *argument) {
    const Search *search = argument;
    Table *table = search->table;
    const char *path = search->file->path;
    Scratch memory = scratch_in(search->file_arena);
    Source *source = store_open(table->store, search->file, memory.arena);
    Schema *schema = &footer_read(source, NULL, (ColumnChoice){0}, memory.arena)->schema;
    PathValues values = path_values_for(&table->options, search->file, &memory);
    for (int i = 0; i < table->attribute_count; i++) {
        const TableColumn *column = &table->columns[i];
        table->was_found[i] = table->was_found[i] || path_value_for(column, &values) ||
                              table_find_in_file(column, schema, path) ||
                              shape_within_collection(schema, column->name_in_file, &memory,
                                                      place_of_file(path), &(Shape){0});
        prepare_hint(table, i, schema);
    }
}

/* The query has not needed this file, so a fault of it is none of the query's business. */
static void try_file(Search *search, int file) {
    search->file = &search->files.files[file];
    search->file_arena = arena_create(arena_of(search->table->context), "parquet_fdw search");
    trap_error(search_file, search);
    arena_destroy(search->file_arena);
}

/* Returns false if the table has files that it did not look at. A snapshot's schema covers all. */
static bool search_other_files(Search search) {
    if (search.files.snapshot)
        return true;
    if (search.files.directories_pruned > 0)
        trap_error(list_without_pruning, &search);
    FileSample sample = file_sample_of(&search.files, search.table->store, MOST_SEARCHED);
    /* The last file is mostly the newest, and so the likeliest to have an added column. */
    if (sample.size > 0)
        try_file(&search, search.files.count - 1);
    for (int i = 0; i < sample.size - 1 && !has_found_all(search.table); i++)
        try_file(&search, file_sample_visit(&sample, i));
    return sample.size == search.files.count && search.files.unread_share == 0;
}

static void warn_of_unknown_field(const TableColumn *column) {
    const char *similar = column->similar_name;
    ereport(
        WARNING, errcode(ERRCODE_UNDEFINED_COLUMN),
        errmsg("column \"%s\" is not in the schema of the Delta Lake or Iceberg table, and is NULL",
               printable_text(column->name_in_file)),
        similar && *similar ? errhint("Perhaps you meant its column \"%s\".", similar)
                            : errhint("It may have been renamed or dropped. parquet_refresh() adds "
                                      "the columns that are new."));
}

void warn_of_missing_columns(Table *table, const FileList *files, const PathList *literal_paths,
                             bool is_cut_short) {
    if (!table->has_bound_file || table->options.missing_columns != MISSING_WARN ||
        has_found_all(table) ||
        (!search_other_files((Search){table, *files, literal_paths}) && is_cut_short))
        return;
    for (int i = 0; i < table->attribute_count; i++) {
        const TableColumn *column = &table->columns[i];
        if (table->was_found[i])
            continue;
        if (files->snapshot) {
            warn_of_unknown_field(column);
            continue;
        }
        ereport(WARNING, errcode(ERRCODE_UNDEFINED_COLUMN),
                errmsg("column \"%s\" is not in any file that was read%s, and is NULL",
                       printable_text(column->name_in_file),
                       OidIsValid(table->relation)
                           ? psprintf(" for \"%s\"", get_rel_name(table->relation))
                           : ""),
                hint_at(column->similar_name ? column->similar_name : ""));
    }
}
