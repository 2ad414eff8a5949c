#include "pg/scan/path_filter.h"

#include "executor/executor.h"

#include "engine/pruning/probe.h"
#include "lake/snapshot/file_statistics.h"
#include "pg/expr/host_expr.h"
#include "pg/host/host.h"
#include "pg/table/path_columns.h"
#include "pg/table/snapshot_columns.h"
#include "pg/values/datum.h"

/* With more constants than this, some will fall into every bucket. */
#define MOST_BUCKET_PROBES 256

/* What is known of the columns at one path. It lies in the table's per-tuple memory. */
typedef struct PathFacts {
    Table *table;
    const ListedPath *listed;
    Scratch memory;
    ValueRange *ranges;
    bool *is_unknown; /* the column is open: it has no one value in the table's row */
} PathFacts;

static void take_column(PathFacts *facts, int index, const PathValues *values) {
    Table *table = facts->table;
    const TableColumn *column = &table->columns[index];
    const DataFile *file = facts->listed->data;
    ValueType type = table->layout.types[index];
    bool is_wanted = index < table->attribute_count && column->wants_statistics;
    NullableDatum value;
    ErrorData *misfit;
    facts->is_unknown[index] =
        !is_wanted || !(path_column_value(column, facts->listed, values, &value, &misfit) ||
                        (file && snapshot_column_constant(table, file, index, &value, &misfit)));
    if (facts->is_unknown[index]) {
        facts->ranges[index] = is_wanted && file
                                   ? snapshot_column_range(table, file, index, &facts->memory)
                                   : range_of_anything(type);
        return;
    }
    facts->ranges[index] = range_of_cell(
        cell_of_datum(value.value, value.isnull, column->base.id, type, &facts->memory), type);
    table->layout.row->tts_values[column->attribute - 1] = value.value;
    table->layout.row->tts_isnull[column->attribute - 1] = value.isnull;
}

/* Also puts the values that the path gives into the table's row. Returns the caller's context. */
static MemoryContext gather_facts(PathFacts *facts, Table *table, const ListedPath *listed) {
    int count = table->layout.column_count;
    ResetExprContext(table->layout.evaluation);
    MemoryContext caller = MemoryContextSwitchTo(table->layout.evaluation->ecxt_per_tuple_memory);
    *facts = (PathFacts){table, listed, scratch_in(arena_of(CurrentMemoryContext)),
                         palloc(count * sizeof(ValueRange)), palloc(count * sizeof(bool))};
    PathValues values = path_values_for(&table->options, listed, &facts->memory);
    for (int i = 0; i < count; i++)
        take_column(facts, i, &values);
    return caller;
}

static ValueRange range_of(PathFacts *facts, const BatchExpr *expr) {
    return expr_range(expr,
                      &(RangeContext){facts->ranges, &facts->table->layout.zone, &facts->memory});
}

static bool bucket_may_hold(PathFacts *facts, Probe probe) {
    const DataFile *file = facts->listed->data;
    const SnapshotColumn *column = snapshot_column(facts->table, file, probe.column);
    ValueType type = facts->table->layout.types[probe.column];
    Bytes *stored;
    size_t count;
    if (!column->has_maker || !file_has_bucket(file, column->field) ||
        !probe_suits(&column->binding, type) ||
        !probe_stored_values(probe, &column->binding, type, facts->ranges[probe.column],
                             MOST_BUCKET_PROBES, &stored, &count, &facts->memory))
        return true;
    for (size_t i = 0; i < count; i++)
        if (file_bucket_may_hold(file, column->field, stored[i]))
            return true;
    return false;
}

/* Returns false if the qual needs a value that Iceberg would have put into another bucket. */
static bool buckets_may_match(PathFacts *facts, const BatchExpr *qual) {
    Probe probe;
    if (qual->kind != EXPR_AND && qual->kind != EXPR_OR)
        return !probe_of(qual, &probe) || probe.column >= facts->table->attribute_count ||
               bucket_may_hold(facts, probe);
    for (int i = 0; i < qual->arg_count; i++)
        if (buckets_may_match(facts, qual->args[i]) == (qual->kind == EXPR_OR))
            return qual->kind == EXPR_OR;
    return qual->kind == EXPR_AND;
}

static bool uses_open_column(const BatchExpr *expr, const bool *is_unknown) {
    for (int i = 0; i < expr->arg_count; i++)
        if (uses_open_column(expr->args[i], is_unknown))
            return true;
    return expr->kind == EXPR_COLUMN && is_unknown[expr->column];
}

/*
 * Returns false if PostgreSQL finds that the path's values fail the filter. Ranges cannot see
 * through most functions, so this decides a qual that uses no open column. In a real scan an
 * earlier qual might have kept these values from it. So it must be a pure computation, and an error
 * only keeps the path, for the scan to raise the error or avoid it.
 */
static bool exactly_may_match(Table *table, const Filter *filter, const bool *is_unknown) {
    const BatchExpr *qual = filter_qual(filter);
    NullableDatum truth;
    if (filter->is_run_time || uses_open_column(qual, is_unknown) ||
        !is_pure_computation(qual->origin))
        return true;
    return !try_evaluate(host_expr_state(filter->settled), table->layout.evaluation, &truth) ||
           (!truth.isnull && DatumGetBool(truth.value));
}

static bool may_have_values(const Table *table, const ListedPath *listed) {
    for (int i = 0; i < table->layout.column_count; i++)
        if (table->columns[i].source == SOURCE_FILENAME)
            return true;
    return listed->data || table->options.path_pattern ||
           strchr(listed->path + listed->below_table, '=');
}

bool path_may_match(const ScanPass *pass, const ListedPath *listed) {
    Table *table = pass->table;
    const FilterList *filters = &pass->query.filters;
    if (filters->count == 0 || !may_have_values(table, listed))
        return true;

    PathFacts facts;
    MemoryContext caller = gather_facts(&facts, table, listed);
    bool may_match = true, may_have_buckets = listed->data &&
                                              listed->data->partition->value_count > 0 &&
                                              table->options.use_statistics;
    for (const Filter *filter = filters->filters;
         may_match && filter < filters->filters + filters->count; filter++) {
        if (!filter->may_prune)
            continue;
        ValueRange truth = range_of(&facts, filter_qual(filter));
        may_match = range_may_be_true(truth) &&
                    ((truth.has_min && truth.min.integer) ||
                     exactly_may_match(table, filter, facts.is_unknown)) &&
                    (!may_have_buckets || buckets_may_match(&facts, filter_qual(filter)));
    }
    MemoryContextSwitchTo(caller);
    return may_match;
}

ValueRange path_range_of(const ScanPass *pass, const ListedPath *listed, const BatchExpr *expr) {
    PathFacts facts;
    MemoryContext caller = gather_facts(&facts, pass->table, listed);
    ValueRange range = range_of(&facts, expr);
    MemoryContextSwitchTo(caller);
    return range;
}

static bool directory_may_match(void *pass, const ListedPath *directory) {
    return path_may_match(pass, directory);
}

FileList list_matching_files(ScanPass *pass, const PathList *literal_paths, int directory_limit) {
    Scratch memory = scratch_in(arena_of(pass->table->context));
    Listing listing = listing_in(pass->table->store, &memory);
    listing.may_match = pass->query.prunes ? directory_may_match : NULL;
    listing.context = pass;
    listing.directory_limit = directory_limit;
    return file_list_from(&listing, &pass->table->options, literal_paths);
}
