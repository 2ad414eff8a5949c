#include "pg/inference/inference.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/hsearch.h"

#include "base/letter_case.h"
#include "parquet/metadata/arrow_schema.h"
#include "pg/host/host.h"
#include "pg/inference/path_types.h"
#include "pg/store/invalid_files.h"
#include "pg/table/path_columns.h"

/* What some of the files say of a column's type. */
typedef struct Evidence {
    SqlType type;            /* invalid while only NULLs have been seen */
    unsigned duration_units; /* a bit for each TimeUnit seen; UNIT_NONE means no duration */
    List *sightings;         /* of TypeSighting */
} Evidence;

/* What is known so far of one column. */
typedef struct Candidate {
    Bytes name;
    Evidence with_rows, without_rows; /* from the files that have rows, and from the others */
    PathTypeGuess in_paths;
    int last_file; /* the last sampled file that had it, or ABSENT when only paths do */
    int place;     /* its index among the columns of a file that has it */
    bool has_decimals;
    bool needs_place; /* some file has several columns of this name */
} Candidate;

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
    List *invalid_files;
} Inference;

/*
 * Finds or adds the column for a name in `file`, which is ABSENT for a name in a path. Names that
 * are equal, or differ only in case, are one column unless the same file has both. When a file
 * repeats a name exactly, those columns can be told apart only by their places.
 */
static Candidate *column_named(Inference *inference, Bytes name, int file) {
    uint64 hash = caseless_hash(name);
    bool found, is_repeated = false;
    NameBucket *bucket = hash_search(inference->by_name, &hash, HASH_ENTER, &found);
    Candidate *column = NULL;
    ListCell *cell;
    if (!found)
        bucket->columns = NIL;
    foreach (cell, bucket->columns) {
        Candidate *known = lfirst(cell);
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
    *column = (Candidate){scratch_copy(&inference->memory, name), .last_file = ABSENT,
                          .needs_place = is_repeated};
    bucket->columns = lappend(bucket->columns, column);
    inference->columns = lappend(inference->columns, column);
    return column;
}

static void widen(Evidence *evidence, SqlType type, TimeUnit duration_unit, const char *path) {
    if (!OidIsValid(type.id))
        return;
    evidence->sightings = sightings_with(evidence->sightings, type, path);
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
        Candidate *column = column_named(inference, name, file->index);
        bool is_new = column->last_file == ABSENT;
        column->last_file = file->index;
        if (!column->needs_place || is_new)
            column->place = place;
        const SchemaNode *leaf = file->footer->schema.leaves[node->first_leaf];
        column->has_decimals |= leaf->meaning.kind == LOGICAL_DECIMAL;
        widen(file->footer->row_count > 0 ? &column->with_rows : &column->without_rows,
              type_of_node(inference, node, &file->memory, file->path), leaf->duration_unit,
              file->path);
    }
}

static void add_file_columns(Inference *inference, const ListedPath *listed, int index) {
    Arena *arena = arena_create(inference->memory.arena, "parquet_fdw inference");
    Source *source = store_open(inference->store, listed, arena);
    ErrorData *defect;
    SampledFile file = {listed->path, index,
                        footer_unless_invalid(inference->store, source, (ColumnChoice){0}, &defect),
                        scratch_in(arena)};
    if (defect)
        inference->invalid_files = lappend(inference->invalid_files, defect);
    arrow_schema_load_durations(file.footer, source);
    add_columns_of(inference, &file, file.footer->schema.nodes);
    arena_destroy(arena);
}

/* A snapshot's schema holds for all of its files, and for those to come. */
static void add_snapshot_columns(Inference *inference, TableSnapshot *snapshot) {
    SampledFile schema = {"", 0, &snapshot->schema.footer, scratch_in(inference->memory.arena)};
    inference->sees_all_files = true;
    add_columns_of(inference, &schema, schema.footer->schema.nodes);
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
            Candidate *column = column_named(inference, values.values[i].name, ABSENT);
            if (!OidIsValid(column->with_rows.type.id))
                path_type_consider(&column->in_paths, values.values[i].text);
        }
    }
}

static SqlType final_type(const Inference *inference, const Candidate *column) {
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

static InferredColumn *conclude(const Inference *inference, const Candidate *candidate) {
    InferredColumn *column = palloc(sizeof *column);
    *column = (InferredColumn){candidate->name, final_type(inference, candidate),
                               candidate->last_file == ABSENT ? ABSENT : candidate->place,
                               candidate->needs_place, candidate->with_rows.sightings};
    return column;
}

InferredTable infer_table(Store *store, const TableOptions *options, const FileList *files,
                          int most_files) {
    HASHCTL buckets = {
        .keysize = sizeof(uint64), .entrysize = sizeof(NameBucket), .hcxt = CurrentMemoryContext};
    Inference inference = {store, options, NIL,
                           hash_create("parquet_fdw inferred columns", 64, &buckets,
                                       HASH_ELEM | HASH_BLOBS | HASH_CONTEXT),
                           scratch_in(arena_of(CurrentMemoryContext))};
    FileSample sample = file_sample_of(files, store, most_files);
    inference.sees_all_files =
        sample.size == files->count && !files->may_grow && !options->files_func;
    if (files->snapshot) {
        add_snapshot_columns(&inference, files->snapshot);
    } else {
        for (int i = 0; i < sample.size; i++)
            add_file_columns(&inference, &files->files[file_sample_visit(&sample, i)], i);
        add_path_columns(&inference, options, files);
    }

    InferredTable table = {.invalid_files = inference.invalid_files,
                           .has_valid_file = files->snapshot ||
                                             list_length(inference.invalid_files) < sample.size};
    ListCell *cell;
    foreach (cell, inference.columns)
        table.columns = lappend(table.columns, conclude(&inference, lfirst(cell)));
    return table;
}

void report_invalid_files(const InferredTable *table, bool are_skipped) {
    ListCell *cell;
    foreach (cell, table->invalid_files) {
        if (!are_skipped)
            ReThrowError(lfirst(cell));
        warn_of_skipped_file(lfirst(cell));
    }
}
