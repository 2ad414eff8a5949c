#include "pg/inference/inference.h"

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
#include "parquet/metadata/arrow_schema.h"
#include "pg/catalog/ddl.h"
#include "pg/host/host.h"
#include "pg/inference/path_types.h"
#include "pg/store/server_store.h"
#include "pg/table/path_columns.h"

#define MOST_SAMPLED_FILES 128

/* What some of the files say of a column's type. */
typedef struct Evidence {
    SqlType type;            /* invalid while only NULLs have been seen */
    unsigned duration_units; /* a bit for each TimeUnit seen; UNIT_NONE means no duration */
} Evidence;

typedef struct InferredColumn {
    Bytes name;
    Evidence with_rows, without_rows; /* from the files that have rows, and from the others */
    PathTypeGuess in_paths;
    int last_file; /* the last sampled file that had it, or ABSENT when only paths do */
    int place;     /* its index among the columns of a file that has it */
    bool has_decimals;
    bool needs_place; /* some file has several columns of this name */
} InferredColumn;

/* The columns whose names have the same hash when case is ignored. */
typedef struct NameBucket {
    uint64 hash;
    List *columns;
} NameBucket;

typedef struct Inference {
    Store *store;
    const TableOptions *options;
    List *columns;
    HTAB *by_name;
    Scratch memory;
    bool sees_all_files; /* the sample is every file that the table will ever have */
} Inference;

/*
 * Finds or adds the column for a name in `file`, which is ABSENT for a name in a path. Names that
 * are equal, or differ only in case, are one column unless the same file has both. When a file
 * repeats a name exactly, those columns can be told apart only by their places.
 */
static InferredColumn *column_named(Inference *inference, Bytes name, int file) {
    uint64 hash = caseless_hash(name);
    bool found, is_repeated = false;
    NameBucket *bucket = hash_search(inference->by_name, &hash, HASH_ENTER, &found);
    InferredColumn *column = NULL;
    ListCell *cell;
    if (!found)
        bucket->columns = NIL;
    foreach (cell, bucket->columns) {
        InferredColumn *known = lfirst(cell);
        bool is_exact = bytes_equal(known->name, name);
        if (file != ABSENT && known->last_file == file) {
            known->needs_place |= is_exact;
            is_repeated |= is_exact;
        } else if (is_exact) {
            return known;
        } else if (!column && caseless_equal(known->name, name)) {
            column = known;
        }
    }
    if (column && !is_repeated)
        return column;
    column = palloc(sizeof *column);
    *column = (InferredColumn){scratch_copy(&inference->memory, name), .last_file = ABSENT,
                               .needs_place = is_repeated};
    bucket->columns = lappend(bucket->columns, column);
    inference->columns = lappend(inference->columns, column);
    return column;
}

static void widen(Evidence *evidence, SqlType type, TimeUnit duration_unit) {
    if (!OidIsValid(type.id))
        return;
    evidence->type = OidIsValid(evidence->type.id) ? common_type(evidence->type, type) : type;
    evidence->duration_units |= 1U << duration_unit;
}

static SqlType type_of_node(const Inference *inference, const SchemaNode *node, Scratch *memory,
                            const char *file) {
    if (node_is_scalar(node) && node->meaning.kind == LOGICAL_ALWAYS_NULL)
        return (SqlType){InvalidOid};
    Shape shape = shape_of(node, memory, place_of_file(file));
    return inferred_type(&shape, inference->options->binary_as_text);
}

/* One file that inference looks at. */
typedef struct SampledFile {
    const char *path;
    int index;
    Footer *footer;
    Scratch memory;
} SampledFile;

static bool has_namesake(const SchemaNode *node) {
    FOR_EACH_CHILD (sibling, node->parent)
        if (sibling != node && bytes_equal(sibling->name, node->name))
            return true;
    return false;
}

/*
 * A struct stays whole unless each field's dotted name leads back to that field, and to no other.
 */
static bool should_flatten(const Inference *inference, SampledFile *file, const SchemaNode *node) {
    Place place = place_of_file(file->path);
    if (!inference->options->flatten_structs || node_is_leaf(node) ||
        shape_of(node, &file->memory, place).kind != SHAPE_STRUCT || has_namesake(node))
        return false;
    FOR_EACH_CHILD (field, node) {
        CHECK_FOR_INTERRUPTS();
        if (has_namesake(field) ||
            schema_find_column(&file->footer->schema,
                               bytes_of_string(schema_dotted_name(field, &file->memory)),
                               place) != field)
            return false;
    }
    return true;
}

static void add_columns_of(Inference *inference, SampledFile *file, const SchemaNode *parent) {
    int place = -1;
    FOR_EACH_CHILD (node, parent) {
        CHECK_FOR_INTERRUPTS();
        place++;
        /* A struct without leaves stores nothing. */
        if (node->leaf_count == 0)
            continue;
        if (should_flatten(inference, file, node)) {
            add_columns_of(inference, file, node);
            continue;
        }
        Bytes name = node->depth == 1 ? node->name
                                      : bytes_of_string(schema_dotted_name(node, &file->memory));
        InferredColumn *column = column_named(inference, name, file->index);
        bool is_new = column->last_file == ABSENT;
        column->last_file = file->index;
        if (!column->needs_place || is_new)
            column->place = place;
        const SchemaNode *leaf = file->footer->schema.leaves[node->first_leaf];
        column->has_decimals |= leaf->meaning.kind == LOGICAL_DECIMAL;
        widen(file->footer->row_count > 0 ? &column->with_rows : &column->without_rows,
              type_of_node(inference, node, &file->memory, file->path), leaf->duration_unit);
    }
}

static void add_file_columns(Inference *inference, const ListedPath *listed, int index) {
    Arena *arena = arena_create(inference->memory.arena, "parquet_fdw inference");
    Source *source = store_open(inference->store, listed, arena);
    SampledFile file = {listed->path, index,
                        store_read_footer(inference->store, source, (ColumnChoice){0}),
                        scratch_in(arena)};
    arrow_schema_load_durations(file.footer, source);
    add_columns_of(inference, &file, file.footer->schema.nodes);
    arena_destroy(arena);
}

/* Looks at every path and not just a sample, since one odd value can change a column's type. */
static void add_path_columns(Inference *inference, const TableOptions *options,
                             const FileList *files) {
    Scratch memory = scratch_in(inference->memory.arena);
    for (int file = 0; file < files->count; file++) {
        CHECK_FOR_INTERRUPTS();
        scratch_reset(&memory);
        PathValues values = path_values_for(options, &files->files[file], &memory);
        for (int i = 0; i < values.count; i++) {
            InferredColumn *column = column_named(inference, values.values[i].name, ABSENT);
            if (!OidIsValid(column->with_rows.type.id))
                path_type_consider(&column->in_paths, values.values[i].text);
        }
    }
}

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

static SqlType final_type(const Inference *inference, const InferredColumn *column) {
    if (OidIsValid(column->in_paths.type.id))
        return column->in_paths.type;
    /* Writers guess the types of a file without rows, so such files are the last resort. */
    const Evidence *evidence =
        OidIsValid(column->with_rows.type.id) ? &column->with_rows : &column->without_rows;
    SqlType type = OidIsValid(evidence->type.id) ? evidence->type : (SqlType){TEXTOID, -1};

    /*
     * Some writers give each file just the digits that its values need. So the precision and scale
     * are kept only if no other file can turn up.
     */
    if (column->has_decimals && !inference->sees_all_files)
        type.typmod = -1;

    /* Durations in several units cannot share a column as numbers, so they become intervals. */
    unsigned units = evidence->duration_units;
    if (!(units & 1U << UNIT_NONE) && (units & (units - 1)) && type.id != JSONBOID)
        return (SqlType){type.id == INT8OID ? INTERVALOID : INTERVALARRAYOID, -1};
    return type;
}

/* Tells whether a cast to the type may round, as it would if a later file had a wider type. */
static bool type_may_round(Oid type) {
    Oid element = get_element_type(type);
    type = OidIsValid(element) ? element : type;
    return type == DATEOID || TypeCategory(type) == TYPCATEGORY_NUMERIC;
}

static char *definition_of(const Inference *inference, const InferredColumn *column, HTAB *taken) {
    char *in_file = printable_text(column->name),
         *wanted = pnstrdup((const char *)column->name.data, column->name.size);
    if (inference->options->lowercase_names)
        lower_case_in_place(wanted);
    const char *name = unique_identifier(
        *wanted ? printable_text(bytes_of_string(wanted)) : "column", was_taken_else_take, taken);
    SqlType type = final_type(inference, column);
    List *options = NIL;
    if (column->needs_place || strcmp(name, in_file) != 0)
        options = lappend(options, psprintf("column_name %s", quote_literal_cstr(in_file)));
    if (column->needs_place)
        options = lappend(options, psprintf("column_index '%d'", column->place));
    if (type_may_round(type.id))
        options =
            lappend(options, psprintf("inferred_as %s", quote_literal_cstr(sql_type_name(type))));
    return psprintf("%s %s%s", quote_identifier(name),
                    format_type_extended(type.id, type.typmod,
                                         FORMAT_TYPE_TYPEMOD_GIVEN | FORMAT_TYPE_FORCE_QUALIFY),
                    options ? psprintf(" OPTIONS (%s)", comma_separated("", options)) : "");
}

List *infer_column_definitions(Store *store, const TableOptions *options, const FileList *files) {
    HASHCTL buckets = {
        .keysize = sizeof(uint64), .entrysize = sizeof(NameBucket), .hcxt = CurrentMemoryContext};
    HASHCTL names = {
        .keysize = NAMEDATALEN, .entrysize = NAMEDATALEN, .hcxt = CurrentMemoryContext};
    Inference inference = {store, options, NIL,
                           hash_create("parquet_fdw inferred columns", 64, &buckets,
                                       HASH_ELEM | HASH_BLOBS | HASH_CONTEXT),
                           scratch_in(arena_of(CurrentMemoryContext))};
    FileSample sample = file_sample_of(files, store, MOST_SAMPLED_FILES);
    inference.sees_all_files =
        sample.size == files->count && !files->may_grow && !options->files_func;
    for (int i = 0; i < sample.size; i++)
        add_file_columns(&inference, &files->files[file_sample_visit(&sample, i)], i);
    add_path_columns(&inference, options, files);

    HTAB *taken = hash_create("parquet_fdw column names", 64, &names,
                              HASH_ELEM | HASH_STRINGS | HASH_CONTEXT);
    List *definitions = NIL;
    ListCell *cell;
    foreach (cell, inference.columns)
        definitions = lappend(definitions, definition_of(&inference, lfirst(cell), taken));
    return definitions;
}

void require_usable_columns(List *definitions, const FileList *files) {
    if (files->count == 0)
        ereport(ERROR, errcode(ERRCODE_UNDEFINED_FILE),
                errmsg("there is no file to take the columns from"),
                errhint("List the columns, or add a file first."));
    if (list_length(definitions) > MaxHeapAttributeNumber)
        ereport(ERROR, errcode(ERRCODE_TOO_MANY_COLUMNS),
                errmsg("%s has %d columns, and a table can have at most %d",
                       describe_place(place_of_file(files->files[0].path)),
                       list_length(definitions), MaxHeapAttributeNumber),
                errhint("Declare only the columns that you need."));
}
